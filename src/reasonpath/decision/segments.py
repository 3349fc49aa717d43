"""The concepts and segments that enough people answered, and each simulator's view of them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from reasonpath.audit.verdict.frames import People
from reasonpath.audit.verdict.sides import MIN_CELLS, Group, Pair
from reasonpath.audit.verdict.uses import MIN_GROUP
from reasonpath.columns import role_columns, without_role
from reasonpath.decision.means import Means, means_of
from reasonpath.study.decision import DecisionSpec
from reasonpath.study.design import Design

EVERYONE = "everyone"


@dataclass(frozen=True)
class Market:
    """`means` has a row for each of `concepts`, and a column for everyone and each of `groups`."""

    people: People
    concepts: np.ndarray  # places in `people.concepts`
    groups: list[Group]
    means: Means

    @property
    def names(self) -> list[str]:
        return list(self.people.concepts[self.concepts])

    @property
    def segments(self) -> list[str]:
        return [EVERYONE, *(segment_name(group, self.people.design) for group in self.groups)]

    def as_simulated(self, pair: Pair) -> np.ndarray:
        """The simulator's means in the shape of people's, with NaN where it has too few answers."""
        found = means_of(pair.simulated, self.people.design.scale[1], len(self.people.concepts))
        values = found.values.copy()
        # One or two twins would otherwise decide which segment is worst off.
        values[:, 1:][found.answers[:, 1:] < MIN_CELLS] = np.nan
        padded = np.pad(values[self.concepts], [(0, 0), (0, 1)], constant_values=np.nan)
        places = [1 + pair.groups.index(g) if g in pair.groups else -1 for g in self.groups]
        return padded[:, [0, *places]]


def market_of(people: People) -> Market:
    side, groups = people.side("ratings"), people.subgroups.groups
    means = means_of(side, people.design.scale[1], len(people.concepts))
    concepts = np.flatnonzero(means.answers[:, 0] >= MIN_CELLS)
    answered = (means.answers[concepts, 1:] >= MIN_CELLS).all(axis=0)
    kept = [at for at in np.flatnonzero(answered).tolist() if _size(people, at) >= MIN_GROUP]
    columns = np.array([0, *(1 + at for at in kept)])
    return Market(people, concepts, [groups[at] for at in kept], means.take(concepts, columns))


def segmented(design: Design, spec: DecisionSpec, cells: pd.DataFrame) -> Design:
    """The design with the decision's segments as its subgroups."""
    named = {without_role(column): column for column in role_columns(cells, "D", "K")}
    return design.model_copy(update={"subgroups": [named[name] for name in spec.segments]})


def segment_name(group: Group, design: Design) -> str:
    return f"{design.label(group.column)}: {group.label}"


def _size(people: People, group: int) -> int:
    side = people.everyone
    return len(np.unique(side.unit[people.ratings.usable & side.member[:, group]]))
