"""The three-way verdict on each use, from arrays. Audits and calibration both come through here."""

import math
from dataclasses import dataclass, field
from functools import cached_property

from pydantic import Field

from reasonpath.audit.verdict.correlation import correlation
from reasonpath.audit.verdict.distance import Distance, distance
from reasonpath.audit.verdict.sides import MIN_CELLS, Group, Interval, Measure, Pair
from reasonpath.audit.verdict.subgroups import GroupGap, WorstGroup, rare_groups
from reasonpath.audit.verdict.winner import regret
from reasonpath.strict import Strict
from reasonpath.study.tolerances import Tolerances

USES = ("ratings", "winner", "reasons", "objections", "people", "subgroups")
PASS, FAIL, UNDECIDED, NOT_ASSESSED = "pass", "fail", "undecided", "not_assessed"

MIN_GROUP = 10  # respondents, for a group to be measured at all
NOTHING = Interval(math.nan, math.nan, math.nan)
_COUNTED = {"reasons": "reasons", "objections": "objections", "people": "reasons"}


class VerdictSettings(Strict):
    """What a pass needs besides its interval."""

    min_respondents: int = Field(default=20, ge=MIN_CELLS)
    min_mentions: int = Field(default=20, ge=1)
    max_failed: float = Field(default=0.2, ge=0, le=1)


@dataclass(frozen=True)
class Evidence:
    """One source beside people. A kind of answer that it does not give is None."""

    ratings: Pair | None = None
    reasons: Pair | None = None

    @property
    def given(self) -> dict[str, Pair]:
        """The kinds that have answers on both sides."""
        kinds = {"reasons": self.reasons, "ratings": self.ratings}
        return {kind: x for kind, x in kinds.items() if x and len(x.people) and len(x.simulated)}


@dataclass(frozen=True)
class Guard:
    """Why there can be no pass, and how many times the respondents would lift that."""

    cause: str
    growth: float = math.inf


@dataclass(frozen=True)
class Finding:
    use: str
    tolerance: float
    pair: Pair | None = None
    measure: Measure | None = None
    guards: list[Guard] = field(default_factory=list)
    missing: str = ""  # why the use is not assessed

    @cached_property
    def interval(self) -> Interval:
        return self.measure.interval() if self.measure else NOTHING

    def verdict(self, growth: float = 1.0) -> str:
        if self.missing:
            return NOT_ASSESSED
        _, low, high = (
            self.measure.interval(growth) if self.measure and growth > 1 else self.interval
        )
        within, beyond = high < self.tolerance, low > self.tolerance
        if self.use == "people":  # its tolerance is a minimum
            within, beyond = beyond, within
        if within and all(growth >= guard.growth for guard in self.guards):
            return PASS
        return FAIL if beyond else UNDECIDED


def assess(
    use: str, evidence: Evidence, tolerances: Tolerances, settings: VerdictSettings
) -> Finding:
    """`tolerances.winner` must be in rating points already: see `Tolerances.on_scale`."""
    tolerance = getattr(tolerances, use)
    if use == "subgroups":
        return _subgroups(evidence, tolerances, settings)
    kind = "ratings" if use in ("ratings", "winner") else "reasons"
    whole: Pair | None = getattr(evidence, kind)
    if whole is None:
        return Finding(use, tolerance, missing=f"it gives no {kind}")
    if missing := _missing(use, whole, kind):
        return Finding(use, tolerance, missing=missing)
    pair = (whole.objections() if use == "objections" else whole).comparable()
    if len(pair.concepts) < (2 if use == "winner" else 1):
        return Finding(use, tolerance, whole, guards=[_too_thin(whole, settings)])
    guards = _failures(pair, settings) + _shortfalls(pair, _COUNTED.get(use, ""), settings)
    return Finding(use, tolerance, pair, _measure(use, pair), guards)


def _measure(use: str, pair: Pair) -> Measure:
    if use == "winner":
        return regret(pair)
    return correlation(pair) if use == "people" else _gap(use, pair)


def _gap(use: str, pair: Pair) -> Distance:
    """Ratings are judged absolutely: relative to people's shares, uniform ratings would pass."""
    return distance(pair, relative=use != "ratings")


def _missing(use: str, pair: Pair, kind: str) -> str:
    if not len(pair.simulated) or not len(pair.people):
        if pair.failed >= 1:
            return "none of the replies could be used"
        return f"it has no {kind} where people have them"
    if use == "people" and not pair.matched:
        return "its answers are not matched to the study's respondents"
    if use == "winner" and len(set(pair.concepts) & set(pair.simulated.concept.tolist())) < 2:
        return "there are not two concepts to choose between"
    if use == "people" and not pair.people.values.any():
        return "people gave no coded reasons"
    return ""


def _too_thin(pair: Pair, settings: VerdictSettings) -> Guard:
    growth = max(settings.min_respondents / pair.effective, 2)
    return Guard(f"too few concepts have {MIN_CELLS} answers on both sides", growth)


def _shortfalls(pair: Pair, counted: str, settings: VerdictSettings) -> list[Guard]:
    guards = []
    if (respondents := pair.effective) < settings.min_respondents:
        cause = f"it rests on {int(respondents)} respondents, fewer than {settings.min_respondents}"
        if respondents < min(pair.people.respondents, pair.simulated.respondents):
            cause += " (allowing for their weights)"
        guards.append(Guard(cause, settings.min_respondents / respondents))
    if counted and (said := int(pair.people.values.sum())) < settings.min_mentions:
        cause = f"people gave {said} coded {counted}, fewer than {settings.min_mentions}"
        guards.append(Guard(cause, settings.min_mentions / said if said else math.inf))
    return guards


def _failures(pair: Pair, settings: VerdictSettings) -> list[Guard]:
    if pair.failed <= settings.max_failed:
        return []
    return [Guard(f"up to {pair.failed:.0%} of a concept's answers failed or could not be coded")]


def group_gaps(
    evidence: Evidence, tolerances: Tolerances, settings: VerdictSettings
) -> list[GroupGap]:
    """The reason gap and the rating gap of each group that is large enough to measure."""
    gaps = []
    for use, whole in evidence.given.items():
        for index, group in enumerate(whole.groups):
            pair = whole.within(index).comparable()
            if pair.effective >= MIN_GROUP:
                guards = _shortfalls(pair, _COUNTED.get(use, ""), settings)
                growth = max((guard.growth for guard in guards), default=1.0)
                gaps.append(GroupGap(group, use, _gap(use, pair), getattr(tolerances, use), growth))
    return gaps


def _subgroups(evidence: Evidence, tolerances: Tolerances, settings: VerdictSettings) -> Finding:
    allowed, given = tolerances.subgroups, evidence.given
    if not given:
        return Finding("subgroups", allowed, missing="it has no usable answers")
    pair = min(given.values(), key=lambda pair: pair.effective)
    if not pair.groups:
        cause = "the study names no subgroups" if pair.matched else "the panel has no subgroups"
        return Finding("subgroups", allowed, missing=f"{cause} to compare")
    gaps, rare = group_gaps(evidence, tolerances, settings), rare_groups(pair.groups)
    guards = _failures(max(given.values(), key=lambda pair: pair.failed), settings)
    guards += [
        Guard(f"it fails {use} for people as a whole")
        for use in given
        if assess(use, evidence, tolerances, settings).verdict() == FAIL
    ]
    needed = [group for group in pair.groups if group not in rare]
    guards += _small_groups(needed, gaps, given, settings)
    measure = WorstGroup(gaps, rare, allowed) if gaps else None
    return Finding("subgroups", allowed, pair, measure, guards)


def _small_groups(
    needed: list[Group], gaps: list[GroupGap], given: dict[str, Pair], settings: VerdictSettings
) -> list[Guard]:
    measured = {(gap.group, gap.use): gap.growth for gap in gaps}

    def growth(group: Group, use: str) -> float:
        expected = group.share * given[use].effective
        # More respondents do not help a group that the simulator has passed over.
        guess = (
            settings.min_respondents / expected if expected < settings.min_respondents else math.inf
        )
        return measured.get((group, use), guess)

    growths = {group: max(growth(group, use) for use in given) for group in needed}
    small = [group for group in needed if growths[group] > 1]
    if not small:
        return []
    others = f" and {len(small) - 1} more" * (len(small) > 1)
    cause = f'there are too few answers for the group "{small[0].label}"{others}'
    return [Guard(cause, max(growths.values()))]
