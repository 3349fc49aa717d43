"""`winner`: the rating that people would lose if the simulator chose the concept."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reasonpath.audit.verdict import guards
from reasonpath.audit.verdict.finding import FAIL, Claims, Guard, Measured, Trial, Use
from reasonpath.audit.verdict.means import Means, means_of
from reasonpath.audit.verdict.sides import ALPHA, Interval, Pair, Score, critical

_TIE = 1e-9


@dataclass(frozen=True)
class Ranking:
    means: Means

    @cached_property
    def lead(self) -> np.ndarray:
        """`lead[k, c]` is how far concept k's mean rating lies above concept c's."""
        return self.means.values[:, None] - self.means.values

    @cached_property
    def error(self) -> np.ndarray:
        variance = np.diag(self.means.covariance)
        return np.sqrt(np.maximum(variance[:, None] + variance - 2 * self.means.covariance, 0))

    @property
    def best(self) -> np.ndarray:
        return self.means.concepts[self.lead.max(axis=0) <= _TIE]

    def limit(self, side: int, growth: float, comparisons: int = 1) -> np.ndarray:
        deviate = critical(self.means.respondents * growth, ALPHA / comparisons)
        return self.lead + side * deviate * self.error / np.sqrt(growth)

    def contenders(self, growth: float = 1.0) -> np.ndarray:
        """The concepts that no other clearly beats."""
        return self.means.concepts[self.limit(-1, growth, len(self.lead) - 1).max(axis=0) <= _TIE]


@dataclass(frozen=True)
class Regret:
    """The interval covers each concept that the simulator may truly prefer, so luck is no pass."""

    people: Ranking  # all of them, on every concept that they rated
    simulated: Ranking

    def interval(self, growth: float = 1.0) -> Interval:
        picks = self._places(self.simulated.contenders(growth))
        rivals = len(self.people.contenders(growth))
        return Interval(
            float(self._losses(self.simulated.best).mean()),
            float(self.people.limit(-1, growth, rivals).max(axis=0)[picks].min()),
            float(self.people.limit(+1, growth).max(axis=0)[picks].max()),
        )

    def scores(self) -> dict[object, Score]:
        picks = self._places(self.simulated.best)
        loss = float(self._losses(self.simulated.best).mean())
        influence = -self.people.means.errors[:, picks].sum(axis=1) / len(picks)
        if self.simulated.error.max() <= _TIE:
            return {"": Score(loss, influence)}
        losses = self._losses(self.simulated.contenders())
        return {"": Score(loss, influence, (loss - losses.min(), losses.max() - loss))}

    def _losses(self, concepts: np.ndarray) -> np.ndarray:
        return self.people.lead.max(axis=0)[self._places(concepts)]

    def _places(self, concepts: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.people.means.concepts, concepts)


def _regret(_: Trial, pair: Pair) -> Regret:
    return Regret(*(Ranking(means_of(x, pair.units)) for x in (pair.all_people, pair.simulated)))


def _absent(found: Measured[Regret]) -> np.ndarray:
    return np.setdiff1d(found.measure.people.contenders(), found.pair.concepts)


def _guards(found: Measured[Regret]) -> Iterator[Guard]:
    trial, pair = found.trial, found.pair
    if len(absent := _absent(found)):
        cause = f"it leaves out {trial.names.several(absent)}, which people may prefer"
        yield Guard(cause, fault=True)
    yield from guards.failures(pair, trial.settings)
    yield from guards.shortfalls(pair, trial.settings)


def choice(found: Measured[Regret], loss: str) -> str:
    """What it picks, beside what people do. `loss` is the estimate with its unit."""
    names, people, simulated = (
        found.trial.names.several,
        found.measure.people,
        found.measure.simulated,
    )
    picks, level = simulated.best, people.contenders()
    if len(picks) > 1:
        return f"it ties {names(picks)}, and a toss between them loses {loss}"
    close = np.setdiff1d(simulated.contenders(), picks)
    said = f"it picks {names(picks)}" + (
        f" (not clearly over {names(close)})" if len(close) else ""
    )
    if picks[0] not in people.best:
        doubt = ", though not clearly" if picks[0] in level else ""
        return f"{said}, which people put {loss} below {names(people.best)}{doubt}"
    if len(level) > 1:
        tied = names(np.setdiff1d(level, picks))
        return f"{said}, which people do not clearly prefer to {tied}, and loses {loss}"
    return f"{said} as people do, losing {loss}"


def _words(found: Measured[Regret]) -> str:
    loss = f"{found.interval.estimate:.2f} rating points"
    said = f"{choice(found, loss)} (tolerance {found.tolerance:g})"
    if found.verdict() == FAIL and len(absent := _absent(found)):
        said += f"; it has no answers for {found.trial.names.several(absent)}"
    return said


USE = Use(
    name="winner",
    question="Would you pick the same concept?",
    claims=Claims(
        "Following its top concept would cost little or nothing",
        "It would lead you to a worse concept",
        "it would lead you to the right concept",
    ),
    tolerance=lambda limits: limits.winner or 0.0,
    pair=lambda evidence: guards.pair_of(evidence, "ratings", concepts=2),
    statistic=_regret,
    guards=_guards,
    words=_words,
    coded=False,
)
