"""The parent runs in a store, for a withdrawal to follow and to empty."""

import sqlite3
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from reasonpath.tracking.moves import FOLDER_TAG, STUDY_TAG, local_path
from reasonpath.tracking.store import open_store, using_mlflow

_PAGE = 1000


@dataclass(frozen=True)
class RecordedRun:
    study: str
    folder: Path
    artifact_uri: str
    store: str

    @property
    def local_artifacts(self) -> Path | None:
        is_local = self.artifact_uri.startswith(("file:", "/"))
        return local_path(self.artifact_uri) if is_local else None

    def delete_artifacts(self) -> list[str]:
        """Return those that the store would not give up."""
        with using_mlflow():
            from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

            repository = get_artifact_repository(self.artifact_uri, tracking_uri=self.store)
            for artifact in repository.list_artifacts():
                repository.delete_artifacts(artifact.path)
            return [f"{self.artifact_uri}/{left.path}" for left in repository.list_artifacts()]


def has_our_runs(database: Path) -> bool:
    """Asked without MLflow, which would write to another program's database."""
    with (
        suppress(sqlite3.Error),
        closing(sqlite3.connect(f"{database.as_uri()}?mode=rw", uri=True)) as db,
    ):
        return bool(db.execute("SELECT 1 FROM tags WHERE key = ?", [FOLDER_TAG]).fetchone())
    return False


def recorded_runs(uri: str) -> list[RecordedRun]:
    """Those of every experiment, deleted ones included: deleting a run leaves its artifacts."""
    client, _ = open_store(uri)
    with using_mlflow():
        from mlflow.entities import ViewType

        experiments = [one.experiment_id for one in client.search_experiments(ViewType.ALL)]
        ours = (experiments, f"tags.`{FOLDER_TAG}` LIKE '%'", ViewType.ALL, _PAGE)
        page = client.search_runs(*ours)
        runs = list(page)
        while page.token:
            page = client.search_runs(*ours, page_token=page.token)
            runs += page
    tagged = ((run.data.tags, run.info.artifact_uri) for run in runs)
    return [RecordedRun(tags[STUDY_TAG], Path(tags[FOLDER_TAG]), at, uri) for tags, at in tagged]
