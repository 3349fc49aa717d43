"""Each concept's mean rating, with errors that are clustered by respondent."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from reasonpath.audit.verdict.sides import MIN_CELLS, Side


@dataclass(frozen=True)
class Means:
    concepts: np.ndarray
    values: np.ndarray  # less a constant
    errors: sparse.csc_array  # respondents x concepts
    respondents: float

    @cached_property
    def covariance(self) -> np.ndarray:
        return (self.errors.T @ self.errors).toarray()

    def of(self, concepts: np.ndarray) -> "Means":
        if np.array_equal(concepts, self.concepts):
            return self
        kept = np.searchsorted(self.concepts, concepts)
        return Means(concepts, self.values[kept], self.errors[:, kept], self.respondents)


def means_of(side: Side, units: int) -> Means:
    """Of the concepts with enough answers. A mean is the top less the cumulative shares."""
    entries = (-side.residuals().sum(axis=1), (side.unit, side.place))
    errors = sparse.csc_array(entries, shape=(units, len(side.concepts)))
    every = Means(side.concepts, -side.means().sum(axis=1), errors, side.effective)
    return every.of(side.concepts[np.bincount(side.place) >= MIN_CELLS])
