"""What surrounds a run: its folder's lock, models, MLflow run, cluster and clear errors."""

import errno
import gc
import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import copy_context
from functools import reduce
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from kedro.framework.hooks import _create_hook_manager, hook_impl
from kedro.io import MemoryDataset
from kedro.pipeline import Pipeline
from kedro.runner import AbstractRunner, SequentialRunner

from reasonpath.errors import InputError, ReasonpathError, RunStopped
from reasonpath.models.hub import Models
from reasonpath.parallel import cluster
from reasonpath.pipelines import AUDIT, OTHERS
from reasonpath.pipelines.footprint import note_places
from reasonpath.pipelines.layers import StaleFiles, require_inputs, unfinished
from reasonpath.pipelines.parameters import REPLY_STORE, RunSettings
from reasonpath.pipelines.runner import study_key
from reasonpath.tracking import Tracker

logger = logging.getLogger(__name__)


class AuditRunner(SequentialRunner):
    """Holds one run's resources around `inner`. Hooks could not: Ctrl-C skips Kedro's."""

    def __init__(
        self, settings: RunSettings, project: Path, names: Sequence[str], inner: AbstractRunner
    ) -> None:
        super().__init__()
        self._settings, self._project, self._names, self._inner = settings, project, names, inner
        self._report_dir, self._store = _places(project, settings, names)

    def run(
        self,
        pipeline: Pipeline,
        catalog: Any,
        hook_manager: Any = None,
        run_id: str | None = None,
        only_missing_outputs: bool = False,
    ) -> dict[str, Any]:
        with clear_errors(), ExitStack() as stack:
            require_inputs(pipeline, catalog)
            stack.enter_context(locked(self._report_dir))
            if only_missing_outputs:
                pipeline = unfinished(pipeline, catalog, self._report_dir)
                if not pipeline.nodes:
                    return {"closing_words": MemoryDataset("No output is missing.")}
            supply(catalog, parameters_of(pipeline, self._settings) | self._resources(stack))
            hooks = hook_manager or _create_hook_manager()
            for hook in (StaleFiles(pipeline, catalog), _SharedContext(), _FreeMemory()):
                stack.callback(hooks.unregister, name=hooks.register(hook))
            return self._inner.run(pipeline, catalog, hooks, run_id)

    def _resources(self, stack: ExitStack) -> dict[str, Any]:
        settings, names = self._settings, self._names
        study = "" if names[0] in OTHERS else study_key(settings.study)
        if study:
            note_places(study, self._project, self._store.parent)
        work = "audit" if set(names) >= set(AUDIT) else " ".join(names)
        tracker = Tracker(self._project, work, self._store.parent, study)
        stack.push(lambda kind, *_: tracker.close(_status(kind)))
        stack.enter_context(cluster(settings.scheduler))
        models = stack.enter_context(Models(settings.models, self._store, settings.seed))
        return {"models": models, "tracker": tracker, "report_dir": self._report_dir}


class _SharedContext:
    """A hook that hands the run's cluster to ThreadRunner's threads."""

    def __init__(self) -> None:
        self._context = copy_context()

    @hook_impl
    def before_node_run(self) -> None:
        for variable, value in self._context.items():
            variable.set(value)


class _FreeMemory:
    """A hook that frees the arrays which a node left in reference cycles."""

    @hook_impl
    def after_node_run(self) -> None:
        gc.collect(1)  # the young objects only: walking every imported module is slow


def parameters_of(pipeline: Pipeline, settings: RunSettings) -> dict[str, Any]:
    return {
        name: reduce(getattr, name.removeprefix("params:").split("."), settings)
        for name in pipeline.inputs()
        if name.startswith("params:")
    }


def supply(catalog: Any, values: Mapping[str, Any]) -> None:
    for name, value in values.items():
        if name in catalog:
            catalog.save(name, value)
        else:
            catalog[name] = MemoryDataset(value, copy_mode="assign")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / ".lock")
    try:
        held = lock.acquire(timeout=0)
    except Timeout:
        logger.warning("Another run is writing to %s. Waiting for it to end.", folder)
        held = lock.acquire()
    with held:
        yield


@contextmanager
def clear_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise _actionable(error) or error from error.__cause__


def _actionable(error: BaseException | None) -> ReasonpathError | None:
    """The error that a user can mend, from beneath Kedro's wrappers."""
    if error is None or isinstance(error, ReasonpathError):
        return error
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return RunStopped("The disk is full. Free some space; the same command resumes the run.")
    if isinstance(error, PermissionError | NotADirectoryError | FileExistsError):
        return InputError(f"{error.filename}: {error.strerror}. Choose a path that you can use.")
    return _actionable(error.__cause__)


def reply_store(project: Path, settings: RunSettings) -> Path:
    return project / (settings.out or "data") / REPLY_STORE


def _places(project: Path, settings: RunSettings, names: Sequence[str]) -> tuple[Path, Path]:
    """The folder of the report, and the reply store."""
    store = reply_store(project, settings)
    if settings.out is not None:
        return store.parent, store
    reports = store.parent / "08_reporting"
    return reports / names[0] if names[0] in OTHERS else reports, store


def _status(error: type[BaseException] | None) -> str:
    if error is None:
        return "FINISHED"
    return "KILLED" if issubclass(error, KeyboardInterrupt | RunStopped) else "FAILED"
