"""`subgroups`: the gap of the group that a simulator serves worst."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from reasonpath.audit.verdict import guards
from reasonpath.audit.verdict.evidence import Evidence
from reasonpath.audit.verdict.finding import (
    FAIL,
    Claims,
    Guard,
    Measured,
    NotAssessedError,
    TooThinError,
    Trial,
    Use,
)
from reasonpath.audit.verdict.group_gaps import (
    GroupGap,
    group_gaps,
    rare_groups,
    wrong_difference,
)
from reasonpath.audit.verdict.names import listed
from reasonpath.audit.verdict.sides import Group, Interval, Pair, Score
from reasonpath.audit.verdict.uses import objections, ratings, reasons

_WHOLE = {use.name: use for use in (reasons.USE, objections.USE, ratings.USE)}


@dataclass(frozen=True)
class WorstGroup:
    """In multiples of the whole sample's tolerance, so that reasons and ratings compare.

    A pass needs every group to pass, which cannot get easier with more groups. A fail needs only
    one, so the lower limit is corrected for their number. A rare group counts only if it fails:
    otherwise a handful of people would leave the largest study undecided.
    """

    gaps: list[GroupGap]
    rare: list[Group]
    allowed: float

    def interval(self, growth: float = 1.0) -> Interval:
        """The ends of a group's interval are sought only if they could move the worst."""
        counted = self._counted(growth)
        estimate, low, high = self._scaled(counted[0], growth)
        for each in counted[1:]:
            inside = each.gap.within(min(high * each.tolerance, 100), growth)
            if not inside or each.gap.beyond(low * each.tolerance, growth, len(self.gaps)):
                found = self._scaled(each, growth)
                low, high = max(low, found.low), max(high, found.high)
        return Interval(estimate, low, high)

    def scores(self) -> dict[object, Score]:
        return {
            (x.group, x.use): Score(score.loss / x.tolerance**2, score.influence / x.tolerance**2)
            for x in self._counted(1.0)
            for score in x.gap.scores().values()
        }

    @cached_property
    def worst(self) -> GroupGap:
        """A group that fails, if one does; else the one with the largest estimate."""
        return max(self._counted(1.0), key=lambda each: self._fails(each, 1.0))

    def unconfirmed(self) -> list[Group]:
        """The rare groups that would not pass by themselves."""
        measured = {gap.group for gap in self.gaps}
        short = {
            x.group
            for x in self.gaps
            if x.growth > 1 or not x.gap.within(self.allowed * x.tolerance, 1)
        }
        return [group for group in self.rare if group in short or group not in measured]

    def _counted(self, growth: float) -> list[GroupGap]:
        """The largest estimate first."""
        kept = [x for x in self.gaps if x.group not in self.rare or self._fails(x, growth)]
        return sorted(kept or self.gaps, key=lambda each: -each.gap.estimate / each.tolerance)

    def _fails(self, each: GroupGap, growth: float) -> bool:
        return each.gap.beyond(self.allowed * each.tolerance, growth, len(self.gaps))

    def _scaled(self, each: GroupGap, growth: float) -> Interval:
        found = each.gap.interval(growth, comparisons=len(self.gaps))
        return Interval(*(value / each.tolerance for value in found))


def _pair(evidence: Evidence) -> Pair:
    if not evidence.given:
        raise NotAssessedError("it has no usable answers")
    pair = min(evidence.given.values(), key=lambda pair: pair.effective)
    if not pair.groups:
        cause = "the study names no subgroups" if pair.matched else "the panel has no subgroups"
        raise NotAssessedError(f"{cause} to compare")
    return pair


def _worst_group(trial: Trial, pair: Pair) -> WorstGroup:
    measure = WorstGroup(group_gaps(trial), rare_groups(pair.groups), trial.tolerances.subgroups)
    if not measure.gaps:
        raise TooThinError(*_unplaced(trial), *_small_groups(trial, pair, measure))
    return measure


def _guards(found: Measured[WorstGroup]) -> Iterator[Guard]:
    trial = found.trial
    yield from _unplaced(trial)
    for name in dict.fromkeys(gap.use for gap in found.measure.gaps):
        whole = trial.finding(_WHOLE[name])
        if whole.verdict() == FAIL:
            yield Guard(f"it fails {name} for people as a whole")
        else:
            yield from (guard for guard in whole.guards if guard.fault)
    for pair in trial.evidence.given.values():
        yield from guards.left_out(trial, pair)
    if cause := wrong_difference(trial):
        yield Guard(cause, fault=True)
    yield from _small_groups(trial, found.pair, found.measure)


def _unplaced(trial: Trial) -> list[Guard]:
    return [Guard(cause, fault=True) for cause in trial.evidence.unplaced]


def _small_groups(trial: Trial, pair: Pair, measure: WorstGroup) -> Iterator[Guard]:
    measured = {(gap.group, gap.use): gap.growth for gap in measure.gaps}
    given, least = trial.evidence.given, trial.settings.min_respondents

    def growth(group: Group, use: str) -> float:
        expected = group.share * given[use].effective
        # More respondents do not help a group that the simulator has passed over.
        return measured.get((group, use), least / expected if expected < least else math.inf)

    needed = [group for group in pair.groups if group not in measure.rare]
    growths = {group: max(growth(group, use) for use in given) for group in needed}
    if small := [group for group in needed if growths[group] > 1]:
        others = f" and {len(small) - 1} more" * (len(small) > 1)
        cause = f"there are too few answers for {trial.names.group(small[0])}{others}"
        yield Guard(cause, max(growths.values()))


def _excuse(found: Measured[WorstGroup]) -> str:
    """A gap that the coder may have caused for everyone is no fault of one group."""
    whole = found.trial.finding(_WHOLE[found.measure.worst.use])
    return whole.excuse if isinstance(whole, Measured) else ""


def _words(found: Measured[WorstGroup]) -> str:
    worst, names = found.measure.worst, found.trial.names
    estimate, allowed = worst.gap.estimate, worst.tolerance * found.tolerance
    if worst.use == "ratings":
        figure = ratings.in_points(estimate, allowed)
    elif math.isfinite(estimate):
        figure = f"the gap in {worst.use} is {estimate:.2f} (tolerance {allowed:.3g})"
    else:
        figure = "people share too few reasons to put a figure on the gap"
    said = f"it is furthest off for {names.group(worst.group)}, where {figure}"
    if found.verdict() != FAIL and (small := found.measure.unconfirmed()):
        said += f"; too rare to confirm are {listed([names.group(group) for group in small])}"
    return said


USE = Use(
    name="subgroups",
    question="Does it hold for each group?",
    claims=Claims(
        "It holds for each sizeable group",
        "It does not hold for every group",
        "it holds for each group",
    ),
    tolerance=lambda limits: limits.subgroups,
    pair=_pair,
    statistic=_worst_group,
    guards=_guards,
    words=_words,
    excuse=_excuse,
)
