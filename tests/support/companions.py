"""Running a companion audit as a user does."""

import json
import sqlite3
from contextlib import closing

from reasonpath.cli import main
from support.endpoint import MODEL


def command(folder, *arguments, server=None):
    """The exit status and the summary of a run whose outputs go to `folder`/out."""
    endpoint = ["--base-url", server.url, "--model", MODEL] if server else []
    status = main([*map(str, arguments), "--out", str(folder / "out"), *endpoint])
    summary = folder / "out" / "summary.json"
    return status, json.loads(summary.read_text()) if summary.exists() else None


def finished_runs(folder):
    with closing(sqlite3.connect(folder / "mlruns" / "mlflow.db")) as store:
        return {name for (name,) in store.execute("SELECT name FROM runs WHERE status='FINISHED'")}
