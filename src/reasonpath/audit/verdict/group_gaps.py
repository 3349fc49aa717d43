"""Each group's gaps, and whether the simulator gets the differences between groups."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from reasonpath.audit.verdict import guards
from reasonpath.audit.verdict.differences import Shares
from reasonpath.audit.verdict.distance import Distance, distance
from reasonpath.audit.verdict.finding import Trial
from reasonpath.audit.verdict.hidden import COMMON, RISK, Closer
from reasonpath.audit.verdict.names import Names, Share
from reasonpath.audit.verdict.sides import Group, Pair

MIN_GROUP = 10  # respondents, for a group to be measured at all
RARE = 0.05  # the share of people below which a group may be rare
RARE_TOGETHER = 0.1  # the most that a column's rare groups may hold


class GroupGap(NamedTuple):
    group: Group
    use: str  # reasons, objections or ratings
    gap: Distance
    tolerance: float  # that use's, for the whole sample
    growth: float  # above 1, the group has too few respondents or reasons for a pass


def group_gaps(trial: Trial) -> list[GroupGap]:
    """Of each group that is large enough to measure."""
    gaps = []
    for kind, whole in trial.evidence.given.items():
        usual = _usual_objections(whole, trial) if kind == "reasons" and whole.groups else 0
        for group, pair in _measurable(whole):
            short = guards.shortfalls(pair, trial.settings, "reasons" * (kind == "reasons"))
            growth = max((guard.growth for guard in short), default=1.0)
            found = {kind: distance(pair, relative=kind == "reasons")}
            if usual:
                own, least = distance(pair.objections(), relative=True), usual * len(pair.concepts)
                found["objections"] = own if own.scale > least else own.against(least)
            gaps += [
                GroupGap(group, use, gap, getattr(trial.tolerances, use), growth)
                for use, gap in found.items()
            ]
    return gaps


def _measurable(whole: Pair) -> Iterator[tuple[Group, Pair]]:
    for index, group in enumerate(whole.groups):
        if (pair := whole.within(index).comparable()).effective >= MIN_GROUP:
            yield group, pair


def _usual_objections(whole: Pair, trial: Trial) -> float:
    """The scale of everyone's objections to a concept, for a group that seldom objects."""
    objections = whole.people.objections()
    if objections.values.sum() < trial.settings.min_mentions:
        return 0.0
    return float(np.square(objections.means()).sum(axis=1).mean())


def rare_groups(groups: tuple[Group, ...]) -> list[Group]:
    """Each column's smallest groups, for as long as they are small alone and together."""
    held: dict[str, float] = defaultdict(float)
    rare = []
    for group in sorted(groups, key=lambda group: group.share):
        held[group.column] += group.share
        if group.share < RARE and held[group.column] <= RARE_TOGETHER:
            rare.append(group)
    return rare


def wrong_difference(trial: Trial) -> str:
    """The difference between a group and everyone else that the simulator most clearly misses."""
    found, given = [(0.0, "")], trial.evidence.given
    for kind, whole in given.items():
        tolerance = trial.tolerances.ratings if kind == "ratings" else COMMON
        for index, group in enumerate(whole.groups):
            if index and (whole.people.member[:, index] != whole.people.member[:, index - 1]).all():
                continue  # the rest is the group before, which has had its turn
            if (compared := _against_the_rest(whole, index, trial)) is None:
                continue
            inside, leads = compared
            size = np.abs(leads.people - leads.simulated)
            wrong = leads.clear(RISK / (len(given) * len(whole.groups))) & (size > tolerance)
            if wrong.any():
                at = np.unravel_index((size * wrong / leads.error.clip(1e-9)).argmax(), size.shape)
                share = _share(trial.names, kind, int(at[1]), size.shape[1])
                ours, theirs = (100 * x[at] * (-1) ** share.flipped for x in leads[:2])
                subject = f"{share.name}{inside.where(int(at[0]))}"
                apart = f"{trial.names.group(group)} differs from the rest by {theirs:+z.0f} points"
                found.append((size[at], f"on {subject}, {apart} against people's {ours:+z.0f}"))
    return max(found)[1]


def _against_the_rest(whole: Pair, index: int, trial: Trial) -> tuple[Closer, Shares] | None:
    parts = [whole.within(index, inside).comparable() for inside in (True, False)]
    if not np.array_equal(parts[0].concepts, parts[1].concepts):
        shared = np.intersect1d(parts[0].concepts, parts[1].concepts)
        parts = [part.on(shared) for part in parts]
    if (respondents := min(part.effective for part in parts)) < MIN_GROUP:
        return None
    inside, outside = (Closer(part, trial.evidence.setting) for part in parts)
    ours, theirs = inside.shares, outside.shares
    error = np.hypot(ours.error, theirs.error)
    leads = ours.people - theirs.people, ours.simulated - theirs.simulated
    return inside, Shares(*leads, error, respondents)


def _share(names: Names, kind: str, column: int, columns: int) -> Share:
    if kind == "ratings":
        return names.share(column)
    objects, reason = divmod(column, columns // 2)
    return Share(f"{'objections' if objects else 'support'} on {names.reason(reason)}")
