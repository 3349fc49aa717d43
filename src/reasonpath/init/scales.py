"""Recognising a rating scale from its answers."""

import re
from dataclasses import dataclass, field

from reasonpath.errors import InputError
from reasonpath.readers.table import fold
from reasonpath.study.column import Column
from reasonpath.study.numeric import holds_no_number, numbered, split_label

_DONT_KNOW = re.compile(r"(i )?(don't|dont|do not) know|dk|can't say|prefer not.*|not applicable")
_DONT_KNOW_CODES = [-99, -98, -9, 97, 98, 99, 999]
_USUAL_TOPS = (5, 7, 9, 10, 11)
# Five-point scales from worst to best, as patterns of their labels.
_WORDED_SCALES = [
    (
        r"definitely (would |will )?(not|wouldn't|won't).*",
        r"probably (would |will )?(not|wouldn't|won't).*",
        r"(might|may) or (might|may) not.*|not sure|unsure|maybe",
        r"probably( yes| would| will)?( buy| purchase| try)?( it)?",
        r"definitely( yes| would| will)?( buy| purchase| try)?( it)?",
    ),
    *(
        (
            rf"(very|extremely|strongly) {bad}|{bad} (a great deal|very much)",
            rf"(somewhat )?{bad}( somewhat)?",
            r"neither .*|neutral",
            rf"(somewhat )?{good}( somewhat)?",
            rf"(very|extremely|strongly) {good}|{good} (a great deal|very much)",
        )
        for bad, good in [
            ("unlikely", "likely"),
            ("dislike", "like"),
            ("disagree", "agree"),
            ("unappealing", "appealing"),
        ]
    ),
]


@dataclass
class Scale:
    low: int
    high: int
    labels: dict[int, str] = field(default_factory=dict)
    reversed: bool = False
    dont_know: list[str] = field(default_factory=list)
    is_numbered: bool = True


def guess_scale(column: Column) -> Scale | None:
    unsure = [one for one in column.values.unique()[:200] if _DONT_KNOW.fullmatch(_words(one))]
    column = column.without(column.values.isin(unsure) | holds_no_number(column))
    if column.blank.all() or column.values.str.len().max() > 60:
        return None
    try:
        numbers = numbered(column)[~column.blank]
    except InputError:
        return None
    answers = column.values[~column.blank]
    if numbers.isna().any():
        labels = _worded_points(answers.unique().tolist())
        return Scale(1, 5, labels, dont_know=unsure, is_numbered=False) if labels else None
    codes = numbers.isin(_DONT_KNOW_CODES)
    points = numbers[~codes]
    if points.nunique() < 2 or points.min() < -5 or points.max() > 11:
        return None
    low = min(int(points.min() // 1), 1)
    high = (
        max(-low, int(points.max()))
        if low < 0
        else min(t for t in _USUAL_TOPS if t >= points.max())
    )
    scale = Scale(low, high, dont_know=unsure + answers[codes].unique().tolist())
    return _with_labels(scale, dict(zip(answers[~codes], points, strict=True)))


def _words(answer: str) -> str:
    return fold(split_label(answer)[1])


def _with_labels(scale: Scale, numbers: dict[str, float]) -> Scale:
    """Labels from answers such as "4 - Probably", turned round where the best has number 1."""
    worded = {
        int(number): split_label(answer)[1]
        for answer, number in numbers.items()
        if re.search(r"[^\W\d]", answer)
    }
    known = {label: point for point, label in _worded_points(list(worded.values())).items()}
    meaning = [known[worded[number]] for number in sorted(worded)] if known else []
    scale.reversed = len(meaning) > 1 and meaning[0] > meaning[-1]
    turn = (lambda n: scale.low + scale.high - n) if scale.reversed else int
    scale.labels = dict(sorted((turn(number), label) for number, label in worded.items()))
    return scale


def _worded_points(answers: list[str]) -> dict[int, str]:
    for patterns in _WORDED_SCALES if 1 < len(answers) <= 15 else []:
        points = {
            answer: next(
                (n for n, one in enumerate(patterns, 1) if re.fullmatch(one, fold(answer))), 0
            )
            for answer in answers
        }
        if all(points.values()) and len(set(points.values())) == len(set(map(fold, answers))):
            return dict(sorted((point, answer) for answer, point in points.items()))
    return {}
