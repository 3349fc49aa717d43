"""Coding from the reply store alone, to learn whether an earlier run's work still serves."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, cast

from reasonpath.models.hub import Models
from reasonpath.reasons.codes import Codes, Passage
from reasonpath.reasons.job import Job


class _NotStored(Exception):
    pass


class _Stored:
    """A model that gives up where it would have to compute."""

    def __init__(self, model: Any) -> None:
        self._model, self.name = model, model.name

    def embed(self, texts: Sequence[str]) -> Any:
        return self._holding(texts).embed(texts)

    def score(self, pairs: Sequence[tuple[str, str]]) -> Any:
        return self._holding(pairs).score(pairs)

    def complete(self, requests: Sequence[Any], parse: Any = None, label: str = "") -> Any:
        return self._holding(requests, parse).complete(requests, parse, label)

    def _holding(self, *inputs: Any) -> Any:
        if self._model.lacks(*inputs):
            raise _NotStored
        return self._model


class _StoredModels:
    def __init__(self, models: Models) -> None:
        self._models = models

    def __getattr__(self, kind: str) -> Callable[..., _Stored]:
        return lambda *names, **options: _Stored(getattr(self._models, kind)(*names, **options))


def from_store(
    code: Callable[[list[Passage], Job], list[Codes]], passages: list[Passage], job: Job
) -> list[Codes] | None:
    """What `code` gives, if that takes no call."""
    try:
        return code(passages, replace(job, models=cast(Models, _StoredModels(job.models))))
    except _NotStored:
        return None
