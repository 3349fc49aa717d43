"""Writing files so that a crash leaves the old one, and a spreadsheet runs nothing."""

import json
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

OUTPUT_FORMAT = 1
_FORMULA = r"^(\s*[=+\-@]|[\t\r])"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once it is written whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(jsonable(value), indent=2, ensure_ascii=False) + "\n")


def write_csv(path: Path, table: pd.DataFrame) -> None:
    with replacing(path) as scratch:
        inert(table).to_csv(scratch, index=False)


def inert(table: pd.DataFrame) -> pd.DataFrame:
    """Put an apostrophe before any text that a spreadsheet would run as a formula."""
    safe = table.copy()
    for column in safe.columns:
        if not pd.api.types.is_numeric_dtype(safe[column]):
            safe[column] = _guarded(safe[column])
    safe.columns = pd.Index(safe.columns.astype(str)).str.replace(_FORMULA, r"'\1", regex=True)
    return safe


def _guarded(values: pd.Series) -> pd.Series:
    if not isinstance(values.dtype, pd.StringDtype):
        return values.replace(_FORMULA, r"'\1", regex=True)
    places, distinct = values.factorize(use_na_sentinel=False)  # most columns repeat a few words
    guarded = pd.Series(distinct).replace(_FORMULA, r"'\1", regex=True)
    return guarded.take(places).set_axis(values.index)


def without_guards(table: pd.DataFrame) -> pd.DataFrame:
    """Undo `inert`."""
    return table.replace(_FORMULA.replace("^", "^'"), r"\1", regex=True)


def jsonable(value: Any) -> Any:
    """Plain JSON values, with null for what is missing or not finite."""
    if isinstance(value, dict):
        return {str(key): jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [jsonable(item) for item in value]
    if isinstance(value, Path):
        return str(value)
    if isinstance(value, np.generic):
        value = value.item()
    if value is pd.NA or (isinstance(value, float) and not math.isfinite(value)):
        return None
    return value
