"""A rating on a scale of whole numbers."""

from typing import Any

import numpy as np
import pandas as pd

from reasonpath.study.kinds.kind import Form, Kind, Reading, one_of
from reasonpath.study.kinds.number import as_number
from reasonpath.study.questions import Question
from reasonpath.study.ratings import ratings_without_codes, read_ratings


def _read(reading: Reading) -> pd.Series:
    key = "outcome" if reading.question.shorthand else f"questions.{reading.name}"
    return read_ratings(reading.column, reading.question, not reading.strict, key)


def _form(question: Question) -> Form:
    low, high = question.ends
    labels = question.labels or {low: "lowest", high: "highest"}
    scale = "; ".join(f"{point} = {label}" for point, label in sorted(labels.items()))
    return Form(
        f"Rate it from {low} to {high} ({scale}). "
        'Reply with JSON alone: {"rating": <whole number>}',
        {"rating": one_of(list(range(low, high + 1)))},
        _point,
    )


def _point(reply: dict[str, Any]) -> int:
    return int(str(reply.get("rating")).removesuffix(".0"))


def _encode(ratings: pd.Series, question: Question, _: pd.Series) -> pd.DataFrame:
    low, high = question.ends
    above = np.arange(low + 1, high + 1)
    shares = np.clip(above - ratings.to_numpy(dtype=float)[:, None], 0, 1)
    return pd.DataFrame(shares, ratings.index, [f"{point - 1} or lower" for point in above])


KIND = Kind(
    field="number",
    keys=frozenset({"scale", "labels", "reversed", "measures", "anchors", "codebook"}),
    without_codes=ratings_without_codes,
    read=_read,
    form=_form,
    accept=as_number,
    encode=_encode,
)
