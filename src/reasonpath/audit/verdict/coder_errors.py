"""What the coder's measured errors mean for a verdict on reasons."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from reasonpath.audit.verdict.sides import Interval, Pair, Side
from reasonpath.columns import HUMAN

POOR = 0.7  # a precision or a recall below this bars a pass
COUNTS = ["agreed", "coder_only", "person_only", "neither"]

_LEAST_MENTIONS = 10
_PRIOR_ENTRIES = 10  # how strongly one reason's rates are drawn towards those of all reasons
_LEAST_SEPARATION = 0.1
_Z = 1.645

Gap = Callable[[Pair], Interval]


class Rates(NamedTuple):
    """For each mention: how often the coder finds it, and how often it invents it."""

    found: np.ndarray
    invented: np.ndarray


@dataclass(frozen=True)
class CoderErrors:
    """Each side's `COUNTS`, a row for each support and then for each objection; or None."""

    people: np.ndarray | None = None
    simulated: np.ndarray | None = None

    def objections(self) -> "CoderErrors":
        halves = (x if x is None else x[len(x) // 2 :] for x in (self.people, self.simulated))
        return CoderErrors(*halves)

    @property
    def measured(self) -> dict[str, np.ndarray]:
        sides = {"people's": self.people, "simulated": self.simulated}
        return {
            name: counts
            for name, counts in sides.items()
            if counts is not None and counts[:, :3].sum() >= _LEAST_MENTIONS
        }

    def bars_pass(self, pair: Pair, gap: Gap | None = None, tolerance: float = np.inf) -> str:
        """Why there can be no pass, or "". Give `gap` for a use whose tolerance is a maximum."""
        for side, counts in self.measured.items():
            agreed, coder_only, person_only, _ = counts.sum(axis=0)
            if agreed < POOR * (agreed + person_only):
                share = agreed / (agreed + person_only)
                return f"the coder finds only {share:.0%} of the reasons in {side} text"
            if agreed < POOR * (agreed + coder_only):
                share = agreed / (agreed + coder_only)
                return f"only {share:.0%} of the coder's codes on {side} text are right"
        if gap and self.measured and gap(next(self._corrected(pair))).estimate > tolerance:
            return "the gap is too wide once the coder's errors are allowed for"
        return ""

    def explains_gap(self, pair: Pair, gap: Gap, tolerance: float) -> str:
        """Why a fail is undecided instead, or "": some likely errors would leave no clear gap."""
        if self.measured and any(gap(each).low <= tolerance for each in self._corrected(pair)):
            return "the coder's errors could explain the gap"
        return ""

    def explains_correlation(self, high: float, tolerance: float) -> str:
        """The same for a correlation, which errors on either side shrink towards zero."""
        kept = [_reliability(counts) for counts in self.measured.values()]
        if kept and high > tolerance * kept[0] * kept[-1]:
            return "the coder's errors could explain the low correlation"
        return ""

    def _corrected(self, pair: Pair) -> Iterator[Pair]:
        """The pair as it may truly be, the likeliest first.

        On a side that was not checked, the coder may err as it does on the other, or not at all.
        """
        measured = self.measured
        either = next(iter(measured.values()))
        ours, theirs = measured.get("people's", either), measured.get("simulated", either)
        for prior, shift in [(np.inf, 0), (_PRIOR_ENTRIES, 0), (np.inf, _Z), (np.inf, -_Z)]:
            # Two independent estimates each go part of the way to the edge of their difference.
            step = shift / np.sqrt(len(measured))
            people = _undone(pair.people, _rates(ours, prior, step))
            apart = -step if len(measured) == 2 else step
            simulated = _undone(pair.simulated, _rates(theirs, prior, apart))
            yield replace(pair, people=people, simulated=simulated)
            if "simulated" not in measured:
                yield replace(pair, people=people)
            if "people's" not in measured:
                yield replace(pair, simulated=simulated)


def read_errors(table: pd.DataFrame, source: str, reasons: list[str]) -> CoderErrors:
    """From one coding's rows of `coder_errors`, in the order of `mentions` over `reasons`."""
    if table.empty:
        return CoderErrors()
    order = pd.MultiIndex.from_product([[1, -1], reasons])

    def counts(name: str) -> np.ndarray | None:
        own = table[table["source"] == name].set_index(["sign", "reason"])[COUNTS]
        return own.reindex(order, fill_value=0).to_numpy(float) if len(own) else None

    return CoderErrors(counts(HUMAN), counts(source))


def _rates(counts: np.ndarray, prior: float, shift: float) -> Rates:
    agreed, coder_only, person_only, neither = counts.T
    return Rates(
        _shrunk(agreed, agreed + person_only, prior, shift),
        _shrunk(coder_only, coder_only + neither, prior, shift=0),
    )


def _shrunk(hits: np.ndarray, entries: np.ndarray, prior: float, shift: float) -> np.ndarray:
    """Each mention's rate, drawn towards the pooled one, which moves by `shift` standard errors."""
    total = max(entries.sum(), 1)
    pooled = hits.sum() / total
    pooled = np.clip(pooled + shift * np.sqrt(pooled * (1 - pooled) / total), 0, 1)
    return pooled + (hits - pooled * entries) / (entries + prior)


def _undone(side: Side, rates: Rates) -> Side:
    separation = np.maximum(rates.found - rates.invented, _LEAST_SEPARATION)
    # A rare mention cannot have been invented more often than it was coded.
    invented = np.minimum(rates.invented, side.values.mean(axis=0))
    noise = None if side.noise is None else side.noise / separation**2
    return replace(side, values=(side.values - invented) / separation, noise=noise)


def _reliability(counts: np.ndarray) -> float:
    """The correlation between the coder's marks and the person's."""
    agreed, coder_only, person_only, neither = counts.sum(axis=0)
    margins = (agreed + coder_only) * (person_only + neither)
    margins *= (agreed + person_only) * (coder_only + neither)
    return max(agreed * neither - coder_only * person_only, 0) / np.sqrt(max(margins, 1))
