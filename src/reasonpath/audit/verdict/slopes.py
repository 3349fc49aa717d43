"""Whether a simulator's reasons move its own ratings as people's reasons move theirs."""

import math
from typing import Any

import numpy as np
import pandas as pd

from reasonpath.audit.verdict.frames import (
    Answers,
    People,
    Source,
    simulated_ratings,
    simulated_reasons,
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
    table = source.answers
    if table is None or not people.core:
        return []
    ours = _joined(people.everyone, people.ratings, people.reasons)
    answers = simulated_ratings(table, people.design), simulated_reasons(table, people.core)
    pair = source.evidence.reasons
    theirs = _joined(_answer_rows(table, people, bool(pair and pair.matched)), *answers)
    if not len(ours) or not len(theirs):
        return []
    (own, own_variance), (other, other_variance) = _slopes(ours), _slopes(theirs)
    deviate = critical(min(ours.effective, theirs.effective))
    reaches = deviate * np.sqrt(own_variance + other_variance)
    return [_row(*each) for each in zip(people.core, own, other, reaches, strict=True)]


def _answer_rows(table: pd.DataFrame, people: People, matched: bool) -> Side:
    """One row an answer: a slope needs each rating beside the reasons given with it."""
    ones = np.ones(len(table))
    weight = table["weight"].to_numpy(dtype=float) if "weight" in table else ones
    if matched:
        rows = people.rows_of(table)
        weight = np.where(rows >= 0, people.everyone.weight[rows], 0)
    unit = pd.factorize(table["respondent"])[0]
    concept = people.concepts.get_indexer(table["concept"].astype(str))
    return Side(unit, concept, weight, ones[:, None], np.zeros((len(table), 0), bool), ones)


def _joined(rows: Side, ratings: Answers, reasons: Answers) -> Side:
    """Rows that have both, with values of the rating (less a constant), then the signed reasons."""
    signs = np.subtract(*np.split(reasons.values, 2, axis=1))
    values = np.column_stack([-ratings.values.sum(axis=1), signs])
    both = Side(rows.unit, rows.concept, rows.weight, values, rows.member, rows.samples)
    return both.take(ratings.usable & reasons.usable & (rows.weight > 0))


def _slopes(side: Side) -> tuple[np.ndarray, np.ndarray]:
    """Weighted least squares and its variances, clustered by respondent. NaN where unknowable."""
    centred = side.centred()
    rating, signs = centred[:, 0], centred[:, 1:]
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
