"""The text of a first study.yml."""

import json
import re
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

from reasonpath.init.guesses import INTENT, LIKING, Guesses
from reasonpath.init.layout import Layout, Question
from reasonpath.init.profile import Profile
from reasonpath.init.scales import Scale, guess_scale
from reasonpath.readers.table import Table
from reasonpath.study.column import Column

_PLAIN = re.compile(r"[^\W\d][\w./]*( [\w./]+)*|[1-9]\d{0,8}")


class Draft:
    def __init__(self, table: Table, profiles: list[Profile], layout: Layout) -> None:
        self._table, self._profiles, self._layout = table, profiles, layout
        self._guesses = Guesses(profiles, layout)

    def text(self, name: str, file: str, sheet: str | None, missing: list[str]) -> str:
        sections = (
            self._opening(name, file, sheet, missing),
            self._concepts(),
            self._outcome(),
            self._background(),
            self._exclusions(),
            self._closing(),
        )
        return "\n\n".join("\n".join(section) for section in sections) + "\n"

    def _opening(
        self, name: str, file: str, sheet: str | None, missing: list[str]
    ) -> Iterator[str]:
        layout = self._layout
        yield "# Lines marked 'guess' were guessed from the export; those marked 'edit' need you."
        yield "# A column that is not named here is never used."
        yield "format: 1"
        yield f"name: {_yaml(name or 'study')}"
        yield _guess("language", "en", "the language of the answers")
        yield f"responses: {_yaml({'file': file, 'sheet': sheet} if sheet else file)}"
        if missing:
            yield _guess("missing", missing, "what the export writes for no answer")
        if layout.respondent:
            yield _guess("respondent", layout.respondent.name)
        else:
            yield "# respondent: id  # no column of ids was found, so row numbers stand in"
        if layout.concept:
            yield _guess("concept", layout.concept.name)
        if layout.blocks:
            yield "wide:  # guess: a short name for each question, and its column for each concept"
            for one in self._guesses.questions:
                columns = dict(zip(layout.concepts, _names(one.columns), strict=True))
                yield f"  {_yaml(one.name)}: {_yaml(one.pattern or columns)}"

    def _concepts(self) -> Iterator[str]:
        yield "concepts:  # edit: each text is what people were shown; describe an image in words"
        for key in self._layout.concepts:
            label = self._guesses.labels.get(key, key)
            yield f"  {_yaml(key)}:"
            if label != key:
                yield f"    label: {_yaml(label)}"
            yield f"    text: {json.dumps(label, ensure_ascii=False)}"
        yield "    # features: {price: 4.99}  # optional, for each concept"

    def _outcome(self) -> Iterator[str]:
        guesses, outcome = self._guesses, self._guesses.outcome
        yield "outcome:"
        if outcome is None:
            yield "  column: YOUR_RATING_COLUMN  # edit: no column of ratings was found"
            yield "  scale: [1, 5]  # edit"
            yield "  question: How likely are you to buy it?  # edit"
        else:
            yield from (f"  {line}" for line in self._outcome_keys(outcome))
        if guesses.rationale:
            yield _guess("rationale", _one_or_list(_names(guesses.rationale)), "the open answer")
        else:
            yield "rationale: YOUR_TEXT_COLUMN  # edit: no column of open answers was found"
        asked = self._question(guesses.rationale[0]) if guesses.rationale else None
        yield f"rationale_question: {_yaml(asked or 'Why?')}  # edit: as it was asked"
        if guesses.intermediate:
            yield _guess("intermediate", _names(guesses.intermediate), "other ratings of a concept")
        for key in ("pick", "rank", "order", "weight"):
            if found := getattr(guesses, key):
                yield _guess(key, found.name)

    def _outcome_keys(self, outcome: Question) -> Iterator[str]:
        scale = self._scale(outcome)
        liking = outcome.mentions(LIKING) and not outcome.mentions(INTENT)
        usual = "How much do you like it?" if liking else "How likely are you to buy it?"
        yield _guess("column", outcome.name)
        yield f"question: {_yaml(self._question(outcome) or usual)}  # edit: as it was asked"
        yield _guess("kind", "liking" if liking else "intent", "intent or liking")
        if scale is None:
            yield "scale: [1, 5]  # edit"
            yield "# labels: {1: Worst, 5: Best}  # edit: if the answers are words, number each one"
            return
        yield _guess("scale", [scale.low, scale.high], "from the answers given")
        yield _guess("reversed", scale.reversed, "true if the file's lowest number is the best")
        for key in ("labels", "dont_know"):
            if value := getattr(scale, key):
                yield _guess(key, value)

    def _scale(self, question: Question) -> Scale | None:
        """The scale of every concept's answers together: one concept may lack a point."""
        stacked = Column.read(self._table, *_names(question.columns))
        return guess_scale(stacked)

    def _question(self, question: Question) -> str | None:
        name = question.columns[0].name
        return self._table.questions.get(name) or (
            re.sub(r" \(\d+\)$", "", name) if "?" in name else None
        )

    def _background(self) -> Iterator[str]:
        guesses = self._guesses
        yield "# Simulators see these, so keep only what was known before the concepts were shown."
        for key, columns in (("descriptors", guesses.descriptors), ("context", guesses.context)):
            about = "who the person is" if key == "descriptors" else "their habits in the category"
            yield f"{key}:  # guess: {about}"
            yield from (f"  - {_yaml(one.name)}" for one in columns)
        both = guesses.descriptors + guesses.context
        if multi := {one.name: one.separator for one in both if one.kind == "multi-select"}:
            yield _guess("multi_select", multi, "what separates several answers")
        if asked := {
            one.name: text for one in both if (text := self._table.questions.get(one.name))
        }:
            yield "labels:  # how prompts and the report word a column"
            yield from (f"  {_yaml(name)}: {_yaml(text)}" for name, text in asked.items())
        yield "# subgroups: []  # descriptors for which each verdict should hold too"

    def _exclusions(self) -> Iterator[str]:
        guesses = self._guesses
        yield "exclude:  # rules are applied in order, and each is logged"
        if check := guesses.attention:
            rule = {"column": check.name, "keep": [check.given.mode().iloc[0]]}
            yield "  " + _guess("attention check", rule, "the commonest answer")
        if minors := guesses.minors:
            yield "  " + _guess("minors", {"column": minors[0], "drop": minors[1]})
        yield "  # no rationale: {blank_rationale: true}"

    def _closing(self) -> Iterator[str]:
        yield "codebook: general  # or a file; `reasonpath codebook` drafts one from the rationales"
        yield "# panels: {vendor: vendor.csv}  # synthetic answers made elsewhere"
        left_out = {
            f"Left out as {kind} data": [one for one in self._profiles if one.withheld == kind]
            for kind in ("contact or location", "sensitive", "platform")
        }
        left_out["Not used (asked after the concepts, mostly blank, or unclear)"] = (
            self._guesses.free
        )
        for why, columns in left_out.items():
            if columns:
                note = f"{why}: {', '.join(_yaml(one.name) for one in columns)}"
                yield "#\n" + textwrap.fill(
                    note, 100, initial_indent="# ", subsequent_indent="#   "
                )


def _names(items: Sequence[Profile | Question]) -> list[str]:
    return [item.name for item in items]


def _one_or_list(names: list[str]) -> str | list[str]:
    return names[0] if len(names) == 1 else names


def _guess(key: str, value: Any, remark: str = "") -> str:
    return f"{key}: {_yaml(value)}  # guess{': ' if remark else ''}{remark}"


def _yaml(value: Any) -> str:
    """One line of YAML. Text is quoted unless it is plainly safe."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_yaml(key)}: {_yaml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_yaml, value)) + "]"
    if isinstance(value, str) and _PLAIN.fullmatch(value) and value != "null":
        return value
    return json.dumps(value, ensure_ascii=isinstance(value, str) and not value.isprintable())
