"""A long or wide table and its joins, seen as one row for each respondent and concept."""

import copy
from typing import Self

import numpy as np
import pandas as pd

from reasonpath.columns import CELL
from reasonpath.errors import InputError
from reasonpath.readers.table import Table
from reasonpath.study.boxes import option_columns, ticked_options
from reasonpath.study.column import Column
from reasonpath.study.consistency import declared_columns
from reasonpath.study.identity import (
    ConceptNames,
    find_concepts,
    refuse_look_alikes,
    respondent_ids,
)
from reasonpath.study.sources import load_source
from reasonpath.study.spec import StudySpec

MAX_CELLS = 5_000_000


class Responses:
    """`cells` holds the respondent and concept of each row; a concept is "" where unknown."""

    def __init__(self, spec: StudySpec) -> None:
        self.spec = spec
        self.table = load_source(spec.responses, expected_columns(spec))
        keys = [name for name in (spec.respondent, spec.concept_column) if name]
        self._joined = [load_source(source, keys) for source in spec.join]
        self._wide = spec.blocks
        self._blocks = len(self._wide.keys) or 1
        self._multi = {*spec.multi_select}
        self._multi |= {one.column[0] for one in spec.asked.values() if one.kind == "multi"}
        self._check_size()
        self._positions = np.arange(self._blocks * len(self.table.frame))
        self.cells = self._read_cells()

    @property
    def notes(self) -> list[str]:
        return [note for table in (self.table, *self._joined) for note in table.notes]

    @property
    def turned(self) -> list[str]:
        """The columns whose ratings were turned round on the evidence of their labels."""
        return [header for table in (self.table, *self._joined) for header in table.turned]

    @property
    def slots(self) -> np.ndarray:
        """Each cell's block of a wide table."""
        return np.array(self._wide.keys or [""])[self._positions // len(self.table.frame)]

    def select(self, positions: np.ndarray | pd.Series) -> Self:
        """The cells at these positions, or those marked true."""
        chosen = np.arange(len(self.cells))[np.asarray(positions)]
        subset = copy.copy(self)
        subset._positions = self._positions[chosen]
        subset.cells = self.cells.iloc[chosen].reset_index(drop=True)
        return subset

    def column(self, name: str) -> Column:
        """One answer for each cell, after `recode` and `missing`."""
        spec = self.spec
        is_key = name in (spec.respondent, spec.concept_column)
        return self._raw(name).cleaned(spec.recode.get(name, {}), [] if is_key else spec.missing)

    def by_row(self, marked: pd.Series) -> pd.Series:
        """A mark for each of the table's rows, as one for each cell."""
        return pd.Series(marked.to_numpy()[self._positions % len(self.table.frame)])

    def ids(self) -> Column:
        if self.spec.respondent:
            return self.column(self.spec.respondent)
        anywhere = self._raw(self.table.frame.columns[0])
        return anywhere.holding(pd.Series(anywhere.rows).astype("str"))

    def absent(self, name: str) -> list[str]:
        """What to tell the user if the name stands for no column."""
        if name in self.spec.wide:
            wanted = self._wide.columns(name)
            lacking = [key for key, one in wanted.items() if not self.table.find(one)]
            return [self.table.lacks(wanted[key]) + self._if_new(key) for key in lacking]
        found = any(table.find(name) for table in (self.table, *self._joined))
        if found or self._parts(name):
            return []
        return [" ".join(table.lacks(name) for table in (self.table, *self._joined))]

    def _if_new(self, key: str) -> str:
        wide = self._wide
        found = map(self.table.find, wide.headers)
        own = [wide.columns(name).get(key, "") for name in wide.entries]
        unseen = not wide.slotted and any(found) and not any(map(self.table.find, own))
        return f" If people were not shown {key}, give that concept `new: true`." * unseen

    def _check_size(self) -> None:
        cells = self._blocks * len(self.table.frame)
        if not cells:
            raise InputError(f"{self.table.name} has a header but no answers.")
        if cells > MAX_CELLS:
            raise InputError(
                f"{self.table.name} has {cells:,} cells, over the limit of {MAX_CELLS:,}. "
                "Take a sample of respondents."
            )

    def _read_cells(self) -> pd.DataFrame:
        spec = self.spec
        keys = [name for name in (spec.respondent, spec.concept_column) if name]
        lacking = [
            self.table.lacks(k) for k in keys if k not in spec.wide and not self.table.find(k)
        ]
        if lacking or any(map(self.absent, keys)):
            others = [line for _, name in declared_columns(spec) for line in self.absent(name)]
            raise InputError(*dict.fromkeys(lacking + others))
        if spec.concept_column:
            concepts = find_concepts(spec.concepts, self.column(spec.concept_column), self.slots)
        else:
            concepts = pd.Series(np.repeat(spec.fielded, len(self.table.frame)), dtype="str")
        return pd.DataFrame({"respondent": respondent_ids(self.ids()), "concept": concepts})

    def _raw(self, name: str) -> Column:
        if absent := self.absent(name):
            raise InputError(*absent)
        if name in self.spec.wide:
            stacked = Column.read(self.table, *self._wide.columns(name).values())
            return stacked.take(self._positions)
        rows = self._positions % len(self.table.frame)
        if self.table.find(name):
            return Column.read(self.table, name).take(rows)
        if parts := self._parts(name):
            return self._gathered(name, parts).take(rows)
        holders = [table for table in self._joined if table.find(name)]
        if len(holders) > 1:
            raise InputError(
                f"Both {holders[0].name} and {holders[1].name} have a column '{name}'. Rename one."
            )
        return self._from_joined(holders[0], name)

    def _parts(self, name: str) -> dict[str, str]:
        """The columns of a multi-select question that has one for each option, with that option."""
        return option_columns(self.table, name) if name in self._multi else {}

    def _gathered(self, name: str, parts: dict[str, str]) -> Column:
        declared = {self.table.find(other) for _, other in declared_columns(self.spec)}
        declared |= set(map(self.table.find, self._wide.headers))
        if taken := sorted(declared & set(parts), key=str):
            raise InputError(
                f"{self.table.name}: column '{taken[0]}' has a role of its own, and also looks "
                f"like an option of the multi-select question '{name}'. Rename it."
            )
        return ticked_options(self.table, parts, self.spec.missing)

    def _from_joined(self, table: Table, name: str) -> Column:
        keys = self._join_keys(table)
        column = Column.read(table, name)
        wanted = pd.MultiIndex.from_frame(self.cells[list(keys)])
        index = pd.MultiIndex.from_frame(keys)
        conflicting = index.duplicated() & ~keys.assign(value=column.values).duplicated()
        column.refuse(
            conflicting & index.isin(wanted),
            f"{{}} differs from an earlier row with the same {' and '.join(keys)}",
            "Keep one of the rows.",
        )
        first = np.flatnonzero(~index.duplicated())
        found = index[first].get_indexer(wanted)
        if not (found >= 0).any():
            raise InputError(f"No row of {table.name} matches a row of {self.table.name}.")
        return column.take(np.where(found >= 0, first[found], -1))

    def _join_keys(self, table: Table) -> pd.DataFrame:
        spec, keys = self.spec, {}
        if spec.respondent and table.find(spec.respondent):
            ids = Column.read(table, spec.respondent)
            refuse_look_alikes(ids, self.cells["respondent"].unique().tolist())
            keys["respondent"] = respondent_ids(ids)
        if table.find(concept := spec.concept or CELL[1]):
            names = Column.read(table, concept).recoded(spec.recode.get(concept, {}))
            keys["concept"] = ConceptNames(spec.concepts).find(names)
        if not keys:
            raise InputError(f"{table.lacks(str(spec.respondent))} A joined table needs it.")
        return pd.DataFrame(keys)


def expected_columns(spec: StudySpec) -> list[str]:
    names = [name for _, name in declared_columns(spec) if name not in spec.wide]
    return names + spec.blocks.headers
