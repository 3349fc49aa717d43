"""How reasons go with ratings within a concept, on either side."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reasonpath.audit.verdict.distance import Estimate
from reasonpath.audit.verdict.sides import TINY, Side, sums_by


def linked(rows: Side, ratings: np.ndarray, reasons: np.ndarray) -> Side:
    """The same rows, with values of the rating (less a constant) and then the mentions."""
    values = np.column_stack([-ratings.sum(axis=1), reasons])
    return Side(rows.unit, rows.concept, rows.weight, values, rows.member, rows.samples)


@dataclass(frozen=True)
class Link:
    """A `linked` side, centred within concept."""

    side: Side
    units: int

    @cached_property
    def _centred(self) -> np.ndarray:
        return self.side.centred()

    @cached_property
    def weight(self) -> np.ndarray:
        return self.side.weight / self.side.weight.sum()

    @cached_property
    def signs(self) -> np.ndarray:
        return np.subtract(*np.hsplit(self._centred[:, 1:], 2))

    @property
    def sides(self) -> np.ndarray:
        """How many supports each answer has, and how many objections."""
        return np.column_stack([x.sum(axis=1) for x in np.hsplit(self._centred[:, 1:], 2)])

    @cached_property
    def unusual(self) -> np.ndarray:
        """For each reason, the respondents who depart from its usual coding."""
        return np.count_nonzero(sums_by(self.side.unit, np.abs(self.signs) >= 0.5), axis=0)

    def covariance(self, inputs: np.ndarray) -> np.ndarray:
        return (inputs.T * self.weight) @ inputs

    def slopes(self, inputs: np.ndarray) -> Estimate:
        """Weighted least squares. What never varies has a slope of 0."""
        strengths, directions = np.linalg.eigh(self.covariance(inputs))
        inverse = directions / np.where(strengths > 1e-10, strengths, np.inf) @ directions.T
        pulls, rating = inputs @ inverse * self.weight[:, None], self._centred[:, 0]
        slopes = rating @ pulls
        leverage = np.einsum("ik,ik->i", pulls, inputs) + self.side.portions
        residuals = (rating - inputs @ slopes) / np.sqrt(np.maximum(1 - leverage, 0.05))
        return Estimate(slopes, sums_by(self.side.unit, pulls * residuals[:, None], self.units))

    @property
    def overall(self) -> float:
        """Rating points for each net reason: supports less objections."""
        return float(self.slopes(self.signs.sum(axis=1, keepdims=True)).values[0])

    def by_concept(self) -> tuple[np.ndarray, np.ndarray]:
        """The same for each concept, and its variance."""
        net, rating, place = self.signs.sum(axis=1), self._centred[:, 0], self.side.place
        pulls = (
            self.weight * net / np.maximum(np.bincount(place, self.weight * net**2), TINY)[place]
        )
        slopes = np.bincount(place, pulls * rating)
        cells, cell = np.unique(place * self.units + self.side.unit, return_inverse=True)
        errors = np.bincount(cell, pulls * (rating - slopes[place] * net))
        return slopes, np.bincount(cells // self.units, errors**2)


def objection_costs(people: Side, span: int) -> np.ndarray:
    """How much lower those who raise each objection rate the concept, as a share of the scale."""
    centred = people.centred()
    objections = np.hsplit(centred[:, 1:], 2)[1]
    spread = np.maximum(people.weight @ objections**2, TINY)
    return -(people.weight * centred[:, 0]) @ objections / spread / span
