"""What a use is, and how its estimate, tolerance and guards make a verdict."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

from pydantic import Field

from reasonpath.audit.verdict.evidence import Evidence
from reasonpath.audit.verdict.names import Names
from reasonpath.audit.verdict.sides import MIN_CELLS, Interval, Measure, Pair
from reasonpath.strict import Strict
from reasonpath.study.tolerances import Tolerances

PASS, FAIL, UNDECIDED, NOT_ASSESSED = "pass", "fail", "undecided", "not_assessed"
NOTHING = Interval(math.nan, math.nan, math.nan)

M = TypeVar("M", bound=Measure)


class VerdictSettings(Strict):
    """What a pass needs besides its interval."""

    min_respondents: int = Field(default=20, ge=MIN_CELLS)
    min_mentions: int = Field(default=20, ge=1)
    max_failed: float = Field(default=0.2, ge=0, le=1)


class NotAssessedError(Exception):
    """There is nothing to judge. Its message says why."""


class TooThinError(Exception):
    """There would be something to judge in a larger study. Its argument is the `Guard`."""


@dataclass(frozen=True)
class Guard:
    """Why there can be no pass, and how many times the respondents would lift that."""

    cause: str
    growth: float = math.inf
    fault: bool = False  # of the simulator, and not of the study: the headline names it


class Claims(NamedTuple):
    passed: str
    failed: str
    doubt: str  # follows "cannot tell whether"


def _nothing(_: object) -> str:
    return ""


@dataclass(frozen=True)
class Use(Generic[M]):
    """`pair` and `statistic` may raise `NotAssessedError` or `TooThinError`."""

    name: str
    question: str
    claims: Claims
    tolerance: Callable[[Tolerances], float]
    pair: Callable[[Evidence], Pair]  # the answers that it rests on
    statistic: Callable[["Trial", Pair], M]
    guards: Callable[["Measured[M]"], Iterable[Guard]]
    words: Callable[["Measured[M]"], str]  # the estimate, for the sentence
    excuse: Callable[["Measured[M]"], str] = _nothing  # why there can be no fail
    caution: Callable[["Measured[M]"], str] = _nothing  # a sentence for the headline
    at_least: bool = False  # the tolerance is a minimum
    coded: bool = True  # it may rest on coded reasons


@dataclass(frozen=True)
class Trial:
    """One source, and the rules that it is held to. `tolerances.winner` must be set."""

    evidence: Evidence
    tolerances: Tolerances
    settings: VerdictSettings
    _found: dict[str, "Finding"] = field(default_factory=dict, init=False)

    @property
    def names(self) -> Names:
        return self.evidence.setting.names

    def finding(self, use: Use[Any]) -> "Finding":
        if use.name not in self._found:
            self._found[use.name] = self._assessed(use)
        return self._found[use.name]

    def _assessed(self, use: Use[Any]) -> "Finding":
        try:
            pair = use.pair(self.evidence)
            return Measured(use, self, pair, use.statistic(self, pair))
        except NotAssessedError as error:
            return Unmeasured(use, self, missing=str(error))
        except TooThinError as error:
            return Unmeasured(use, self, guards=list(error.args))


@dataclass(frozen=True)
class Unmeasured:
    use: Use[Any]
    trial: Trial
    missing: str = ""
    guards: list[Guard] = field(default_factory=list)
    interval = NOTHING

    @property
    def tolerance(self) -> float:
        return self.use.tolerance(self.trial.tolerances)

    def verdict(self) -> str:
        return NOT_ASSESSED if self.missing else UNDECIDED


@dataclass(frozen=True)
class Measured(Generic[M]):
    use: Use[M]
    trial: Trial
    pair: Pair
    measure: M

    @property
    def tolerance(self) -> float:
        return self.use.tolerance(self.trial.tolerances)

    @cached_property
    def interval(self) -> Interval:
        return self.measure.interval()

    @cached_property
    def guards(self) -> list[Guard]:
        return sorted(self.use.guards(self), key=lambda guard: not guard.fault)

    @cached_property
    def excuse(self) -> str:
        """Why an interval that is beyond the tolerance is no fail, if it is none."""
        return self.use.excuse(self) if self._sides(self.interval)[1] else ""

    def verdict(self, growth: float = 1.0) -> str:
        within, beyond = self._sides(self.measure.interval(growth) if growth > 1 else self.interval)
        if within and all(growth >= guard.growth for guard in self.guards):
            return PASS
        return FAIL if beyond and not self.excuse else UNDECIDED

    def _sides(self, interval: Interval) -> tuple[bool, bool]:
        under, over = interval.high < self.tolerance, interval.low > self.tolerance
        return (over, under) if self.use.at_least else (under, over)


Finding = Measured[Any] | Unmeasured
