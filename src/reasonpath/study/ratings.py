"""Ratings written as numbers, as labels or as both."""

import math

import pandas as pd

from reasonpath.readers.table import fold
from reasonpath.study.column import Column, per_value
from reasonpath.study.numeric import holds_no_number, numbered, split_label
from reasonpath.study.spec import Outcome


def read_ratings(column: Column, outcome: Outcome) -> pd.Series:
    """Ratings on the declared scale, where higher is better; NaN where there is none."""
    column = column.without(column.among(outcome.dont_know))
    low, high = outcome.scale
    numbers = numbered(column)
    column.refuse(
        numbers.notna() & ~numbers.between(low, high),
        f"the rating {{}} is off the scale of {low} to {high}",
        "Correct it, or change `outcome.scale`, or list it under `outcome.dont_know`.",
    )
    if outcome.reversed:
        numbers = low + high - numbers
    by_label = _points_of_labels(column, outcome)
    column.refuse(
        numbers.notna() & by_label.notna() & (numbers != by_label),
        "the number of {} disagrees with `outcome.labels`",
        "Labels run from worst to best. If the file's numbers run the other way, set "
        "`outcome.reversed: true`; if they are arbitrary, list the answers under `recode`.",
    )
    ratings = numbers.fillna(by_label)
    column.refuse(
        ratings.isna() & ~holds_no_number(column),
        "the rating {} is not a number or a known label",
        "Correct it, or list it under `outcome.labels` or `outcome.dont_know`.",
    )
    return ratings


def _points_of_labels(column: Column, outcome: Outcome) -> pd.Series:
    points = {fold(label): point for point, label in outcome.labels.items()}

    def point(value: str) -> float:
        if not points or not value.strip("0123456789 .,+-"):
            return math.nan  # a label that is itself a number says nothing about direction
        return points.get(fold(value), points.get(fold(split_label(value)[1]), math.nan))

    return per_value(column.values, point, float)
