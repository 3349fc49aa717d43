"""`kedro run`'s session, which hands its work to the same runner as the command and the API."""

from typing import Any

from kedro.framework.session import KedroSession
from kedro.runner import AbstractRunner, ParallelRunner, SequentialRunner

from reasonpath.errors import InputError
from reasonpath.pipelines import AUDIT
from reasonpath.pipelines.execution import AuditRunner
from reasonpath.pipelines.parameters import run_settings


class AuditSession(KedroSession):
    def run(
        self,
        pipeline_name: str | None = None,
        pipeline_names: list[str] | None = None,
        tags: Any = None,
        runner: AbstractRunner | None = None,
        *args: Any,
        **kwargs: Any,
    ) -> dict[str, Any]:
        if isinstance(runner, ParallelRunner):
            raise InputError(
                "ParallelRunner cannot run reasonpath: its processes would not share the spending "
                "caps or the MLflow run. Leave out --runner. To use more cores or machines, name "
                "a Dask scheduler: --params scheduler=ADDRESS (docs/large-runs.md)."
            )
        # Ahead of Kedro's own check of typed parameters, whose messages are for developers.
        settings = run_settings(self._get_config_loader()["parameters"])
        asked = [pipeline_name] if pipeline_name else pipeline_names or ["__default__"]
        names = AUDIT if "__default__" in asked else asked
        ours = AuditRunner(settings, self._project_path, names, runner or SequentialRunner())
        return super().run(pipeline_name, pipeline_names, tags, ours, *args, **kwargs)
