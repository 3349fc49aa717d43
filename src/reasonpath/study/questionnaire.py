"""Filling in what a study's questions leave unsaid, and what can be wrong with them."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from reasonpath.columns import MULTI_SELECT_SEPARATOR
from reasonpath.study.design import Concept, rated
from reasonpath.study.kinds import KINDS
from reasonpath.study.questions import OPEN, SCALE, Question, scale_problem
from reasonpath.yamlio import did_you_mean

_COMMON = {"kind", "question", "column", "scope", "dont_know", "tolerance", "shorthand"}


def completed(
    questions: Mapping[str, Question], concepts: Mapping[str, Concept], wide: Collection[str]
) -> dict[str, Question]:
    """`wide` holds the names that a wide table repeats for each concept."""
    placed = {name: _placed(name, one, concepts, wide) for name, one in questions.items()}
    main = next(iter(rated(placed)), None)
    return {
        name: one.model_copy(update={"explains": main})
        if (one.kind, one.scope, one.explains) == (OPEN, "concept", None)
        else one
        for name, one in placed.items()
    }


def _placed(
    name: str, question: Question, concepts: Mapping[str, Concept], wide: Collection[str]
) -> Question:
    columns = question.column or [name]
    picks = question.kind in KINDS and "options" in KINDS[question.kind].keys
    among = picks and len(concepts) > 1 and set(question.choices) <= set(concepts)
    once = among or (len(concepts) > 1 and bool(wide) and not set(columns) & set(wide))
    scope = question.scope or ("set" if once else "concept")
    update: dict[str, Any] = {
        "column": columns,
        "scope": scope,
        "among_concepts": among and scope == "set",
    }
    if among:
        keys = question.choices or list(concepts)
        labels = {concepts[key].label: key for key in keys if concepts[key].label}
        update["options"] = {key: key for key in keys} | labels | question.options
    return question.model_copy(update=update)


def question_problems(
    written: Mapping[str, Question], asked: Mapping[str, Question]
) -> Iterator[str]:
    for name, question in written.items():
        for problem in _problems(question, asked[name], asked):
            yield f"`questions.{name}`: {problem}"
    if not rated(dict(asked)):
        yield (
            "the study needs a rating that is asked about each concept. Add `outcome`, or a "
            "question with `kind: scale`."
        )


def _problems(written: Question, filled: Question, asked: Mapping[str, Question]) -> Iterator[str]:
    kinds = [*KINDS, OPEN]
    if written.kind not in kinds:
        hint = did_you_mean(written.kind, kinds) or f" Choose from {', '.join(kinds)}."
        yield f"there is no kind '{written.kind}'.{hint}"
        return
    own = KINDS[written.kind].keys if written.kind != OPEN else {"side", "explains"}
    for key in sorted(set(written.model_dump(exclude_defaults=True)) - _COMMON - own):
        yield f"`{key}` does not apply to the kind {written.kind}. Remove it."
    if written.kind == SCALE and written.scale is None:
        yield "`scale` is missing. Add it, as in `scale: [1, 5]`."
    elif written.kind == SCALE and (problem := scale_problem(written.ends, written.labels)):
        yield problem
    if "options" in own:
        yield from _option_problems(filled)
    one_each = "separator" in own and len(filled.column) == len(filled.choices)
    if written.kind != OPEN and len(filled.column) > 1 and not one_each:
        yield f"give one `column`{', or one for each option' * ('separator' in own)}."
    explained = asked.get(written.explains or "")
    if written.explains and (explained is None or explained.kind == OPEN):
        closed = [name for name, one in asked.items() if one.kind != OPEN]
        hint = did_you_mean(written.explains, closed)
        yield f"`explains` names '{written.explains}', which is no closed question.{hint}"
    elif explained is not None and explained.scope == "concept" != filled.scope:
        yield f"it is asked once, so it cannot explain '{written.explains}'. Check `wide`."


def _option_problems(question: Question) -> Iterator[str]:
    if len(question.choices) < 2:
        yield "list at least two `options`. With none, the options are the study's concepts."
    if any(MULTI_SELECT_SEPARATOR in name for name in question.choices):
        yield f"an option cannot hold '{MULTI_SELECT_SEPARATOR}'. Reword it, and `recode` the file."
