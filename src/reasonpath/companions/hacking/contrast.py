"""The logistic regression of a binary label on a two-group indicator, in closed form.

The model is saturated, so its coefficient is the log odds ratio of the two shares, and its
sandwich variance is a sum of squared residuals. Many labels are tested at once, one a column.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

_EDGE = 1e-9


@dataclass(frozen=True)
class Contrast:
    """One value per label. NaN where a group has no labelled row."""

    share_in: np.ndarray
    share_out: np.ndarray
    effect: np.ndarray  # log odds ratio, in over out
    error: np.ndarray

    @property
    def difference(self) -> np.ndarray:
        return self.share_in - self.share_out

    @property
    def z(self) -> np.ndarray:
        return self.effect / self.error

    @property
    def p(self) -> np.ndarray:
        return 2 * special.ndtr(-np.abs(self.z))

    def finding(self, alpha: float) -> np.ndarray:
        """+1 or -1 for a significant difference, 0 for none, NaN where there is no test."""
        return np.sign(self.effect) * (self.p < alpha) + 0.0

    def columns(self, alpha: float) -> dict[str, np.ndarray]:
        margin = special.ndtri(1 - alpha / 2) * self.error
        return {
            "share_in": self.share_in,
            "share_out": self.share_out,
            "effect": self.effect,
            "low": self.effect - margin,
            "high": self.effect + margin,
            "z": self.z,
            "p": self.p,
            "finding": self.finding(alpha),
        }


def contrast(labels: np.ndarray, group: np.ndarray, clusters: np.ndarray | None = None) -> Contrast:
    """Test each column of `labels` (0, 1 or NaN) between the rows where `group` is 1 and 0.

    `clusters` are integer codes from 0. Rows whose group is NaN take no part.
    """
    present = ~np.isnan(labels)
    return contrast_of_totals(
        np.where(present, labels, 0.0), present.astype(float), group, clusters
    )


def contrast_of_totals(
    totals: np.ndarray, counts: np.ndarray, group: np.ndarray, clusters: np.ndarray | None
) -> Contrast:
    """The same test where a row holds the total of `counts` labels; `counts` may be one column."""
    sides = np.array([group == 1, group == 0], dtype=float)
    sizes = sides @ counts
    with np.errstate(divide="ignore", invalid="ignore"):
        shares = (sides @ totals) / sizes
        slopes = np.array([[1.0], [-1.0]]) / (sizes * shares * (1 - shares))
        slopes = np.nan_to_num(slopes, posinf=0.0, neginf=0.0)
        influence = (sides.T @ slopes) * totals - (
            sides.T @ np.nan_to_num(slopes * shares)
        ) * counts
        variance, units = _sandwich(influence, counts, sides, clusters)
        effect = special.logit(shares[0]) - special.logit(shares[1])
        edge = ((shares < _EDGE) | (shares > 1 - _EDGE)).any(axis=0) | ~(variance > _EDGE)
        edge_effect, edge_variance = _half_corrected(shares, units)
    untested = np.where((sizes > 0).all(axis=0), 0.0, np.nan)
    return Contrast(
        share_in=shares[0],
        share_out=shares[1],
        effect=np.where(edge, edge_effect, effect) + untested,
        error=np.sqrt(np.where(edge, edge_variance, variance)) + untested,
    )


def summing(codes: np.ndarray) -> sparse.csr_array:
    """The matrix that adds up the rows with the same integer code."""
    return sparse.csr_array((np.ones(len(codes)), (codes, np.arange(len(codes)))))


def _sandwich(
    influence: np.ndarray, counts: np.ndarray, sides: np.ndarray, clusters: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """The variance, and the number of independent units in each group."""
    if clusters is None:
        return np.einsum("ij,ij->j", influence, influence), sides @ counts
    member = summing(clusters)
    by_cluster = member @ influence
    seen = np.array([member @ (side[:, None] * counts) > 0 for side in sides])
    size, rows = seen.any(axis=0).sum(axis=0), (sides @ counts).sum(axis=0)
    small_sample = size / (size - 1) * (rows - 1) / (rows - 2)
    variance = np.einsum("ij,ij->j", by_cluster, by_cluster) * small_sample
    return np.where(np.isfinite(variance), variance, np.nan), seen.sum(axis=1)


def _half_corrected(shares: np.ndarray, units: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where a share is 0 or 1 the regression has no estimate: add a half to each of four cells."""
    shares = np.clip(shares, 0, 1)
    yes, no = shares * units + 0.5, (1 - shares) * units + 0.5
    odds = np.log(yes / no)
    effect = np.where(np.abs(shares[0] - shares[1]) < _EDGE, 0.0, odds[0] - odds[1])
    return effect, (1 / yes + 1 / no).sum(axis=0)
