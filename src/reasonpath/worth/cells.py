"""One rated question's answers as arrays, with a row for each respondent and concept."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from reasonpath.audit.verdict.frames import People, simulated_ratings, simulated_reasons
from reasonpath.audit.verdict.pairing import Answers
from reasonpath.stats.bootstrap import cluster_sums
from reasonpath.stats.means import Mean, weighted_mean
from reasonpath.study.design import Design

MEASURES = ["mean", "top2"]
RATINGS, REASONS = slice(0, len(MEASURES)), slice(len(MEASURES), None)


@dataclass(frozen=True)
class Cells:
    """In the order of `unit`. What a cell does not answer is NaN."""

    unit: np.ndarray
    concept: np.ndarray
    weight: np.ndarray
    values: np.ndarray  # the measures, then each support, then each objection
    shares: np.ndarray  # of each point of the scale

    def take(self, rows: np.ndarray) -> "Cells":
        columns = (self.unit, self.concept, self.weight, self.values, self.shares)
        return Cells(*(column[rows] for column in columns))

    @cached_property
    def rows(self) -> dict[int, np.ndarray]:
        """Of each concept that has any."""
        order = np.argsort(self.concept, kind="stable")
        concepts, starts = np.unique(self.concept[order], return_index=True)
        return dict(zip(concepts.tolist(), np.split(order, starts)[1:], strict=True))

    @cached_property
    def means(self) -> dict[int, Mean]:
        return {concept: self.mean(concept) for concept in self.rows}

    def mean(self, concept: int) -> Mean:
        rows = self.rows.get(concept, np.zeros(0, dtype=int))
        return weighted_mean(self.values[rows], self.weight[rows], self.unit[rows])

    def profiles(self, concepts: int) -> np.ndarray:
        """Each concept's share of each point, then of each signed reason."""
        values = np.hstack([self.shares, self.values[:, REASONS]])
        profiles = np.full((concepts, values.shape[1]), np.nan)
        profiles[np.unique(self.concept)] = _averages(values, self.concept, self.weight)
        return profiles


@dataclass(frozen=True)
class Simulator:
    name: str
    cells: Cells
    twin: np.ndarray  # whether each cell's person answered it too
    matched: bool
    same_frame: bool
    extra_weighted: bool
    samples: float  # answers to a cell

    @property
    def gives_ratings(self) -> bool:
        return not np.isnan(self.cells.values[:, 0]).all()


def people_cells(people: People) -> Cells:
    side = people.everyone
    values, shares = _values(people.ratings, people.reasons, people.design)
    return Cells(side.unit, side.concept, side.weight, values, shares)


def read_simulators(people: People, answers: pd.DataFrame) -> Iterator[Simulator]:
    for name, table in answers.groupby("source", sort=False) if len(answers) else ():
        known = table["concept"].astype(str).isin(people.concepts)
        simulator = _simulator(str(name), table[known & (table["weight"] > 0)], people)
        if not np.isnan(simulator.cells.values).all():
            yield simulator


def as_predictor(cells: Cells, design: Design) -> Cells:
    """A twin's rating says more about its person's top two boxes than its own yes or no does."""
    values = cells.values.copy()
    values[:, 1] = (values[:, 0] - design.scale[0]) / (design.scale[1] - design.scale[0])
    return replace(cells, values=values)


def signed_reasons(core: list[str]) -> list[tuple[str, int]]:
    return [(reason, sign) for sign in (1, -1) for reason in core]


def _simulator(name: str, table: pd.DataFrame, people: People) -> Simulator:
    matched, ours = bool(table["matched"].all()), people.everyone
    unit = _units(table["respondent"], people, matched)
    concept = people.concepts.get_indexer(table["concept"].astype(str))
    key = unit * len(people.concepts) + concept
    keys, first = np.unique(key, return_index=True)
    given = simulated_ratings(table, people.design), simulated_reasons(table, people.core)
    values, shares = (
        x[first] if len(keys) == len(key) else _averages(x, key, np.ones(len(key)))
        for x in _values(*given, people.design)
    )
    unit, own = unit[first], table["weight"].to_numpy(dtype=float)[first]
    stranger = unit >= ours.respondents
    weight = _weights(unit, own, stranger, people)
    return Simulator(
        name,
        Cells(unit, concept[first], weight, values, shares),
        twin=np.isin(keys, ours.unit * len(people.concepts) + ours.concept),
        matched=matched,
        same_frame=bool(table["same_frame"].any()),
        extra_weighted=len(np.unique(own[stranger])) != 1,
        samples=len(table) / max(len(keys), 1),
    )


def _units(respondents: pd.Series, people: People, matched: bool) -> np.ndarray:
    """People keep their numbers, and everyone else follows them."""
    codes, names = pd.factorize(respondents, sort=True)
    ours = pd.Index(people.cells["respondent"].unique())
    known = ours.get_indexer(names) if matched else np.full(len(names), -1)
    return np.where(known >= 0, known, len(ours) + np.arange(len(names)))[codes]


def _weights(unit: np.ndarray, own: np.ndarray, stranger: np.ndarray, people: People) -> np.ndarray:
    """A respondent's twin carries that person's weight. Each kind of weight averages 1."""
    ours = people.everyone
    person = np.bincount(ours.unit, ours.weight) / np.bincount(ours.unit)
    weight = own / own[stranger].mean() if stranger.any() else own.copy()
    weight[~stranger] = person[unit[~stranger]] / person.mean()
    return weight


def _values(ratings: Answers, reasons: Answers, design: Design) -> tuple[np.ndarray, np.ndarray]:
    points = np.array(design.points)
    shares = np.diff(ratings.values, axis=1, prepend=0, append=1)
    shares[~ratings.usable] = np.nan
    mentions = np.where(reasons.usable[:, None], reasons.values, np.nan)
    return np.column_stack([shares @ points, shares @ (points >= design.top_two), mentions]), shares


def _averages(values: np.ndarray, groups: np.ndarray, weight: np.ndarray) -> np.ndarray:
    weights = ~np.isnan(values) * weight[:, None]
    totals = cluster_sums(weights, groups)
    sums = cluster_sums(np.nan_to_num(values) * weights, groups)
    return sums / np.where(totals > 0, totals, np.nan)
