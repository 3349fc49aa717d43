"""Whether a simulator's reasons move its own ratings as people's reasons move theirs."""

import math
from typing import Any

import numpy as np

from reasonpath.audit.verdict.frames import (
    People,
    Source,
)
from reasonpath.audit.verdict.sides import Side, critical
from reasonpath.stats.bootstrap import cluster_sums

REASON_SLOPES = {
    "source": "str",
    "reason": "str",
    **dict.fromkeys(["people", "simulator", "difference", "low", "high"], "float"),
    "reading": "str",
}
_MIN_RESPONDENTS = 5  # who depart from the usual coding of a reason, for it to have a slope


def slope_rows(source: Source, people: People) -> list[dict[str, Any]]:
    """Rating points for one step of a reason (objection, none, support), within concept.

    The slopes are associations. The interval treats the two sides as independent samples.
    """
    pair = source.evidence.links
    if pair is None or not len(pair.people) or not len(pair.simulated):
        return []
    ours, theirs = pair.people, pair.simulated
    (own, own_variance), (other, other_variance) = _slopes(ours), _slopes(theirs)
    deviate = critical(min(ours.effective, theirs.effective))
    reaches = deviate * np.sqrt(own_variance + other_variance)
    return [_row(*each) for each in zip(people.core, own, other, reaches, strict=True)]


def _slopes(side: Side) -> tuple[np.ndarray, np.ndarray]:
    """Weighted least squares and its variances, clustered by respondent. NaN where unknowable."""
    centred = side.centred()
    rating, signs = centred[:, 0], np.subtract(*np.hsplit(centred[:, 1:], 2))
    weighted = signs * (side.weight / side.weight.mean())[:, None]
    gram = weighted.T @ signs
    inverse = np.linalg.pinv(gram, rcond=1e-10, hermitian=True) * (gram.trace() > 1e-9)
    slopes = inverse @ weighted.T @ rating
    influence = cluster_sums(weighted * (rating - signs @ slopes)[:, None], side.unit) @ inverse
    clusters = len(influence)
    variances = np.square(influence).sum(axis=0) * clusters / max(clusters - 1, 1)
    unusual = (cluster_sums(np.abs(signs) >= 0.5, side.unit) > 0).sum(axis=0)
    known = (unusual >= _MIN_RESPONDENTS) & (np.diag(inverse @ gram) > 0.999)
    return np.where(known, slopes, np.nan), variances


def _row(reason: str, ours: float, theirs: float, reach: float) -> dict[str, Any]:
    difference = theirs - ours
    if math.isnan(difference):
        reading = "too little variation"
    elif abs(difference) <= reach:
        reading = "no clear difference"
    elif theirs * math.copysign(1, ours) < -reach:
        reading = "opposite"
    else:
        reading = "stronger" if difference * math.copysign(1, ours) > 0 else "weaker"
    figures = {"people": ours, "simulator": theirs, "difference": difference}
    interval = {"low": difference - reach, "high": difference + reach}
    return {"reason": reason, **figures, **interval, "reading": reading}
