"""Each concept's mean rating, for everyone and in each segment."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from reasonpath.audit.verdict.sides import Interval, Side, critical
from reasonpath.decision.rules import TIE


@dataclass(frozen=True)
class Means:
    """Arrays are concepts x columns: everyone, then each segment. An empty one's mean is NaN."""

    values: np.ndarray
    answers: np.ndarray
    effective: np.ndarray  # Kish's count of those answers
    pulls: sparse.csc_array  # respondents x flattened means: each one's part in its error

    def take(self, concepts: np.ndarray, columns: np.ndarray) -> "Means":
        kept = np.ix_(concepts, columns)
        flat = np.ravel_multi_index(kept, self.values.shape).ravel()
        return Means(
            self.values[kept], self.answers[kept], self.effective[kept], self.pulls[:, flat]
        )

    def interval(self, weights: np.ndarray, shift: float = 0.0) -> Interval:
        """For a weighted sum of the means. A respondent's answers count as one cluster."""
        estimate = float((weights * self.values).sum()) + shift
        error = np.linalg.norm(self.pulls @ weights.ravel())
        margin = float(error * critical(self.effective[weights != 0].min(initial=np.inf)))
        return Interval(estimate, estimate - margin, estimate + margin)


def ratings_of(side: Side, top: int) -> np.ndarray:
    return top - side.values.sum(axis=1)


def means_of(side: Side, top: int, concepts: int) -> Means:
    shape = (concepts, 1 + side.member.shape[1])
    row, column = np.nonzero(np.column_stack([np.ones(len(side), dtype=bool), side.member]))
    place, size = np.ravel_multi_index((side.concept[row], column), shape), np.prod(shape)
    weight, rating = side.weight[row], ratings_of(side, top)[row]
    portion = weight / np.bincount(place, weight)[place]
    answers = np.bincount(place, minlength=size)
    values = np.where(answers > 0, np.bincount(place, portion * rating, size), np.nan)
    effective = (answers > 0) / np.maximum(np.bincount(place, portion**2, size), TIE)
    pull = portion * (rating - values[place]) / np.sqrt(np.maximum(1 - portion, TIE))
    pulls = sparse.csc_array((pull, (side.unit[row], place)), (side.unit.max() + 1, size))
    return Means(values.reshape(shape), answers.reshape(shape), effective.reshape(shape), pulls)
