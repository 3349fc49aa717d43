"""What it would take to decide an undecided use, if its estimate holds."""

import math
from typing import Any

import numpy as np

from reasonpath.audit.verdict.distance import Distance
from reasonpath.audit.verdict.finding import UNDECIDED, Finding, Measured

MAX_GROWTH = 100.0
_MAX_SAMPLES = 50


def more_needed(finding: Finding) -> tuple[float, float]:
    """More respondents, and more samples that would do as well. NaN where none in reach would."""
    if not isinstance(finding, Measured) or finding.verdict() != UNDECIDED:
        return math.nan, math.nan
    if finding.excuse or any(guard.fault for guard in finding.guards):
        return math.nan, math.nan
    if finding.verdict(MAX_GROWTH) == UNDECIDED:
        return math.nan, math.nan
    growth = _growth_needed(finding)
    return math.ceil(finding.pair.people.respondents * (growth - 1)), _more_samples(finding, growth)


def _growth_needed(finding: Measured[Any]) -> float:
    low, high = 1.0, MAX_GROWTH
    while high / low > 1.005:
        middle = math.sqrt(low * high)
        low, high = (middle, high) if finding.verdict(middle) == UNDECIDED else (low, middle)
    return high


def _more_samples(finding: Measured[Any], growth: float) -> float:
    """Extra samples a cell shrink only the simulator's own noise."""
    side, measure = finding.pair.simulated, finding.measure
    if not isinstance(measure, Distance) or finding.guards or side.noise is None:
        return math.nan
    removable = float(side.portions**2 @ side.noise.sum(axis=1)) / max(measure.noise, 1e-300)
    left = removable - (1 - 1 / growth)
    if left <= 0:
        return math.nan
    extra = math.ceil(np.mean(side.samples) * (removable / left - 1))
    return extra if 0 < extra <= _MAX_SAMPLES else math.nan
