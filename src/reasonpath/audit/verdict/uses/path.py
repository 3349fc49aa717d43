"""`path`: the gap between the two sides' slopes of rating on reasons, within concept.

People's own reasons are put through both sets of slopes. The gap is how far the two results
differ, relative to people's: 0 is a match, 1 is reasons that move nothing, and 2 is the reverse.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reasonpath.audit.verdict import guards
from reasonpath.audit.verdict.differences import Noise
from reasonpath.audit.verdict.distance import Distance, Estimate, between
from reasonpath.audit.verdict.evidence import Evidence
from reasonpath.audit.verdict.finding import (
    FAIL,
    Claims,
    Guard,
    Measured,
    NotAssessedError,
    Trial,
    Use,
)
from reasonpath.audit.verdict.hidden import RISK
from reasonpath.audit.verdict.links import Link
from reasonpath.audit.verdict.sides import ALPHA, Interval, Pair, Score, critical

_MIN_RESPONDENTS = 10  # who depart from a reason's usual coding, for a slope of its own
_MIN_ANSWERS = 30  # to a concept, likewise
_LOST = 0.25  # of people's slope


@dataclass(frozen=True)
class Path:
    gap: Distance
    people: Link
    simulated: Link
    own: np.ndarray  # the reasons that have a slope of their own; the rest share one
    slopes: tuple[Estimate, Estimate]

    def interval(self, growth: float = 1.0) -> Interval:
        return self.gap.interval(growth)

    def scores(self) -> dict[object, Score]:
        return self.gap.scores()


def _pair(evidence: Evidence) -> Pair:
    guards.pair_of(evidence, "ratings"), guards.pair_of(evidence, "reasons")
    if evidence.links is None or not len((pair := evidence.links.comparable()).people):
        raise NotAssessedError("too few of its answers have both a rating and reasons")
    return pair


def _path(_: Trial, pair: Pair) -> Path:
    people, simulated = (Link(side, pair.units) for side in (pair.people, pair.simulated))
    own = np.minimum(people.unusual, simulated.unusual) >= _MIN_RESPONDENTS
    columns = np.column_stack([np.eye(len(own))[:, own], ~own])
    slopes = people.slopes(people.signs @ columns), simulated.slopes(simulated.signs @ columns)
    strengths, directions = np.linalg.eigh(people.covariance(people.signs @ columns))
    root = directions * np.sqrt(np.maximum(strengths, 0))
    ours, theirs = (Estimate(x.values @ root, x.errors @ root) for x in slopes)
    gap = between(ours, theirs, pair.effective)
    noise = Noise(np.square(ours.errors).sum(), np.array(gap.quadratic[2]))
    if not noise.exceeded(ours.values @ ours.values, np.array(pair.people.effective), ALPHA):
        raise NotAssessedError("people's own reasons do not clearly move their ratings")
    return Path(gap, people, simulated, np.flatnonzero(own), slopes)


def _guards(found: Measured[Path]) -> Iterator[Guard]:
    trial, pair = found.trial, found.pair
    for each in trial.evidence.given.values():
        yield from guards.left_out(trial, each)
    yield from guards.coding(trial, trial.evidence.coder.bars_pass(pair))
    yield from _lost_link(found)
    yield from guards.shortfalls(pair, trial.settings)


def _lost_link(found: Measured[Path]) -> Iterator[Guard]:
    """A reason, a side or a concept whose link to the rating is clearly gone or reversed."""
    looks = list(_looks(found))
    deviate = critical(found.pair.effective, RISK / len(looks))
    for name, ours, theirs, own, other in looks:
        clear = (
            abs(ours) > deviate * own**0.5 and abs(ours - theirs) > deviate * (own + other) ** 0.5
        )
        if clear and theirs / ours < _LOST:
            moves = f"{theirs:+z.2f} points against people's {ours:+z.2f}"
            yield Guard(f"{name} moves its rating by {moves}", fault=True)
            return


def _looks(found: Measured[Path]) -> Iterator[tuple[str, float, float, float, float]]:
    """A name, both slopes, and their variances."""
    path, names, pair = found.measure, found.trial.names, found.pair
    links = (path.people, path.simulated)
    for labels, (ours, theirs) in (
        (["a support", "an objection"], [link.slopes(link.sides) for link in links]),
        ([names.reason(reason) for reason in path.own], path.slopes),
    ):
        variances = (np.square(x.errors).sum(axis=0) for x in (ours, theirs))
        yield from zip(labels, ours.values, theirs.values, *variances, strict=False)
    (own, own_variance), (other, other_variance) = (link.by_concept() for link in links)
    answers = np.minimum(*(np.bincount(side.place) for side in (pair.people, pair.simulated)))
    for at in np.flatnonzero(answers >= _MIN_ANSWERS):
        name = f"for {names.concept(pair.concepts[at])}, a reason in favour"
        yield name, own[at], other[at], own_variance[at], other_variance[at]


def _links(path: Path) -> str:
    moves = f"{path.simulated.overall:+z.2f} points, and people's by {path.people.overall:+z.2f}"
    return f"each net reason in favour moves its rating by {moves}"


def _words(found: Measured[Path]) -> str:
    gap = f"the gap is {found.interval.estimate:.2f}, where 1 is no link and 2 is the reverse"
    return f"{_links(found.measure)}; reason by reason {gap} (tolerance {found.tolerance:g})"


def _caution(found: Measured[Path]) -> str:
    path = found.measure
    if found.verdict() != FAIL:
        return ""
    if found.interval.low > 1 and path.people.overall * path.simulated.overall < 0:
        return f"Its reasons move its ratings the opposite way to people's: {_links(path)}."
    return "Its reasons do not explain its ratings as people's explain theirs."


USE = Use(
    name="path",
    question="Do its reasons move its ratings as people's reasons move theirs?",
    claims=Claims(
        "Its reasons move its ratings much as people's move theirs",
        "Its reasons do not move its ratings as people's move theirs",
        "its reasons move its ratings as people's move theirs",
    ),
    tolerance=lambda limits: limits.path,
    pair=_pair,
    statistic=_path,
    guards=_guards,
    words=_words,
    caution=_caution,
)
