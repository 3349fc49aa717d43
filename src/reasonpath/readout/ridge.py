"""Ridge regression on any subset of a fold's columns, from one shared Gram matrix."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from reasonpath.readout.encoding import Fold

_DENSE_WIDTH = 500
_DENSE_ROWS = 2048


@dataclass(frozen=True)
class Line:
    intercept: float
    weights: np.ndarray  # one per term of the fold; zero for those left out


class FoldRidge:
    """Survey weights are scaled to a mean of 1, so that `alpha` means what it does without them."""

    def __init__(
        self, fold: Fold, target: np.ndarray, alpha: float, weights: np.ndarray | None = None
    ) -> None:
        train, known = fold.matrix[~fold.test], target[~fold.test]
        weights = np.ones(len(known)) if weights is None else weights[~fold.test]
        weights = weights / weights.mean()
        self.fold, self.alpha = fold, alpha
        self.held_out = fold.matrix[fold.test]
        self.level = float(np.average(known, weights=weights))
        self.means = train.T @ weights / len(known)
        self.gram = _gram(sparse.diags_array(np.sqrt(weights)) @ train) - len(known) * np.outer(
            self.means, self.means
        )
        self.moments = train.T @ (weights * (known - self.level))

    def fit(self, columns: Iterable[str]) -> Line:
        used = self.fold.positions(columns)
        system = self.gram[np.ix_(used, used)] + self.alpha * np.eye(len(used))
        weights = np.zeros(len(self.means))
        weights[used] = linalg.lu_solve(linalg.lu_factor(system), self.moments[used])
        return Line(self.level - float(self.means @ weights), weights)

    def predict(self, line: Line) -> np.ndarray:
        """The held-out rows, not clipped to the scale."""
        return self.held_out @ line.weights + line.intercept


def out_of_fold(
    ridges: Iterable[FoldRidge], readouts: Mapping[str, list[str]], scale: tuple[float, float]
) -> dict[str, np.ndarray]:
    """Each readout's prediction of every row, by the fold that held the row out."""
    predictions: dict[str, np.ndarray] = {}
    for ridge in ridges:
        test = ridge.fold.test
        for name, columns in readouts.items():
            predicted = predictions.setdefault(name, np.full(len(test), np.nan))
            predicted[test] = np.clip(ridge.predict(ridge.fit(columns)), *scale)
    return predictions


def _gram(matrix: sparse.csr_array) -> np.ndarray:
    rows, width = matrix.shape
    if width > _DENSE_WIDTH:
        return (matrix.T @ matrix).toarray()
    gram = np.zeros((width, width))
    for start in range(0, rows, _DENSE_ROWS):
        block = matrix[start : start + _DENSE_ROWS].toarray()
        gram += block.T @ block
    return gram
