"""The part of a first study.yml that describes the questions."""

from collections.abc import Iterator
from typing import Any

from reasonpath.init.asked import Asked
from reasonpath.init.layout import Question
from reasonpath.init.lines import guessed, inline
from reasonpath.init.scales import Scale
from reasonpath.init.vocabulary import INTENT, LIKING
from reasonpath.readers.table import fold
from reasonpath.study.lists import split_answers

_SIDED = {"for": "What do you like about it?", "against": "What do you dislike about it?"}


def outcome_lines(outcome: Question | None, reverse: bool) -> Iterator[str]:
    yield "outcome:"
    if outcome is None:
        yield "  column: YOUR_RATING_COLUMN  # edit: no column of ratings was found"
        yield "  scale: [1, 5]  # edit"
        yield "  question: How likely are you to buy it?  # edit"
    else:
        yield from (f"  {line}" for line in _outcome_keys(outcome, reverse))


def rationale_lines(asked: Asked) -> Iterator[str]:
    if names := [one.name for one in asked.rationale]:
        yield guessed("rationale", names[0] if len(names) == 1 else names, "the open answer")
        wording = asked.rationale[0].wording or "Why?"
        yield f"rationale_question: {inline(wording)}  # edit: as it was asked"
    elif not asked.texts:
        yield "# rationale: why  # no open answers were found, so reasons will not be audited"


def question_lines(asked: Asked) -> Iterator[str]:
    entries = {one: keys for one in asked.questions if (keys := _keys(one, asked))}
    if entries:
        yield "questions:  # edit: word each as it was asked; simulators answer all that are listed"
    for question, keys in entries.items():
        yield f"  {inline(question.name)}: {inline(keys)}  # guess"
    if asked.intermediate:
        names = [one.name for one in asked.intermediate]
        yield guessed("intermediate", names, "ratings that may explain the main one")


def _outcome_keys(outcome: Question, reverse: bool) -> Iterator[str]:
    liking = outcome.mentions(LIKING) and not outcome.mentions(INTENT)
    usual = "How much do you like it?" if liking else "How likely are you to buy it?"
    yield guessed("column", outcome.name)
    yield f"question: {inline(outcome.wording or usual)}  # edit: as it was asked"
    yield guessed("kind", "liking" if liking else "intent", "intent or liking")
    if (scale := outcome.scale) is None:
        yield "scale: [1, 5]  # edit"
        yield "# labels: {1: Worst, 5: Best}  # edit: if the answers are words, number each one"
        return
    yield guessed("scale", [scale.low, scale.high])
    yield guessed("reversed", reverse, "true if the file's lowest number is the best")
    for key in ("labels", "dont_know"):
        if value := getattr(scale, key):
            yield guessed(key, value)


def _keys(question: Question, asked: Asked) -> dict[str, Any]:
    wording = {"question": question.wording or question.name}
    if side := asked.sides.get(question):
        return {"kind": "open", "side": side, "question": question.wording or _SIDED[side]}
    if rating := asked.explains.get(question):
        return {"kind": "open", "explains": rating.name, "question": question.wording or "Why?"}
    if question in asked.ratings and question.scale:
        return {"kind": "scale"} | wording | _scale_keys(question.scale)
    if question in asked.numbers:
        return {"kind": "number"} | wording
    if question in asked.choices:
        kind = "multi" if question.kind == "multi-select" else "choice"
        return {"kind": kind} | wording | {"options": _options(question)}
    return {}


def _scale_keys(scale: Scale) -> dict[str, Any]:
    keys = {"reversed": scale.direction < 0, "labels": scale.labels, "dont_know": scale.dont_know}
    return {"scale": [scale.low, scale.high]} | {key: one for key, one in keys.items() if one}


def _options(question: Question) -> list[str]:
    counts = question.answers.values[~question.answers.blank].value_counts().to_dict()
    separator = next(filter(None, (one.separator for one in question.columns)), None)
    if question.kind == "multi-select" and separator:
        counts = [one for parts in split_answers(counts, separator).values() for one in parts]
    return sorted({fold(one): one for one in counts}.values())
