"""Following a project folder that was moved or copied: MLflow stores absolute paths."""

import sqlite3
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

ARTIFACTS = "artifacts"
FOLDER_TAG = "reasonpath.out"
STUDY_TAG = "reasonpath.study"


def follow_move(db: sqlite3.Connection, store: Path) -> None:
    """Point the database in `store` at the artifacts, outputs and studies that came with it."""
    here = store / ARTIFACTS
    elsewhere = db.execute(
        "SELECT DISTINCT artifact_location FROM experiments "
        "WHERE artifact_location LIKE ? AND artifact_location != ?",
        [f"file:%/{ARTIFACTS}", here.as_uri()],
    ).fetchall()
    with db:
        for (uri,) in elsewhere:
            there = local_path(uri)
            if here.exists() or not there.exists():
                _move_artifacts(db, uri, here)
                _move_tags(db, there.parents[1], store.parent)


def local_path(uri: str) -> Path:
    return Path(url2pathname(urlparse(uri).path))


def _move_artifacts(db: sqlite3.Connection, old: str, here: Path) -> None:
    change = "UPDATE experiments SET artifact_location = ? WHERE artifact_location = ?"
    db.execute(change, [here.as_uri(), old])
    for run, uri in db.execute("SELECT run_uuid, artifact_uri FROM runs").fetchall():
        if uri.startswith(f"{old}/") and ((here / run).exists() or not local_path(uri).exists()):
            moved = here.as_uri() + uri.removeprefix(old)
            db.execute("UPDATE runs SET artifact_uri = ? WHERE run_uuid = ?", [moved, run])


def _move_tags(db: sqlite3.Connection, old: Path, new: Path) -> None:
    ours = [FOLDER_TAG, STUDY_TAG]
    named = db.execute("SELECT DISTINCT value FROM tags WHERE key IN (?, ?)", ours).fetchall()
    for path in (Path(value) for (value,) in named):
        if path.is_relative_to(old) and (moved := new / path.relative_to(old)).exists():
            change = "UPDATE tags SET value = ? WHERE value = ? AND key IN (?, ?)"
            db.execute(change, [str(moved), str(path), *ours])
