"""A multi-select question that an export spreads over one column for each option."""

import re
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from reasonpath.columns import MULTI_SELECT_SEPARATOR
from reasonpath.readers.table import Table, fold
from reasonpath.study.column import Column
from reasonpath.study.missing import without_sure_codes

_NOT_TICKED, _TICKED = ["", "0", "no", "false", "not selected"], ["1", "yes", "true", "selected"]


def option_columns(table: Table, name: str) -> dict[str, str]:
    """The question's columns, each with the option that its header names."""
    pattern = re.compile(rf"{re.escape(fold(name))}(?: - |_|: ?| \[)(.+?)\]?")
    matches = {column: pattern.fullmatch(fold(column)) for column in table.frame}
    return {
        column: column[found.start(1) : found.end(1)]
        for column, found in matches.items()
        if found and not found[1].endswith("_text")
    }


def ticked_options(table: Table, parts: dict[str, str], missing: Sequence[str]) -> Column:
    """Those columns as one, which lists the options ticked on each row."""
    together = pd.Series("", index=range(len(table.frame)), dtype="str")
    for part, option in parts.items():
        column = without_sure_codes(Column.read(table, part).cleaned({}, missing))
        chosen = column.values.mask(_says(column, _TICKED), option) + MULTI_SELECT_SEPARATOR
        together += chosen.mask(_says(column, [*_NOT_TICKED, *missing]), "")
    return replace(column, values=together, codes=together)


def _says(column: Column, words: Sequence[str]) -> pd.Series:
    return column.values.str.lower().isin([word.lower() for word in words])
