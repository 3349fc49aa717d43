"""`order`: the correlation between the two sides' concept means, with their noise taken out."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reasonpath.audit.verdict import guards
from reasonpath.audit.verdict.differences import Noise
from reasonpath.audit.verdict.finding import Claims, Guard, Measured, NotAssessedError, Trial, Use
from reasonpath.audit.verdict.means import Means, means_of
from reasonpath.audit.verdict.sides import ALPHA, TINY, Interval, Pair, Score, critical
from reasonpath.stats.metrics import spearman

_GRID = np.linspace(-1, 1, 2001)
_FLAT = 0.25  # of the variance of people's means


@dataclass(frozen=True)
class Spread:
    """One side's means about their own average."""

    means: Means

    @cached_property
    def centred(self) -> np.ndarray:
        return self.means.values - self.means.values.mean()

    @cached_property
    def covariance(self) -> np.ndarray:
        return _centred(self.means.covariance)

    @cached_property
    def noise(self) -> Noise:
        return Noise(np.trace(self.covariance), np.square(self.covariance).sum())

    @cached_property
    def clear(self) -> bool:
        """Whether the concepts differ beyond chance."""
        squared = np.square(self.centred).sum()
        return bool(self.noise.exceeded(squared, np.array(self.means.respondents), ALPHA))

    @cached_property
    def size(self) -> float:
        """The true sum of squares, but no less than chance could hide."""
        least = 1.645 * math.sqrt(2 * self.noise.spread)
        return max(float(np.square(self.centred).sum() - self.noise.mean), least, TINY)

    @property
    def constant(self) -> bool:
        return self.size <= TINY


@dataclass(frozen=True)
class Order:
    people: Spread
    simulated: Spread

    def interval(self, growth: float = 1.0) -> Interval:
        """Each correlation that a test, with the variance it would then have, does not reject."""
        estimate = float(np.clip(self._estimate, -1, 1))
        if self.simulated.constant:
            return Interval(0.0, 0.0, 0.0)
        if len(self.people.centred) == 2:
            sign = math.copysign(1, self.people.centred @ self.simulated.centred)
            return Interval(sign, sign, sign) if self.simulated.clear else Interval(sign, -1, 1)
        respondents = min(side.means.respondents for side in (self.people, self.simulated))
        reach = critical(respondents * growth) * np.sqrt(self._variances(growth))
        held = _GRID[np.abs(estimate - _GRID) <= reach]
        return Interval(estimate, held.min(initial=estimate), held.max(initial=estimate))

    def scores(self) -> dict[object, Score]:
        ours, theirs, estimate = self.people, self.simulated, self.interval().estimate
        own, other = (side.centred / math.sqrt(side.size) for side in (ours, theirs))
        influence = ours.means.errors @ (other - estimate * own) / math.sqrt(ours.size)
        if not theirs.constant:
            influence += theirs.means.errors @ (own - estimate * other) / math.sqrt(theirs.size)
        known = theirs.clear or theirs.constant
        return {"": Score(-estimate, -influence, (0, 0) if known else (1 - estimate, 1 + estimate))}

    def without(self, place: int) -> "Order":
        kept = np.delete(self.people.means.concepts, place)
        return Order(*(Spread(side.means.of(kept)) for side in (self.people, self.simulated)))

    @cached_property
    def _shared(self) -> np.ndarray:
        """The covariance of the two sides' errors, which twins share with their people."""
        return _centred((self.people.means.errors.T @ self.simulated.means.errors).toarray())

    @cached_property
    def _estimate(self) -> float:
        product = self.people.centred @ self.simulated.centred - np.trace(self._shared)
        return float(product / math.sqrt(self.people.size * self.simulated.size))

    def _variances(self, growth: float) -> np.ndarray:
        """Noise turns each side's means by an angle, and adds products of its own."""
        ours = self.people.covariance / (self.people.size * growth)
        theirs = self.simulated.covariance / (self.simulated.size * growth)
        shared = self._shared / (math.sqrt(self.people.size * self.simulated.size) * growth)
        freedom, r = len(ours) - 1, _GRID
        turned = (1 - r**2) * (np.trace(ours + theirs) - 2 * r * np.trace(shared)) / freedom
        products = (ours * theirs).sum() + (shared * shared.T).sum()
        products += r**2 * (np.square(ours).sum() + np.square(theirs).sum()) / 2
        products += r**2 * np.square(shared).sum() - 2 * r * (shared * (ours + theirs)).sum()
        return np.maximum(turned + products * (freedom - 1) / freedom, 0)


def _centred(covariance: np.ndarray) -> np.ndarray:
    rows = covariance - covariance.mean(axis=0)
    return rows - rows.mean(axis=1, keepdims=True)


def _order(_: Trial, pair: Pair) -> Order:
    people = Spread(means_of(pair.all_people, pair.units).of(pair.concepts))
    if not people.clear:
        raise NotAssessedError("people do not clearly tell the concepts apart")
    return Order(people, Spread(means_of(pair.simulated, pair.units)))


def _guards(found: Measured[Order]) -> Iterator[Guard]:
    yield from guards.left_out(found.trial, found.pair)
    if not found.measure.simulated.clear:
        cause = "it does not clearly tell the concepts apart, though people do"
        yield Guard(cause, fault=True) if _flat(found.measure) else Guard(cause, growth=2)
    elif len(found.pair.concepts) > 2:
        yield from _one_concept_carries_it(found)
    yield from guards.shortfalls(found.pair, found.trial.settings)


def _one_concept_carries_it(found: Measured[Order]) -> Iterator[Guard]:
    order = found.measure
    place = int((order.people.centred * order.simulated.centred).argmax())
    rest = order.without(place)
    matters = np.ptp(rest.people.centred) > (found.trial.tolerances.winner or 0)
    if matters and rest.people.clear and rest.interval().high <= 0:
        name = found.trial.names.concept(found.pair.concepts[place])
        yield Guard(f"apart from {name}, it has the concepts in the wrong order", fault=True)


def _flat(order: Order) -> bool:
    return order.simulated.size < _FLAT * order.people.size


def _excuse(found: Measured[Order]) -> str:
    order = found.measure
    if not order.simulated.clear:
        return "" if _flat(order) else "its own means are too noisy to rank"
    if spearman(order.people.centred, order.simulated.centred) > (1 + found.tolerance) / 2:
        return "it ranks the concepts much as people do, and only spaces them differently"
    return ""


def _words(found: Measured[Order]) -> str:
    if found.measure.simulated.constant:
        return "it rates every concept alike"
    return (
        f"over {len(found.pair.concepts)} concepts its means correlate "
        f"{found.interval.estimate:z.2f} with people's, allowing for noise "
        f"(minimum {found.tolerance:g})"
    )


USE = Use(
    name="order",
    question="Does it rank the concepts as people do, whatever its level and spread?",
    claims=Claims(
        "It ranks the concepts much as people do",
        "It does not rank the concepts as people do",
        "it ranks the concepts as people do",
    ),
    tolerance=lambda limits: limits.order,
    pair=lambda evidence: guards.pair_of(evidence, "ratings", concepts=2),
    statistic=_order,
    guards=_guards,
    words=_words,
    excuse=_excuse,
    at_least=True,
    coded=False,
)
