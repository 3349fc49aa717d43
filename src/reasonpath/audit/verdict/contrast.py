"""The gap on what sets the concepts apart: 0 is a match, and 1 is ignoring the concept."""

import math
from typing import NamedTuple

import numpy as np

from reasonpath.audit.verdict.differences import Errors, Noise, differences, errors_of
from reasonpath.audit.verdict.sides import ALPHA, TINY, Pair, once

_BLIND = math.sqrt(0.5)  # it misses half of the squared differences between concepts


class Contrast(NamedTuple):
    gap: float  # NaN where people's concepts do not clearly differ
    blind: bool = False

    @property
    def words(self) -> str:
        if math.isnan(self.gap):
            return ""
        return (
            f"on what sets the concepts apart the gap is {self.gap:.2f}, where 1 is ignoring them"
        )


@once
def contrast(pair: Pair) -> Contrast:
    if len(pair.concepts) < 2:
        return Contrast(math.nan)
    people, differ = _between_concepts(errors_of(pair.people), pair.effective)
    if not differ:
        return Contrast(math.nan)
    missed, clearly = _between_concepts(differences(pair), pair.effective)
    gap = math.sqrt(max(missed, 0) / people)
    return Contrast(gap, clearly and gap > _BLIND)


def _between_concepts(errors: Errors, respondents: float) -> tuple[float, bool]:
    """The squared departures from the concepts' mean, less noise; and whether they are clear."""
    concepts = len(errors.values)
    squared = np.square(errors.values - errors.values.mean(axis=0)).sum()
    whole = errors.variances.sum()
    mean = max(whole - concepts * errors.pooled_variances.sum(), 0)
    spread = errors.noise.spread.sum() * (mean / max(whole, TINY)) ** 2 * concepts / (concepts - 1)
    clear = Noise(np.array(mean), spread).exceeded(squared, np.array(respondents), ALPHA)
    return float(squared - mean), bool(clear)
