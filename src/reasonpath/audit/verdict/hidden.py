"""Faults that an average hides. Each bars a pass when it is beyond both tolerance and chance."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reasonpath.audit.verdict.differences import Errors, Shares, differences, shares_of
from reasonpath.audit.verdict.evidence import Setting
from reasonpath.audit.verdict.finding import Guard
from reasonpath.audit.verdict.sides import TINY, Pair

RISK = 0.02  # of barring a faithful simulator, for each kind of fault
COMMON = 0.1  # a reason that this many more or fewer of the answers give matters in any case
_NOTICEABLE = 0.03  # of the answers, for an objection that is costly
_COSTLY = 1 / 8  # of the scale: half a point from 1 to 5


@dataclass(frozen=True)
class Closer:
    """A closer look at one pair."""

    pair: Pair
    setting: Setting

    @cached_property
    def errors(self) -> Errors:
        return differences(self.pair)

    @cached_property
    def shares(self) -> Shares:
        return shares_of(self.pair, self.errors)

    def where(self, row: int) -> str:
        """For a row of `shares`."""
        concepts = self.pair.concepts
        name = self.setting.names.concept(concepts[row]) if row < len(concepts) else "all concepts"
        return f" for {name}" if name else ""

    def wrong_share(self, tolerance: float) -> str:
        """A box or an option that is off by more than the tolerance, or a tail that is lost."""
        ours, theirs = self.shares.people, self.shares.simulated
        size = np.abs(ours - theirs)
        lost = (theirs < ours / 2) | (1 - theirs < (1 - ours) / 2)
        wrong = self.shares.clear(RISK) & (size > np.where(lost, tolerance / 2, tolerance))
        return self.largest_share(wrong) if wrong.any() else ""

    def largest_share(self, among: np.ndarray | bool = True) -> str:
        """The share that is furthest off; the top-two box if it comes close to that."""
        names, (ours, theirs, *_) = self.setting.names, self.shares
        quoted = np.array([names.share(column).headline for column in range(ours.shape[1])])
        at = _largest(np.abs(ours - theirs) * (1 + quoted / 2), among)
        share = names.share(at[1])
        own, other = (abs(share.flipped - x[at]) for x in (ours, theirs))
        return f"{share.name}{self.where(at[0])} is {other:.0%} against people's {own:.0%}"

    def wrong_concept(
        self, scale: np.ndarray | float, tolerance: float
    ) -> tuple[int, float] | None:
        """The worst concept that is beyond the tolerance by itself, and its gap."""
        pair, noise = self.pair, self.errors.noise
        squared = np.square(self.errors.values).sum(axis=1)
        gaps = np.sqrt(np.maximum(squared - noise.mean, 0) / np.maximum(scale, TINY))
        sides = (pair.people, pair.simulated)
        counts = 1 / np.maximum(*(np.bincount(x.place, x.portions**2) for x in sides))
        wrong = (gaps > tolerance) & noise.exceeded(squared, counts, RISK / len(gaps))
        if len(gaps) < 2 or not wrong.any():
            return None
        return (worst := _largest(gaps, wrong)[0]), float(gaps[worst])

    def wrong_ratings(self, tolerance: float) -> str:
        found = self.wrong_concept(self.pair.people.values.shape[1], tolerance)
        if found is None:
            return self.wrong_share(tolerance)
        return self.largest_share((np.arange(len(self.shares.people)) == found[0])[:, None])

    def wrong_reasons(self, tolerance: float, what: str) -> str:
        """A concept of which people say little is measured against the average concept."""
        scale = np.square(self.pair.people.means()).sum(axis=1)
        found = self.wrong_concept(np.maximum(scale, scale.mean()), tolerance)
        return f"the gap in {what}{self.where(found[0])} is {found[1]:.2f}" if found else ""

    def missed_objection(self, tolerance: float) -> str:
        """One that it raises under half as often as people. The pair holds objections alone."""
        ours, theirs, costs = self.shares.people, self.shares.simulated, self.setting.costs
        costs = np.zeros(ours.shape[1]) if costs is None else costs
        matters = ours - theirs >= np.where(costs >= _COSTLY, _NOTICEABLE, COMMON)
        rare = theirs < ours * min(0.5, 1 - tolerance)
        missed = matters & rare & self.shares.clear(2 * RISK)  # one-sided
        if not missed.any():
            return ""
        at = _largest((ours - theirs) * np.maximum(costs, _COSTLY / 2), missed)
        objection = f"the objection on {self.setting.names.reason(at[1])}{self.where(at[0])}"
        return f"it misses {objection} ({theirs[at]:.0%} against people's {ours[at]:.0%})"


def faults(pair: Pair, setting: Setting, look: Callable[[Closer], str]) -> Iterator[Guard]:
    """A simulator that covers only some of the people is also held against them all."""
    cause = look(Closer(pair, setting))
    if not cause and pair.everyone is not None:
        whole = replace(pair, people=pair.everyone, matched=False).comparable()
        cause = look(Closer(whole, setting))
        cause = cause and f"{cause}, counting the people it has no answer for"
    if cause:
        yield Guard(cause, fault=True)


def _largest(sizes: np.ndarray, among: np.ndarray | bool) -> tuple[int, ...]:
    return tuple(map(int, np.unravel_index(np.where(among, sizes, -1).argmax(), sizes.shape)))
