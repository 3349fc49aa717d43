"""Which of the stored layers a run lacks, and which it makes out of date."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from kedro.framework.hooks import hook_impl
from kedro.pipeline import Pipeline

from reasonpath.errors import InputError
from reasonpath.pipelines import AUDIT
from reasonpath.pipelines.datasets import StoredDataset
from reasonpath.pipelines.graph import all_pipelines, with_sources


def stored(catalog: Any, names: Iterable[str]) -> dict[str, StoredDataset]:
    datasets = {name: catalog.get(name) for name in names if name in catalog}
    return {name: one for name, one in datasets.items() if isinstance(one, StoredDataset)}


def require_inputs(pipeline: Pipeline, catalog: Any) -> None:
    missing = {
        name: dataset.path
        for name, dataset in stored(catalog, pipeline.inputs()).items()
        if not (dataset.path.exists() or getattr(dataset, "optional", False))
    }
    pipelines = all_pipelines() if missing else {}
    if makers := [n for n in AUDIT if missing and set(missing) & pipelines[n].all_outputs()]:
        raise InputError(
            f"{missing[min(missing)]} is missing or out of date. First run: "
            f"kedro run --pipelines {','.join(makers)}"
        )


def unfinished(pipeline: Pipeline, catalog: Any, report_dir: Path) -> Pipeline:
    """The nodes whose files are missing, and all that follows from them.

    Kedro's own choice leaves out what follows, which would then be out of date.
    """
    files = stored(catalog, pipeline.all_outputs())
    present = {name for name, dataset in files.items() if dataset.path.exists()}
    lacking = [node for node in pipeline.nodes if set(node.outputs) & (files.keys() - present)]
    if not (report_dir / "summary.json").exists():
        lacking += [node for node in pipeline.nodes if "report_dir" in node.inputs]
    chosen = Pipeline([])
    while set(lacking) - set(chosen.nodes):
        chosen = with_sources(pipeline, lacking, present)
        lacking = pipeline.from_nodes(*(node.name for node in chosen.nodes)).nodes
    return chosen


class StaleFiles:
    """A hook that deletes the run's old outputs, and all that was made from them."""

    def __init__(self, pipeline: Pipeline, catalog: Any) -> None:
        audit = all_pipelines()["__default__"]
        running = {node.name for node in set(pipeline.nodes) & set(audit.nodes)}
        outputs = audit.from_nodes(*running).all_outputs() if running else set()
        self._paths = [dataset.path for dataset in stored(catalog, outputs).values()]

    @hook_impl
    def before_dataset_saved(self) -> None:
        # Not sooner: a run that stops on bad input leaves the last one's files alone.
        paths, self._paths = self._paths, []
        for path in paths:
            path.unlink(missing_ok=True)
