"""Descriptors, category context and concept features as numbers or categories."""

import re

import pandas as pd

from reasonpath.columns import MULTI_SELECT_SEPARATOR
from reasonpath.readers.table import fold
from reasonpath.study.column import Column, per_value
from reasonpath.study.numeric import holds_no_number, parse_numbers
from reasonpath.study.spec import StudySpec
from reasonpath.study.texts import mask_contacts, read_text

_MANY_NUMBERS = 10


def read_background(spec: StudySpec, name: str, column: Column) -> pd.Series:
    """Floats if every answer is a number, otherwise strings; missing where blank."""
    if name in spec.multi_select:
        return _choices(column, spec.multi_select[name])
    if name not in spec.categories and (numbers := _as_numbers(name, column)) is not None:
        return numbers
    text = mask_contacts(read_text([column]))
    return per_value(text, _usual_spellings(text).__getitem__).mask(column.blank)


def filled_within(values: pd.Series, respondents: pd.Series) -> pd.Series:
    """Copy an answer that stands on only one of a respondent's rows to their other rows."""
    by_respondent = values.groupby(respondents)
    if values.isna().any() and by_respondent.nunique().max() <= 1:
        return by_respondent.transform("first")
    return values


def read_feature(spec: StudySpec, name: str, concepts: pd.Series) -> pd.Series:
    given = {key: one.features[name] for key, one in spec.concepts.items() if name in one.features}
    if not any(isinstance(one, str) for one in given.values()):
        return concepts.map(given).astype(float)
    words = {key: one if isinstance(one, str) else f"{one:.15g}" for key, one in given.items()}
    return concepts.map(words).astype("str")


def _as_numbers(name: str, column: Column) -> pd.Series | None:
    digits = column.values.str.contains("[0-9]")
    if not digits.any() or column.values.str.fullmatch("0[0-9]+|[+]?[0-9]{10,}").any():
        return None  # words, or codes such as postcodes
    numbers = parse_numbers(column)
    words = numbers.isna() & ~holds_no_number(column)
    if not words.any():
        return numbers
    if numbers.nunique() > _MANY_NUMBERS and words.sum() < numbers.count():
        column.refuse(
            words,
            "{} is not a number, but most of the column is",
            f"Correct it, or list it under `missing` or `recode`, or add '{name}' to `categories`.",
        )
    return None


def _usual_spellings(values: pd.Series) -> dict[str, str]:
    """Answers that differ only in case or spacing take the commonest spelling."""
    counts = values.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    usual = {"true": "true", "false": "false"}  # spreadsheets write TRUE
    return {value: usual.setdefault(fold(value), " ".join(value.split())) for value in counts.index}


def _choices(column: Column, separator: str) -> pd.Series:
    either = "|".join(map(re.escape, {separator, MULTI_SELECT_SEPARATOR}))
    pattern = re.compile(rf"(?:{either})(?![^()]*\))")  # not inside "Chain (e.g. A, B)"
    text = mask_contacts(read_text([column]))
    parts = {value: [one.strip() for one in pattern.split(value)] for value in text.unique()}
    usual = _usual_spellings(text.map(parts).explode())

    def joined(value: str) -> str:
        return MULTI_SELECT_SEPARATOR.join(sorted({usual[one] for one in parts[value] if one}))

    return per_value(text, joined).replace("", None)
