"""The record of batches that were submitted and not yet collected. It holds no survey text."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from reasonpath.models.chat import Request
from reasonpath.models.endpoint.calls import Call
from reasonpath.models.settings import RoleSettings
from reasonpath.models.store import ReplyStore

_TABLE = """CREATE TABLE IF NOT EXISTS batches (
    key BLOB PRIMARY KEY, file TEXT NOT NULL, batch TEXT, room INTEGER NOT NULL,
    rejected TEXT NOT NULL
)"""


@dataclass
class Job:
    calls: dict[bytes, Call]
    file: str  # the uploaded requests
    batch: str | None = None  # None: it may or may not have been created


class Jobs:
    def __init__(self, store: ReplyStore) -> None:
        self._store = store

    def holding(self, requests: Mapping[bytes, Request], block: RoleSettings) -> list[Job]:
        jobs: dict[str, Job] = {}
        with self._table() as db:
            for key, file, batch, room, rejected in db.execute("SELECT * FROM batches"):
                if key in requests:
                    call = Call(block, requests[key], room, frozenset(rejected.split()))
                    jobs.setdefault(file, Job({}, file, batch)).calls[key] = call
        return list(jobs.values())

    def uncollected(self) -> dict[str, str | None]:
        """Each file that is still at the endpoint, with its batch."""
        if not self._store.path.exists():
            return {}
        with self._table() as db:
            return dict(db.execute("SELECT DISTINCT file, batch FROM batches"))

    def save(self, job: Job) -> None:
        rows = [
            (key, job.file, job.batch, call.room, " ".join(sorted(call.rejected)))
            for key, call in job.calls.items()
        ]
        with self._table() as db:
            db.executemany("INSERT OR REPLACE INTO batches VALUES (?, ?, ?, ?, ?)", rows)

    def remove(self, job: Job) -> None:
        with self._table() as db:
            db.execute("DELETE FROM batches WHERE file = ?", [job.file])

    @contextmanager
    def _table(self) -> Iterator[sqlite3.Connection]:
        with self._store.transaction() as db:
            db.execute(_TABLE)
            yield db
