"""The shipped configuration as a Kedro catalog, without a session.

A session would make reasonpath the Kedro project of the caller's whole process.
"""

import logging
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from kedro.io import DataCatalog, MemoryDataset
from kedro.pipeline import Node, Pipeline
from kedro.runner import SequentialRunner

from reasonpath.models.hub import Models
from reasonpath.parallel import cluster
from reasonpath.pipelines.configuration import LOADER_ARGUMENTS, ConfigLoader
from reasonpath.pipelines.execution import (
    AuditRunner,
    clear_errors,
    parameters_of,
    reply_store,
    supply,
)
from reasonpath.pipelines.footprint import note_places
from reasonpath.pipelines.graph import all_pipelines, with_sources
from reasonpath.pipelines.parameters import run_settings
from reasonpath.pipelines.runner import conf_source

# They advise on `kedro run`'s flags, and repeat an error that the caller is about to get.
_ADVISERS = ("kedro.runner.sequential_runner", "kedro.pipeline.node")


class Project:
    """The current folder, with `parameters` laid over the shipped ones."""

    def __init__(self, parameters: dict[str, Any], env: str) -> None:
        self._folder = Path.cwd()
        self._loader = ConfigLoader(conf_source(), env, parameters, **LOADER_ARGUMENTS)
        self.settings = run_settings(self._loader["parameters"])
        self.store = reply_store(self._folder, self.settings)
        self.pipelines = all_pipelines()
        self.audit = self.pipelines["__default__"]

    def catalog(self, without: Collection[str] = ()) -> DataCatalog:
        entries = self._loader["catalog"].items()
        return DataCatalog.from_config({name: one for name, one in entries if name not in without})

    def run(self, names: Sequence[str], inputs: Mapping[str, Any]) -> dict[str, Any]:
        catalog = self.catalog()
        supply(catalog, inputs)
        runner = AuditRunner(self.settings, self._folder, names, SequentialRunner())
        with _without_advice():
            return runner.run(Pipeline([self.pipelines[name] for name in names]), catalog)

    def compute(self, outputs: Collection[str], inputs: Mapping[str, Any]) -> dict[str, Any]:
        """Those datasets of the audit, from as few nodes as make them. No layer is written."""
        makers = self.makers(set(outputs) - set(inputs))
        with ExitStack() as stack:
            given = dict(inputs)
            if "models" in with_sources(self.audit, makers, given).inputs() - set(given):
                given["models"] = stack.enter_context(self.models())
            made = self.run_in_memory(makers, given)
        return {name: made[name] for name in outputs}

    @contextmanager
    def models(self) -> Iterator[Models]:
        """For work outside a run, on the store of the study's audit."""
        run = self.settings
        try:
            with cluster(run.scheduler), Models(run.models, self.store, run.seed) as models:
                yield models
        finally:
            if self.store.exists():  # Otherwise a withdrawal would ask where it had gone.
                note_places(run.study, self._folder, self.store.parent)

    def makers(self, datasets: Collection[str]) -> list[Node]:
        return [node for node in self.audit.nodes if not set(node.outputs).isdisjoint(datasets)]

    def run_in_memory(self, nodes: Collection[Node], inputs: Mapping[str, Any]) -> dict[str, Any]:
        """Run `nodes` and their sources; return `inputs` and all that was made."""
        pipeline = with_sources(self.audit, nodes, inputs)
        kept = {name: _Kept() for name in pipeline.all_outputs()}
        kept |= {name: _Kept(value, copy_mode="assign") for name, value in inputs.items()}
        catalog = self.catalog(without=kept)
        for name, dataset in kept.items():
            catalog[name] = dataset
        supply(catalog, parameters_of(pipeline, self.settings))
        with clear_errors(), _without_advice():
            SequentialRunner().run(pipeline, catalog)
        return {name: dataset.load() for name, dataset in kept.items()}


class _Kept(MemoryDataset):
    """Holds its first value to the end, so that what is given wins over what a node makes."""

    def save(self, data: Any) -> None:
        if not self._exists():
            super().save(data)

    def _release(self) -> None:
        pass


@contextmanager
def _without_advice() -> Iterator[None]:
    def progress_only(record: logging.LogRecord) -> bool:
        return record.levelno < logging.WARNING

    with ExitStack() as stack:
        for logger in map(logging.getLogger, _ADVISERS):
            logger.addFilter(progress_only)
            stack.callback(logger.removeFilter, progress_only)
        yield
