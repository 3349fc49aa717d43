"""A file of answers or codes made elsewhere: finding its columns and reading its signs."""

from collections.abc import Sequence
from functools import partial
from typing import get_args

import numpy as np
import pandas as pd

from reasonpath.columns import BLANK, OK, with_role
from reasonpath.errors import InputError, gather
from reasonpath.models.chat import Status
from reasonpath.readers.table import listed
from reasonpath.study.column import Column
from reasonpath.study.identity import ConceptNames
from reasonpath.study.numeric import holds_no_number, parse_numbers
from reasonpath.study.sources import load_source
from reasonpath.study.spec import CodedFile, StudySpec
from reasonpath.yamlio import did_you_mean

_STATUSES = [*get_args(Status), BLANK, "missing"]
_EDSL_GROUPS = {
    "concept": "scenario",
    "sample": "iteration",
    "rating": "answer",
    "text": "answer",
}
_PATTERN, _REASON = "reasons", "{reason}"


class Supplied:
    def __init__(self, spec: StudySpec, file: CodedFile, reason_names: Sequence[str]) -> None:
        self._spec, self._file, self._reasons = spec, file, list(reason_names)
        self._usual: dict[str, list[str | None]] = {
            "respondent": [spec.respondent, "respondent", "id", "respondent_id", "agent_name"],
            "concept": [spec.concept, "concept"],
            "sample": ["sample", "iteration"],
            "rating": [spec.outcome.column, "rating"],
            "text": [*spec.rationale, "text", "rationale"],
            "status": ["status"],
        }
        usual = [name for names in self._usual.values() for name in names if name]
        self.table = load_source(file, [*file.columns.values(), *usual, *reason_names])
        if self.table.frame.empty:
            raise InputError(f"{self.table.name} has a header but no rows.")
        self._positions = np.arange(len(self.table.frame))
        self._check_columns()

    def __len__(self) -> int:
        return len(self._positions)

    def keep(self, rows: pd.Series) -> None:
        self._positions = self._positions[np.asarray(rows)]

    def header(self, key: str) -> str | None:
        """The column declared for a key; else one with a usual name, in EDSL's form too."""
        if key in self._file.columns:
            return self.table.require(self._file.columns[key])
        groups = [_EDSL_GROUPS.get(key, "agent")]
        groups += ["answer"] if key in self._reasons else []
        for name in filter(None, self._usual.get(key, [key])):
            for spelling in (name, *(f"{group}.{name}" for group in groups)):
                if found := self.table.find(spelling):
                    return found
        return None

    def get(self, key: str) -> Column | None:
        header = self.header(key)
        return Column.read(self.table, header).take(self._positions) if header else None

    def require(self, key: str) -> Column:
        column = self.get(key)
        if column is None:
            raise InputError(
                f"{self.table.lacks(next(filter(None, self._usual[key])))} Rename a column, "
                f"or name it in study.yml, as in {{file: ..., columns: {{{key}: ...}}}}."
            )
        return column

    def concepts(self) -> pd.Series:
        spec = self._spec
        if len(spec.concepts) == 1 and not self.header("concept"):
            return pd.Series(next(iter(spec.concepts)), index=range(len(self)), dtype="str")
        column = self.require("concept").recoded(spec.recode.get(spec.concept or "", {}))
        shown = {concept.text: key for key, concept in spec.concepts.items()}
        if column.values.isin(shown).any():  # EDSL's scenarios often hold the text itself
            column = column.recoded(shown)
        return ConceptNames(spec.concepts).require(column)

    def status(self) -> pd.Series:
        """Blank means ok. Other words are errors, unless the column may mean something else."""
        column = self.get("status")
        if column is None:
            return pd.Series(OK, index=range(len(self)), dtype="str")
        words = column.values.str.lower().replace("", OK)
        is_ours = "status" in self._file.columns or (column.values.str.lower() == OK).any()
        failed = words.str.contains("fail|error|refus|time.?out|invalid") | bool(is_ours)
        return words.where(words.isin(_STATUSES), failed.map({True: "error", False: OK}))

    def has_signs(self) -> bool:
        return any(map(self._reason_header, self._reasons))

    def signs(self, usable: pd.Series) -> pd.DataFrame:
        """Z:* for each row. A row that is not usable, or wholly blank, is NaN throughout."""
        if lacking := [name for name in self._reasons if not self._reason_header(name)]:
            hint = did_you_mean(lacking[0], self.table.frame.columns)
            raise InputError(
                f"{self.table.name} has no column for the codebook's {listed(lacking)}. "
                f"Add one for each reason, or name it under `columns`.{hint}"
            )
        columns = {name: self._codes(name).without(~usable) for name in self._reasons}
        numbers = gather(*(partial(_signs, column) for column in columns.values()))
        signs = pd.concat(numbers, axis=1, keys=with_role("Z", self._reasons))
        started = signs.notna().any(axis=1)
        for name, column in columns.items():
            column.refuse(
                started & signs[f"Z:{name}"].isna(),
                "the code is blank while the row's others are not",
                'Write 0, or if blank means 0, say so: {file: ..., recode: {"": 0}}.',
            )
        return signs

    def _codes(self, name: str) -> Column:
        column = Column.read(self.table, str(self._reason_header(name)))
        return column.take(self._positions).recoded(self._file.recode)

    def _reason_header(self, name: str) -> str | None:
        pattern = self._file.columns.get(_PATTERN)
        if pattern and name not in self._file.columns:
            return self.table.find(pattern.replace(_REASON, name))
        return self.table.find(f"Z:{name}") or self.header(name)

    def _check_columns(self) -> None:
        known = [*self._usual, _PATTERN, *self._reasons, *self._spec.subgroups]
        for key in self._file.columns:
            if key not in known:
                hint = did_you_mean(key, known) or f" The keys are {listed(known, 12)}."
                raise InputError(f"`columns` of {self.table.name}: unknown key '{key}'.{hint}")
        if _REASON not in self._file.columns.get(_PATTERN, _REASON):
            raise InputError(f"`columns.{_PATTERN}` of {self.table.name} needs {_REASON} in it.")


def _signs(column: Column) -> pd.Series:
    numbers = parse_numbers(column.holding(column.codes))
    column.refuse(
        ~numbers.isin([-1, 0, 1]) & ~holds_no_number(column),
        "the code {} is not -1, 0 or 1",
        "Correct it, or translate it, as in {file: ..., recode: {positive: 1}}.",
    )
    return numbers + 0.0  # turns -0.0 into 0.0
