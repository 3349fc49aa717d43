"""Weighted means that remember what each respondent adds, so that they can be combined."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

LEVEL = 0.9
TAIL = (1 - LEVEL) / 2
TINY = 1e-12
_EDGEWORTH = (2 * ndtri(TAIL) ** 2 + 1) / 6  # how far a unit of skew moves Student's limits


class Interval(NamedTuple):
    estimate: np.ndarray
    low: np.ndarray
    high: np.ndarray


@dataclass(frozen=True)
class Mean:
    """One mean for each column, or a difference of means. Rows are independent units."""

    value: np.ndarray
    units: np.ndarray  # ascending
    parts: np.ndarray  # units x columns: what each adds to the error
    pulls: np.ndarray  # the same for the jackknife: how far the mean falls without the unit
    count: np.ndarray
    effective: np.ndarray  # Kish's count of equally weighted units that would be as informative
    freedom: np.ndarray

    @property
    def variance(self) -> np.ndarray:
        return np.where(self.effective > 1 + TINY, column_dots(self.pulls, self.pulls), np.nan)

    def over(self, units: np.ndarray) -> "Mean":
        """The same mean, with rows of zeros for the other `units`."""
        if len(units) == len(self.units):
            return self
        parts, pulls = np.zeros((2, len(units), self.parts.shape[1]))
        rows = np.searchsorted(units, self.units)
        parts[rows], pulls[rows] = self.parts, self.pulls
        return replace(self, units=units, parts=parts, pulls=pulls)

    def columns(self, chosen: slice) -> "Mean":
        sliced = {name: x[..., chosen] for name, x in vars(self).items() if name != "units"}
        return Mean(units=self.units, **sliced)

    def __sub__(self, other: "Mean") -> "Mean":
        left, right = aligned(self, other)
        return Mean(
            left.value - right.value,
            left.units,
            left.parts - right.parts,
            left.pulls - right.pulls,
            np.minimum(left.count, right.count),
            np.minimum(left.effective, right.effective),
            np.minimum(left.freedom, right.freedom),
        )

    def interval(self) -> Interval:
        """Student's. Unequal weights let a few units skew the error, and that side is widened."""
        estimate, low, high = student(self.value, self.variance, self.freedom)
        lean = ratio(column_dots(self.pulls**2, self.pulls), self.variance) * _EDGEWORTH
        lean *= self.effective < self.count - 1e-6
        return Interval(estimate, low + np.minimum(lean, 0), high + np.maximum(lean, 0))

    def share_interval(self) -> Interval:
        return wilson(self.value, self.variance, self.freedom, self.effective)


def weighted_mean(
    values: np.ndarray, weights: np.ndarray | None = None, units: np.ndarray | None = None
) -> Mean:
    """`values` has a row for each unit, NaN where missing. `weights` is one column, or as wide."""
    present = ~np.isnan(values)
    weights = present * (1.0 if weights is None else np.atleast_2d(weights.T).T)
    total, count = weights.sum(axis=0), np.count_nonzero(weights, axis=0)
    portions = weights / np.where(total > 0, total, 1)
    values = np.where(present, values, 0.0)
    mean = column_dots(portions, values)
    parts = portions * (values - mean)
    pulls = parts / np.maximum(1 - portions, TINY) * np.sqrt(1 - 1 / np.maximum(count, 1))
    squares = portions**2
    effective = ratio(np.ones(len(mean)), squares.sum(axis=0))
    freedom = ratio(squares.sum(axis=0) ** 2, column_dots(squares, squares)) - 1
    units = np.arange(len(values)) if units is None else units
    return Mean(np.where(total > 0, mean, np.nan), units, parts, pulls, count, effective, freedom)


def aligned(left: Mean, right: Mean) -> tuple[Mean, Mean]:
    if np.array_equal(left.units, right.units):
        return left, right
    units = np.union1d(left.units, right.units)
    return left.over(units), right.over(units)


def student(estimate: np.ndarray, variance: np.ndarray, freedom: np.ndarray | float) -> Interval:
    reach = deviate(freedom) * np.sqrt(variance)
    return Interval(estimate, estimate - reach, estimate + reach)


def wilson(
    share: np.ndarray, variance: np.ndarray, freedom: np.ndarray, effective: np.ndarray
) -> Interval:
    """For the count of people that gives this variance, or `effective` where all agree."""
    share = np.clip(share, 0, 1)
    spread = share * (1 - share)
    count = np.where((variance > TINY) & (spread > TINY), ratio(spread, variance), effective)
    pad = ratio(deviate(freedom) ** 2, count) + 0 * variance  # NaN where there is no variance
    middle, reach = share + pad / 2, np.sqrt(pad * spread + pad**2 / 4)
    low, high = (middle - reach) / (1 + pad), (middle + reach) / (1 + pad)
    return Interval(share, np.clip(low, 0, share), np.clip(high, share, 1))


def deviate(freedom: np.ndarray | float) -> np.ndarray:
    return stdtrit(np.maximum(freedom, 1), 1 - TAIL)


def column_dots(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", left, right)


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """Zero where there is nothing to divide by."""
    shape = np.broadcast_shapes(np.shape(top), np.shape(bottom))
    return np.divide(top, bottom, out=np.zeros(shape), where=bottom > TINY**2)
