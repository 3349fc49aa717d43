"""Stopping work of which no reply can be used, before the rest of it is paid for."""

import contextlib
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TypeVar

from reasonpath.errors import RunStopped
from reasonpath.models.chat import RawReply, Request, Status
from reasonpath.models.settings import RoleSettings
from reasonpath.models.usage import RESUME

Value = TypeVar("Value")
Send = Callable[[Mapping[bytes, Request]], None]

FAILURES_BEFORE_TRIAL = 4
TRIAL_SIZE = 12
_FEWEST = 3  # failures that can stop a run with no usable reply at all
_LARGE = 50  # requests; once a run has usable replies, smaller work may fail whole
_CAUSES = {
    "cut_off": "they reach the token limit. If the model thinks, raise reasoning_tokens, or lower "
    "its effort with extra_body. If not, raise simulation.max_tokens or choose another model",
    "empty": "they hold no answer",
    "refused": "the model or its content filter refuses them",
    "unparsable": "they are not in the form that was asked for. Choose a model that can follow it",
    "error": "the calls end in an error",
}


class _Suspect(Exception):
    """The first replies have all failed."""


class FailureWatch:
    """Watches one piece of work until it has a usable reply, stored or new."""

    def __init__(
        self, block: RoleSettings, label: str, usable: bool, run_has_answers: bool
    ) -> None:
        self.label, self._block = label, block
        self._usable, self._run_has_answers = usable, run_has_answers
        self._waiting: dict[bytes, Request] = {}
        self._failed: list[RawReply] = []
        self._on_trial = False

    def ask(self, requests: Mapping[bytes, Request], send: Send) -> None:
        """`send` must pass each reply to `see`."""
        self._waiting = dict(requests)
        with contextlib.suppress(_Suspect):
            send(requests)
        self._on_trial = True
        if self._waiting and not self._usable:
            # Neighbours share a concept, which may be the only one that fails.
            send(spread(self._waiting, TRIAL_SIZE))
        if self._hopeless(len(requests)):
            raise RunStopped(
                f"Stopped calling {self._block.model} at {self._block.address}: all "
                f"{len(self._failed)} replies for {self.label} failed, since {self._cause()}. "
                f"{RESUME}"
            )
        if self._waiting:
            send(dict(self._waiting))

    def see(self, replies: Mapping[bytes, RawReply], status: Callable[[bytes], Status]) -> None:
        """`status` is what the caller's parser makes of a reply."""
        for key in replies:
            del self._waiting[key]
        self._usable = self._usable or any(status(key) == "ok" for key in replies)
        if self._usable:
            return
        self._failed += [replace(reply, status=status(key)) for key, reply in replies.items()]
        if len(self._failed) >= FAILURES_BEFORE_TRIAL and self._waiting and not self._on_trial:
            raise _Suspect

    def _hopeless(self, size: int) -> bool:
        if self._usable:
            return False
        if not self._run_has_answers:
            return size >= _FEWEST
        # A verifier is given the very texts that a filter has already refused.
        return size >= _LARGE and any(reply.status != "refused" for reply in self._failed)

    def _cause(self) -> str:
        ((status, _),) = Counter(reply.status for reply in self._failed).most_common(1)
        example = next(reply for reply in self._failed if reply.status == status)
        # Any other body is a whole response, which may quote a respondent.
        said = status == "error" or example.body.startswith("HTTP ")
        return _CAUSES[status] + (f" ({example.body})" if said else "")


def spread(items: Mapping[bytes, Value], count: int) -> dict[bytes, Value]:
    """`count` items at even steps from first to last."""
    keys = list(items)
    chosen = (keys[(2 * step + 1) * len(keys) // (2 * count)] for step in range(count))
    return {key: items[key] for key in chosen}
