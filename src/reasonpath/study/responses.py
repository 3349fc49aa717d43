"""A long or wide table and its joins, seen as one row for each respondent and concept."""

import copy
import re
from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd

from reasonpath.columns import CELL, MULTI_SELECT_SEPARATOR
from reasonpath.errors import InputError
from reasonpath.readers.table import Table, fold
from reasonpath.study.column import Column
from reasonpath.study.consistency import declared_columns, wide_columns
from reasonpath.study.identity import ConceptNames, refuse_look_alikes, respondent_ids
from reasonpath.study.sources import load_source
from reasonpath.study.spec import StudySpec

MAX_CELLS = 5_000_000
_NOT_TICKED, _TICKED = ["", "0", "no", "false", "not selected"], ["1", "yes", "true", "selected"]


class Responses:
    """`cells` holds the respondent and concept of each row; a concept is "" where unknown."""

    def __init__(self, spec: StudySpec) -> None:
        self.spec = spec
        self.table = load_source(spec.responses, expected_columns(spec))
        keys = [name for name in (spec.respondent, spec.concept) if name]
        self._joined = [load_source(source, keys) for source in spec.join]
        self._blocks = len(spec.concepts) if spec.wide else 1
        self._check_size()
        self._positions = np.arange(self._blocks * len(self.table.frame))
        self.cells = self._read_cells()

    @property
    def notes(self) -> list[str]:
        return [note for table in (self.table, *self._joined) for note in table.notes]

    def select(self, positions: np.ndarray | pd.Series) -> Self:
        """The cells at these positions, or those marked true."""
        chosen = np.arange(len(self.cells))[np.asarray(positions)]
        subset = copy.copy(self)
        subset._positions = self._positions[chosen]
        subset.cells = self.cells.iloc[chosen].reset_index(drop=True)
        return subset

    def column(self, name: str) -> Column:
        """One answer for each cell, after `recode` and `missing`."""
        column = self._raw(name).recoded(self.spec.recode.get(name, {}))
        if name in (self.spec.respondent, self.spec.concept):
            return column
        missing = self.spec.missing
        return column.without(column.values.isin(missing) | column.codes.isin(missing))

    def ids(self) -> Column:
        if self.spec.respondent:
            return self.column(self.spec.respondent)
        anywhere = self._raw(self.table.frame.columns[0])
        return anywhere.holding(pd.Series(anywhere.rows).astype("str"))

    def absent(self, name: str) -> list[str]:
        """What to tell the user if the name stands for no column."""
        if name in self.spec.wide:
            wanted = wide_columns(self.spec, name).values()
            return [self.table.lacks(one) for one in wanted if not self.table.find(one)]
        found = any(table.find(name) for table in (self.table, *self._joined))
        return [] if found or self._parts(name) else [self.table.lacks(name)]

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
        if any(name and not self.table.find(name) for name in (spec.respondent, spec.concept)):
            keys = [name for name in (spec.respondent, spec.concept) if name]
            lacking = [self.table.lacks(name) for name in keys if not self.table.find(name)]
            others = [line for _, name in declared_columns(spec) for line in self.absent(name)]
            raise InputError(*dict.fromkeys(lacking + others))
        if spec.concept:
            concepts = ConceptNames(spec.concepts).find(self.column(spec.concept))
        else:
            concepts = pd.Series(np.repeat(list(spec.concepts), len(self.table.frame)), dtype="str")
        return pd.DataFrame({"respondent": respondent_ids(self.ids()), "concept": concepts})

    def _raw(self, name: str) -> Column:
        if absent := self.absent(name):
            raise InputError(*absent)
        if name in self.spec.wide:
            by_concept = wide_columns(self.spec, name)
            stacked = Column.read(self.table, *(by_concept[key] for key in self.spec.concepts))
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
        if name not in self.spec.multi_select:
            return {}
        pattern = re.compile(rf"{re.escape(fold(name))}(?: - |_|: ?| \[)(.+?)\]?")
        matches = {column: pattern.fullmatch(fold(column)) for column in self.table.frame}
        return {
            column: column[found.start(1) : found.end(1)]
            for column, found in matches.items()
            if found and not found[1].endswith("_text")
        }

    def _gathered(self, name: str, parts: dict[str, str]) -> Column:
        declared = {self.table.find(other) for _, other in declared_columns(self.spec)}
        for other in self.spec.wide:
            declared |= set(map(self.table.find, wide_columns(self.spec, other).values()))
        if taken := sorted(declared & set(parts), key=str):
            raise InputError(
                f"{self.table.name}: column '{taken[0]}' has a role of its own, and also looks "
                f"like an option of the multi-select question '{name}'. Rename it."
            )
        together = pd.Series("", index=range(len(self.table.frame)), dtype="str")
        for part, option in parts.items():
            column = Column.read(self.table, part)
            chosen = column.values.mask(_says(column, _TICKED), option) + MULTI_SELECT_SEPARATOR
            together += chosen.mask(_says(column, _NOT_TICKED + self.spec.missing), "")
        return replace(column, values=together, codes=together)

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


def _says(column: Column, words: list[str]) -> pd.Series:
    return column.values.str.lower().isin([word.lower() for word in words])


def expected_columns(spec: StudySpec) -> list[str]:
    names = [name for _, name in declared_columns(spec) if name not in spec.wide]
    return names + [column for name in spec.wide for column in wide_columns(spec, name).values()]
