"""The pipelines that `kedro run --pipelines NAME` knows."""

from kedro.pipeline import Pipeline

from reasonpath.pipelines.graph import all_pipelines


def register_pipelines() -> dict[str, Pipeline]:
    return all_pipelines()
