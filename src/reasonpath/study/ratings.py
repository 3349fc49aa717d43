"""Ratings written as numbers, as labels or as both."""

import math

import pandas as pd

from reasonpath.readers.table import fold
from reasonpath.study.column import Column, per_value
from reasonpath.study.numeric import holds_no_number, numbered, split_label
from reasonpath.study.questions import Question


def read_ratings(
    column: Column, question: Question, lenient: bool = False, key: str = "outcome"
) -> pd.Series:
    """Ratings on the declared scale, where higher is better; NaN where there is none.

    If `lenient`, a reply that is off the scale or unreadable is NaN too, and is not refused.
    `key` is where study.yml describes the question, for messages.
    """
    assert question.scale is not None
    low, high = question.scale
    column = column.without(column.among(question.dont_know))
    numbers = numbered(column)
    off_scale = numbers.notna() & ~numbers.between(low, high)
    if lenient:
        column, numbers = column.without(off_scale), numbers.mask(off_scale)
    else:
        column.refuse(
            off_scale,
            f"the rating {{}} is off the scale of {low} to {high}",
            f"Correct it, or change `{key}.scale`, or list it under `{key}.dont_know`.",
        )
    if question.reversed:
        numbers = low + high - numbers
    by_label = _points_of_labels(column, question.labels)
    column.refuse(
        numbers.notna() & by_label.notna() & (numbers != by_label),
        f"the number of {{}} disagrees with `{key}.labels`",
        "Labels run from worst to best. If the file's numbers run the other way, set "
        f"`{key}.reversed: true`; if they are arbitrary, list the answers under `recode`.",
    )
    ratings = numbers.fillna(by_label)
    if not lenient:
        column.refuse(
            ratings.isna() & ~holds_no_number(column),
            "the rating {} is not a number or a known label",
            f"Correct it, or list it under `{key}.labels` or `{key}.dont_know`.",
        )
    return ratings


def _points_of_labels(column: Column, labels: dict[int, str]) -> pd.Series:
    points = {fold(label): point for point, label in labels.items()}

    def point(value: str) -> float:
        if not points or not value.strip("0123456789 .,+-"):
            return math.nan  # a label that is itself a number says nothing about direction
        return points.get(fold(value), points.get(fold(split_label(value)[1]), math.nan))

    return per_value(column.values, point, float)
