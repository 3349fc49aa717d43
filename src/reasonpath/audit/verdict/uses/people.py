"""`people`: the correlation of its answers with each person's own, within concept.

The noise of few samples is taken out, and so is the length of an answer.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reasonpath.audit.verdict import guards
from reasonpath.audit.verdict.evidence import Evidence
from reasonpath.audit.verdict.finding import (
    UNDECIDED,
    Claims,
    Guard,
    Measured,
    NotAssessedError,
    Trial,
    Use,
)
from reasonpath.audit.verdict.individuals import departures
from reasonpath.audit.verdict.sides import ALPHA, Interval, Pair, Score, Side, axis_of, critical

_TINY = 1e-9
_STEADY = 0.1  # the least share of its variation that is taken to be more than noise


@dataclass(frozen=True)
class Correlation:
    estimate: float
    influence: np.ndarray
    respondents: float
    noise_known: bool  # otherwise the estimate is only a floor

    def interval(self, growth: float = 1.0, comparisons: int = 1) -> Interval:
        """Symmetric on Fisher's scale. The upper limit allows for being the least of several."""
        estimate = min(max(self.estimate, _TINY - 1), 1 - _TINY)
        error = math.sqrt(self.influence @ self.influence / growth)
        centre, error = math.atanh(estimate), error / max(1 - estimate**2, error, _TINY)
        low = math.tanh(centre - error * critical(self.respondents * growth))
        high = math.tanh(centre + error * critical(self.respondents * growth, ALPHA / comparisons))
        return Interval(estimate, low, high if self.noise_known or high < 0 else 1.0)

    @property
    def score(self) -> Score:
        hidden = 0 if self.noise_known else abs(self.estimate) * (_STEADY**-0.5 - 1)
        return Score(-self.estimate, -self.influence, (hidden, 0))


@dataclass(frozen=True)
class Weakest:
    """A pass needs its reasons and its ratings both, where it gives both."""

    parts: dict[str, Correlation]
    counted: list[str]

    def interval(self, growth: float = 1.0) -> Interval:
        each = [self.parts[kind].interval(growth, len(self.counted)) for kind in self.counted]
        return Interval(*map(min, zip(*each, strict=True)))

    def scores(self) -> dict[object, Score]:
        return {kind: self.parts[kind].score for kind in self.counted}


def correlation(pair: Pair, kind: str) -> Correlation:
    """With a jackknife of respondents."""
    axis = axis_of(pair.people, kind)
    ours, theirs = (departures(side, axis, kind) for side in (pair.people, pair.simulated))
    noise = _noise(pair.simulated, kind)
    terms = [np.einsum("ik,ik->i", *x) for x in ((ours, theirs), (ours, ours), (theirs, theirs))]
    terms.append(np.zeros(len(ours)) if noise is None else noise)
    unit, weight = pair.people.unit, pair.people.weight / pair.people.weight.mean()
    sums = np.stack([np.bincount(unit, weight * term) for term in terms])
    total, present = sums.sum(axis=1, keepdims=True), np.bincount(unit) > 0
    without_each, count = _ratio(total - sums), present.sum()
    influence = (without_each[present].mean() - without_each) * math.sqrt((count - 1) / count)
    known = noise is not None or total[2, 0] <= _TINY
    return Correlation(float(_ratio(total)[0]), influence * present, pair.effective, known)


def _noise(side: Side, kind: str) -> np.ndarray | None:
    """For each cell. One with a single sample is taken to be as noisy as the others' samples."""
    repeated = side.samples > 1
    if side.noise is None or side.noise_along is None or repeated.mean() < 0.5:
        return None
    noise = side.noise_along if kind == "ratings" else side.noise.sum(axis=1) - side.noise_along
    if not repeated.all():
        noise = np.where(repeated, noise, (noise * side.samples)[repeated].mean())
    return noise * (1 - side.portions)


def _ratio(sums: np.ndarray) -> np.ndarray:
    """Zero where a side gives everyone the same answer: it then tells nobody apart."""
    product, ours, theirs, noise = sums
    varies = (ours > _TINY) & (theirs > _TINY)
    steady = np.maximum(theirs - noise, _STEADY * theirs)
    return np.where(varies, product / np.sqrt(np.where(varies, ours * steady, 1)), 0.0)


def _pairs(evidence: Evidence) -> dict[str, Pair]:
    kinds = list(evidence.given) or ["reasons" if evidence.reasons else "ratings"]
    pairs = {kind: guards.pair_of(evidence, kind) for kind in kinds}
    if not all(pair.matched for pair in pairs.values()):
        raise NotAssessedError("its answers are not matched to the study's respondents")
    varied = {kind: x for kind, x in pairs.items() if np.abs(x.people.centred()).max() > _TINY}
    if not varied:
        raise NotAssessedError("people's own answers do not differ")
    return varied


def _weakest(trial: Trial, _: Pair) -> Weakest:
    """A kind of answer that nobody could foretell in this study does not spoil the other."""
    parts = {kind: correlation(pair, kind) for kind, pair in _pairs(trial.evidence).items()}
    ceilings, least = trial.evidence.setting.ceilings, trial.tolerances.people
    counted = [
        kind
        for kind, part in parts.items()
        if part.estimate > least or not ceilings.get(kind, math.nan) < least
    ]
    return Weakest(parts, counted or list(parts))


def _guards(found: Measured[Weakest]) -> Iterator[Guard]:
    trial = found.trial
    for kind in found.measure.counted:
        pair = trial.evidence.given[kind].comparable()
        yield from guards.left_out(trial, pair)
        yield from guards.shortfalls(pair, trial.settings, "reasons" * (kind == "reasons"))
        if kind == "reasons":
            yield from guards.coding(trial, trial.evidence.coder.bars_pass(pair))


def _excuse(found: Measured[Weakest]) -> str:
    parts, counted = found.measure.parts, found.measure.counted
    highs = {kind: parts[kind].interval(comparisons=len(counted)).high for kind in counted}
    if highs.get("ratings", 1) < found.tolerance:
        return ""
    return found.trial.evidence.coder.explains_correlation(highs["reasons"], found.tolerance)


def _words(found: Measured[Weakest]) -> str:
    parts, ceilings = found.measure.parts, found.trial.evidence.setting.ceilings
    said = []
    for kind, part in parts.items():
        ceiling = ceilings.get(kind, math.nan)
        notes = [f"knowing each person's steady tastes would give {ceiling:.2f}"] * (ceiling >= 0)
        notes += ["so they do not count"] * (kind not in found.measure.counted)
        note = f" ({', '.join(notes)})" if notes else ""
        said.append(
            f"its {kind} correlate {part.interval().estimate:z.2f} with each person's own{note}"
        )
    said.append(f"the minimum is {found.tolerance:g}")
    if found.verdict() == UNDECIDED and not all(part.noise_known for part in parts.values()):
        said.append("with one sample its own noise cannot be taken out, so ask for two or more")
    return "; ".join(said)


USE = Use(
    name="people",
    question="Does it know who says what?",
    claims=Claims(
        "It has some grasp of who says what",
        "It does not know who says what",
        "it knows who says what",
    ),
    tolerance=lambda limits: limits.people,
    pair=lambda evidence: min(_pairs(evidence).values(), key=lambda pair: pair.effective),
    statistic=_weakest,
    guards=_guards,
    words=_words,
    excuse=_excuse,
    at_least=True,
)
