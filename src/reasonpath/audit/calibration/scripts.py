"""Scripted simulators whose true distance from a population is known.

Each starts faithful, with answers drawn from people of the same group, and changes each answer
with some chance. Every change is linear, so that chance scales the true gap and can put it exactly
at a tolerance.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq

from reasonpath.audit.calibration.population import Answers, Population
from reasonpath.study.tolerances import Tolerances

FAITHFUL, AT_TOLERANCE, TWICE, WRONG = "faithful", "at tolerance", "twice the tolerance", "wrong"
_LEVELS = ((AT_TOLERANCE, 1), (TWICE, 2))

# From answers (... x concepts x values) to others that broadcast against them.
Change = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Blend:
    """`chance` broadcasts to groups x concepts. With no `change`, the person's own answer."""

    change: Change | None
    chance: float | np.ndarray = 1.0


@dataclass(frozen=True)
class Script:
    use: str
    level: str
    simulator: str
    truth: float
    reasons: Blend | None = None
    ratings: Blend | None = None
    people: Blend | None = None  # moves people's ratings, to set how much a wrong pick loses


def scripts(population: Population, tolerances: Tolerances, samples: int) -> list[Script]:
    return [
        *_ratings(population.ratings, tolerances.ratings),
        *_winner(population.ratings, tolerances.winner or 0),
        *_reasons(population.reasons, tolerances.reasons),
        *_objections(population.reasons, tolerances.objections),
        *_people(population.reasons, tolerances.people, samples),
        *(_subgroups(population, tolerances) if population.grouped else ()),
    ]


def _always(answer: np.ndarray) -> Change:
    return lambda _: answer


def _top_rating(answers: np.ndarray) -> np.ndarray:
    return np.zeros(answers.shape[-1])


def _no_tails(answers: np.ndarray) -> np.ndarray:
    """The lowest and highest ratings move one point inward."""
    inner = answers.copy()
    inner[..., 0], inner[..., -1] = 0, 1
    return inner


def _midpoint(answers: np.ndarray) -> np.ndarray:
    return (np.arange(answers.shape[-1]) >= answers.shape[-1] // 2).astype(float)


def _silence(answers: np.ndarray) -> np.ndarray:
    return np.zeros(answers.shape[-1])


def _wrong_reasons(answers: np.ndarray) -> np.ndarray:
    """Each sign stays, on the next reason of the codebook."""
    return np.concatenate([np.roll(x, 1, axis=-1) for x in np.split(answers, 2, axis=-1)], axis=-1)


def _too_positive(answers: np.ndarray) -> np.ndarray:
    supports, objections = np.split(answers, 2, axis=-1)
    return np.concatenate([supports + objections, 0 * objections], axis=-1)


def _never_objects(answers: np.ndarray) -> np.ndarray:
    return answers * (np.arange(answers.shape[-1]) < answers.shape[-1] // 2)


def _wrong_concept(answers: np.ndarray) -> np.ndarray:
    return np.roll(answers, 1, axis=-2)


def _echo(shares: np.ndarray) -> Change:
    """Always the selling points: taken to be the supports that people give most, the hard case."""
    reasons = shares.shape[1] // 2
    rank = np.argsort(np.argsort(-shares[:, :reasons], axis=1, kind="stable"), axis=1)
    return _always(np.hstack([rank < math.ceil(0.4 * reasons), 0 * rank]).astype(float))


def _rating_gap(shares: np.ndarray, change: Change) -> float:
    return float(np.sqrt(np.square(shares - change(shares)).mean()))


def _reason_gap(shares: np.ndarray, change: Change, start: int = 0) -> float:
    scale = np.linalg.norm(shares[:, start:])
    return (
        float(np.linalg.norm((shares - change(shares))[:, start:]) / scale) if scale else math.nan
    )


def _graded(
    use: str, kind: str, tolerance: float, name: str, change: Change, gap: float, who: np.ndarray
) -> Iterator[Script]:
    """One script at the tolerance and one at twice it, where the change can reach so far."""
    for level, multiple in _LEVELS:
        if (truth := multiple * tolerance) <= gap:
            yield Script(use, level, name, truth, **{kind: Blend(change, who * truth / gap)})


_EVERYONE = np.ones((2, 1))


def _ratings(ratings: Answers, tolerance: float) -> Iterator[Script]:
    shares = ratings.shares()
    yield Script("ratings", FAITHFUL, FAITHFUL, 0)
    for name, change in (("toward the top", _top_rating), ("toward the middle", _midpoint)):
        gap = _rating_gap(shares, change)
        yield from _graded("ratings", "ratings", tolerance, name, change, gap, _EVERYONE)
    if shares.shape[1] > 1:
        yield Script(
            "ratings", WRONG, "no tails", _rating_gap(shares, _no_tails), None, Blend(_no_tails)
        )


def _reasons(reasons: Answers, tolerance: float) -> Iterator[Script]:
    shares = reasons.shares()
    yield Script("reasons", FAITHFUL, FAITHFUL, 0)
    directions = {"echo": _echo(shares), "silence": _silence, "wrong reasons": _wrong_reasons}
    for name, change in directions.items():
        gap = _reason_gap(shares, change)
        yield from _graded(
            "reasons", "reasons", tolerance, f"toward {name}", change, gap, _EVERYONE
        )
    others = {"too positive": _too_positive, "wrong concept": _wrong_concept}
    for name, change in (directions | others).items():
        if gap := _reason_gap(shares, change):
            yield Script("reasons", WRONG, name, gap, Blend(change))


def _objections(reasons: Answers, tolerance: float) -> Iterator[Script]:
    shares = reasons.shares()
    yield Script("objections", FAITHFUL, FAITHFUL, 0)
    for name, change in (
        ("fewer objections", _never_objects),
        ("wrong objections", _wrong_reasons),
    ):
        gap = _reason_gap(shares, change, start=shares.shape[1] // 2)
        yield from _graded("objections", "reasons", tolerance, name, change, gap, _EVERYONE)
    yield Script("objections", WRONG, "never objects", 1, Blend(_never_objects))


def _winner(ratings: Answers, tolerance: float) -> Iterator[Script]:
    """The simulator loves the runner-up, which people's ratings are moved to trail by the truth."""
    shares = ratings.shares()
    concepts, steps = shares.shape
    if concepts < 2:
        return
    yield Script("winner", FAITHFUL, FAITHFUL, 0)
    means = steps - shares.sum(axis=1)  # points above the bottom of the scale
    second = np.argsort(-means, kind="stable")[1]
    only = np.arange(concepts) == second
    for level, multiple in _LEVELS:
        wanted = means.max() - multiple * tolerance
        if wanted >= 0 and means[second] < steps:
            end = steps if wanted >= means[second] else 0
            chance = (wanted - means[second]) / (end - means[second])
            moved = Blend(_always(np.full(steps, float(end == 0))), only * chance)
            loves = Blend(_top_rating, only * 1.0)
            yield Script(
                "winner", level, "picks the runner-up", multiple * tolerance, None, loves, moved
            )


def _people(reasons: Answers, minimum: float, samples: int) -> Iterator[Script]:
    """The tolerance is a minimum: faithful is twice it, and twice as far off is half of it."""
    between = _share_between_groups(reasons)

    def shortfall(chance: float, wanted: float) -> float:
        steady = between + chance**2 * (1 - between)  # the variance that samples have in common
        spread = math.sqrt(steady + (1 - steady) / samples)
        return (chance + (1 - chance) * between) / spread - wanted

    levels = {
        FAITHFUL: min(2 * minimum, (1 + minimum) / 2),
        AT_TOLERANCE: minimum,
        TWICE: minimum / 2,
    }
    for level, wanted in levels.items():
        if shortfall(0, wanted) < 0:
            chance = brentq(shortfall, 0, 1, args=(wanted,))
            yield Script("people", level, "sometimes the person's own", wanted, Blend(None, chance))
    yield Script("people", WRONG, "knows only the group", shortfall(0, 0))


def _share_between_groups(reasons: Answers) -> float:
    def spread(means: np.ndarray) -> float:
        return float((reasons.weight * np.square(reasons.values - means).sum(axis=-1)).sum())

    own_group = np.stack([reasons.shares(0), reasons.shares(1)])[reasons.group]
    return 1 - spread(own_group) / max(spread(reasons.shares()), 1e-300)


def _subgroups(population: Population, tolerances: Tolerances) -> Iterator[Script]:
    """Only the smaller group is served badly."""
    smaller = int(population.reasons.group.mean() < 0.5)
    who = (np.arange(2) == smaller)[:, None] * 1.0
    reasons, ratings = population.reasons.shares(smaller), population.ratings.shares(smaller)
    echo = _echo(reasons)
    yield Script("subgroups", FAITHFUL, FAITHFUL, 0)
    for kind, change, gap in (
        ("reasons", echo, _reason_gap(reasons, echo) / tolerances.reasons),
        ("ratings", _top_rating, _rating_gap(ratings, _top_rating) / tolerances.ratings),
    ):
        name = f"one group's {kind}"
        yield from _graded("subgroups", kind, tolerances.subgroups, name, change, gap, who)
