"""What nodes write to MLflow with."""

import math
import os
import re
import socket
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from numbers import Real
from pathlib import Path
from typing import Any

import psutil

from reasonpath import __version__
from reasonpath.report.publish import published_files
from reasonpath.tracking.moves import FOLDER_TAG, STUDY_TAG
from reasonpath.tracking.store import open_client, using_mlflow
from reasonpath.tracking.views import save_views

RUN_FORMAT = "1"
_PROCESS_TAG = "reasonpath.process"

Values = Mapping[str, Any]


class Tracker:
    """Opens MLflow on first use, so that bad input fails at once and leaves no run."""

    def __init__(self, project: Path, work: str, folder: Path, study: str) -> None:
        self.run_id: str | None = None
        self._project = project
        self._work = work
        self._origin = {FOLDER_TAG: str(folder), STUDY_TAG: study}
        self._described: set[str] = set()
        self._opening = threading.Lock()

    def describe(self, params: Values | None = None, metrics: Values | None = None) -> None:
        """Add to the parent run. A parameter keeps its first value, as MLflow demands."""
        params = params or {}
        with self._recording(params) as parent:
            fresh = {key: value for key, value in params.items() if key not in self._described}
            self._described |= set(fresh)
            self._log(parent, fresh, metrics or {})

    def child(self, name: str, kind: str, params: Values, metrics: Values) -> None:
        with self._recording(params) as parent:
            run_id = self._start(name, {"kind": kind, "mlflow.parentRunId": parent})
            self._log(run_id, params, metrics)
            self._client.set_terminated(run_id)

    def artifacts(self, folder: Path) -> None:
        """Attach the outputs published in `folder` to the parent run."""
        with self._recording({}) as parent:
            for path in published_files(folder):
                place = path.parent.relative_to(folder).as_posix()
                self._client.log_artifact(parent, str(path), None if place == "." else place)

    def attach(self, name: str, content: dict[str, Any]) -> None:
        with self._recording({}) as parent:
            self._client.log_dict(parent, content, name)

    def close(self, status: str) -> None:
        if self.run_id is not None:
            with using_mlflow():
                self._client.set_terminated(self.run_id, status)

    @contextmanager
    def _recording(self, params: Values) -> Iterator[str]:
        """The parent run's id. It is named after the study in the first parameters to arrive."""
        with self._opening:
            if self.run_id is None:
                self._client, self._experiment = open_client(self._project)
                name = f"{params.get('study', '')} {self._work}".strip()
                with using_mlflow():
                    save_views(self._client, self._experiment)
                    self._close_abandoned_runs()
                    self.run_id = self._start(name, {"kind": "audit", **self._origin})
        with using_mlflow():
            yield self.run_id

    def _start(self, name: str, tags: dict[str, str]) -> str:
        stamp = {
            "reasonpath.format": RUN_FORMAT,
            "reasonpath.version": __version__,
            _PROCESS_TAG: f"{socket.gethostname()} {os.getpid()} {psutil.Process().create_time()}",
        }
        run = self._client.create_run(self._experiment, tags=stamp | tags, run_name=name)
        return run.info.run_id

    def _log(self, run_id: str, params: Values, metrics: Values) -> None:
        from mlflow.entities import Metric, Param

        now = int(time.time() * 1000)
        self._client.log_batch(
            run_id,
            params=[Param(_key(key), str(value)[:500]) for key, value in params.items()],
            metrics=[
                Metric(_key(key), float(value), now, 0)
                for key, value in metrics.items()
                if isinstance(value, Real) and math.isfinite(value)
            ],
        )

    def _close_abandoned_runs(self) -> None:
        """A killed process leaves its runs RUNNING; one that is still at work keeps them."""
        running = "attributes.status = 'RUNNING'"
        for run in self._client.search_runs([self._experiment], running):
            if _has_died(run.data.tags.get(_PROCESS_TAG, "")):
                self._client.set_terminated(run.info.run_id, "KILLED")


def _has_died(process: str) -> bool:
    host, *identity = process.split(" ")
    if host != socket.gethostname():
        return False
    try:
        found = psutil.Process(int(identity[0]))
        reused = abs(found.create_time() - float(identity[1])) > 2
        return reused or found.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def _key(name: str) -> str:
    return re.sub(r"[^\w.\- ]+", "_", name).strip(". ")[:250]
