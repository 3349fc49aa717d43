"""Reading conf/, with runtime parameters taken literally and one thread at a time."""

import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from kedro.config import OmegaConfigLoader

LOADER_ARGUMENTS: dict[str, Any] = {
    "base_env": "base",
    "default_run_env": "local",
    "merge_strategy": {"parameters": "soft"},
}
# OmegaConf has one resolver of runtime parameters for the whole process.
_resolver = threading.RLock()


class ConfigLoader(OmegaConfigLoader):
    """In the catalog, `${runtime_params:KEY}` is the run's parameter, wherever that was set."""

    def __init__(
        self,
        conf_source: str | Path,
        env: str | None = None,
        runtime_params: dict[str, Any] | None = None,
        **options: Any,
    ) -> None:
        self._options = options
        with _resolving():
            super().__init__(conf_source, env, _literal(runtime_params), **options)

    def __getitem__(self, key: str) -> dict[str, Any]:
        with _resolving():
            if key != "catalog" or key in self:
                return super().__getitem__(key)
            known = {name: value for name, value in self["parameters"].items() if value is not None}
            loader = OmegaConfigLoader(self.conf_source, self.env, _literal(known), **self._options)
            return loader[key]


@contextmanager
def _resolving() -> Iterator[None]:
    with _resolver, warnings.catch_warnings():
        # Kedro's own use of OmegaConf, which no user can mend.
        warnings.filterwarnings("ignore", message=r"register_new_resolver\(\) is deprecated")
        yield


def _literal(value: Any) -> Any:
    """Escape `${`, which may stand in a folder's name or a prompt."""
    if isinstance(value, dict):
        return {key: _literal(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_literal(item) for item in value]
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", value) if isinstance(value, str) else value
