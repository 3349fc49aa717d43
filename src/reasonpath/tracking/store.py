"""Opening MLflow's store: `mlruns/` in the project folder, or the one that the user names."""

import os
import re
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from reasonpath.environment import lent
from reasonpath.errors import InputError, RunStopped
from reasonpath.tracking.moves import ARTIFACTS, follow_move

EXPERIMENT = "reasonpath"
DATABASE = Path("mlruns", "mlflow.db")
NO_TELEMETRY = {"MLFLOW_DISABLE_TELEMETRY": "true"}
_DEFAULTS = {
    "MLFLOW_LOGGING_LEVEL": "WARNING",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "3",
}
# MLflow's own patience with a server that is down is five silent minutes.
_FIRST_CONTACT = {"MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1", "MLFLOW_HTTP_REQUEST_TIMEOUT": "15"}


def tracking_uri(project: Path) -> str:
    return os.environ.get("MLFLOW_TRACKING_URI") or sqlite_uri(project / DATABASE)


def sqlite_uri(database: Path) -> str:
    from sqlalchemy import URL

    return URL.create("sqlite", database=database.as_posix()).render_as_string()


def database_of(uri: str) -> Path | None:
    """The file behind a SQLite address; None for a store of another kind."""
    from sqlalchemy import make_url

    return Path(str(make_url(uri).database)).resolve() if uri.startswith("sqlite:///") else None


def open_client(project: Path) -> tuple[Any, str]:
    """An MLflow client and our experiment's id, on MLFLOW_TRACKING_URI or else `mlruns/`."""
    return open_store(tracking_uri(project))


def open_store(uri: str) -> tuple[Any, str]:
    name = _experiment_name(uri)
    with using_mlflow(_FIRST_CONTACT):
        from mlflow import MlflowClient

        database = database_of(uri)
        if database is None:
            client = MlflowClient(uri)
            return client, _experiment(client, name, None)
        database.parent.mkdir(parents=True, exist_ok=True)
        # Two processes that make the schema at once corrupt it.
        with FileLock(f"{database}.lock"), closing(sqlite3.connect(database, timeout=60)) as db:
            db.execute("PRAGMA journal_mode=WAL")
            client = MlflowClient(sqlite_uri(database))
            experiment = _experiment(client, name, (database.parent / ARTIFACTS).as_uri())
            follow_move(db, database.parent)
            return client, experiment


def _experiment_name(uri: str) -> str:
    name = os.environ.get("MLFLOW_EXPERIMENT_NAME") or EXPERIMENT
    if uri.startswith("databricks") and not name.startswith("/"):
        raise InputError(
            "Databricks names an experiment by its place in the workspace. Set "
            "MLFLOW_EXPERIMENT_NAME to one, such as /Users/you@example.org/reasonpath. Whoever "
            "can open it can read respondents' words."
        )
    return name


def _experiment(client: Any, name: str, artifacts: str | None) -> str:
    found = client.get_experiment_by_name(name)
    if found is None:
        return client.create_experiment(name, artifact_location=artifacts)
    if found.lifecycle_stage != "active":
        client.restore_experiment(found.experiment_id)
    return found.experiment_id


@contextmanager
def using_mlflow(defaults: Mapping[str, str] | None = None) -> Iterator[None]:
    """Around every use of MLflow: one thread at a time, no telemetry, and errors in plain words."""
    try:
        with lent(NO_TELEMETRY, _DEFAULTS | dict(defaults or {})):
            yield
    except Exception as error:
        if not type(error).__module__.startswith(("mlflow", "sqlalchemy", "sqlite3")):
            raise
        raise _explained(str(error)) from None


def _explained(message: str) -> Exception:
    cause = re.sub(r"://[^/\s]*@", "://", message.splitlines()[0])
    if "disk is full" in cause:
        return RunStopped("MLflow's disk is full. Free some space and run again.")
    if unanswered := re.match(r"API request to (\w+://[^/]+)\S* failed with (timeout )?exc", cause):
        cause = f"the server at {unanswered[1]} does not answer"
    return InputError(
        f"MLflow could not record the run: {cause[:300]}. Check MLFLOW_TRACKING_URI, or unset it "
        "to use mlruns/ in this folder."
    )
