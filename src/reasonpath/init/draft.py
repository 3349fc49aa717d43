"""The text of a first study.yml."""

import json
import textwrap
from collections.abc import Iterator
from typing import Any

import pandas as pd

from reasonpath.errors import InputError
from reasonpath.init.guesses import Guesses
from reasonpath.init.layout import Layout
from reasonpath.init.lines import guessed, inline
from reasonpath.init.profile import Profile
from reasonpath.init.questionnaire import outcome_lines, question_lines, rationale_lines
from reasonpath.readers.table import fold, listed
from reasonpath.study.language import detect_language
from reasonpath.study.missing import possible_codes

_LONGEST_KEY = 40


class Draft:
    def __init__(self, profiles: list[Profile], layout: Layout) -> None:
        self._profiles, self._layout = profiles, layout
        self._guesses = Guesses(profiles, layout)
        self._outcome = self._guesses.asked.outcome
        self._scale = self._outcome.scale if self._outcome else None
        self._direction = (self._scale and self._scale.direction) or self._guesses.direction
        self._unrated = self._guesses.unrated
        self.concepts = [one for one in layout.concepts if one not in self._unrated]

    @property
    def unsettled(self) -> dict[str, str]:
        """The guesses that decide the result and lack evidence, by their key in study.yml."""
        doubts = self._layout.doubts | {"outcome": self._guesses.asked.doubt}
        if self._outcome and self._scale:
            doubts |= {"outcome.scale": self._scale.doubt, "outcome.reversed": self._way_doubt()}
        elif self._outcome:
            answers = listed(self._outcome.answers.values.replace("", None).dropna().unique(), 11)
            doubts["outcome.scale"] = (
                f"The answers are {answers}. Give the scale, and number any words under `labels`."
            )
        return {key: doubt for key, doubt in doubts.items() if doubt}

    def text(self, name: str, source: Any, missing: list[str], remarks: list[str]) -> str:
        sections = (
            self._opening(name, source, missing),
            self._open_points(),
            self._concepts(),
            self._questions(),
            self._background(),
            self._exclusions(remarks),
            self._closing(),
        )
        return "\n\n".join(filter(None, map("\n".join, sections))) + "\n"

    def _way_doubt(self) -> str | None:
        assert self._scale is not None
        low, high = self._scale.low, self._scale.high
        if self._scale.direction or self._direction > 0:
            return None
        if self._direction:
            return f"People's other answers suggest that {low} is the best rating. Check that."
        return (
            f"Nothing in the export says whether {low} or {high} is the best rating. "
            f"Leave it false if {high} is, and set it to true if {low} is."
        )

    def _opening(self, name: str, source: Any, missing: list[str]) -> Iterator[str]:
        layout = self._layout
        yield "# Lines marked 'guess' were guessed from the export; those marked 'edit' need you."
        yield "# A column that is not named here is never used."
        yield "format: 1"
        yield f"name: {inline(name or 'study')}"
        texts = [one.answers.values for one in self._guesses.asked.texts]
        if language := texts and detect_language(pd.concat(texts)):
            yield guessed("language", language, "detected in the open answers")
        else:
            yield "language: en  # edit: there was too little text to tell the language"
        yield f"responses: {inline(source)}"
        if missing:
            yield guessed("missing", missing, "what the export writes for no answer")
        if layout.respondent:
            yield guessed("respondent", layout.respondent.name)
        else:
            yield "# respondent: id  # no column of ids was found, so row numbers stand in"
        if layout.blocks:
            yield from self._wide()
        elif layout.concept:
            yield guessed("concept", layout.concept.name)

    def _wide(self) -> Iterator[str]:
        layout = self._layout
        if layout.slots:
            yield guessed("slots", layout.slots, "people saw the concepts in different blocks")
        each = "slot" if layout.slots else "concept"
        yield f"wide:  # guess: a short name for each question, and its column for each {each}"
        for one in (*filter(None, [layout.concept]), *self._guesses.questions):
            names = [column.name for column in one.columns]
            columns = dict(zip(layout.slots or layout.concepts, names, strict=True))
            pattern = one.pattern and one.pattern.replace("{concept}", f"{{{each}}}")
            yield f"  {inline(one.name)}: {inline(pattern or columns)}"

    def _open_points(self) -> Iterator[str]:
        if doubts := self.unsettled:
            yield "unsettled:  # edit: settle each of these under its key, then delete its line"
            yield from (f"  {key}: {inline(doubt)}" for key, doubt in doubts.items())

    def _concepts(self) -> Iterator[str]:
        yield "concepts:  # edit: each text is what people were shown; `image` may name a picture"
        texts = self._concept_texts()
        for number, name in enumerate(self.concepts, 1):
            is_text = len(name) > _LONGEST_KEY
            label = self._guesses.labels.get(name, name)
            yield f"  {inline(f'C{number}' if is_text else name)}:"
            if label != name:
                yield f"    label: {inline(label)}"
            text = json.dumps(texts.get(fold(name), label), ensure_ascii=False)
            yield f"    text: {text}{'  # the export names it by this text' * is_text}"
        yield "    # features: {price: 4.99}  # optional, for each concept"

    def _concept_texts(self) -> dict[str, str]:
        """From a column that describes each concept in words."""
        concept = self._layout.concept
        for column in self._guesses.of_concept if concept else []:
            if (
                concept
                and column.given.str.len().mean() > _LONGEST_KEY
                and column.given.str.contains(" ").all()
            ):
                keys = concept.answers.values[column.given.index]
                pairs = zip(keys, column.given, strict=True)
                return {fold(key): text for key, text in pairs if len(key) <= _LONGEST_KEY}
        return {}

    def _questions(self) -> Iterator[str]:
        guesses = self._guesses
        yield from outcome_lines(self._outcome, self._direction < 0)
        yield from rationale_lines(guesses.asked)
        yield from question_lines(guesses.asked)
        for key in ("pick", "rank", "order", "weight"):
            if found := getattr(guesses, key):
                yield guessed(key, found.name)

    def _background(self) -> Iterator[str]:
        guesses = self._guesses
        yield "# Simulators see these, so keep only what was known before the concepts were shown."
        for key, columns in (("descriptors", guesses.descriptors), ("context", guesses.context)):
            about = "who the person is" if key == "descriptors" else "their habits in the category"
            yield f"{key}:  # guess: {about}"
            yield from (f"  - {inline(one.name)}" for one in columns)
        both = guesses.descriptors + guesses.context
        if multi := {one.name: one.separator for one in both if one.kind == "multi-select"}:
            yield guessed("multi_select", multi, "what separates several answers")
        if codes := {one.name: found for one in both if (found := _codes(one))}:
            yield guessed("recode", codes, "numbers that seem to mean no answer")
        if asked := {one.name: one.question for one in both if one.question}:
            yield "labels:  # how prompts and the report word a column"
            yield from (f"  {inline(name)}: {inline(text)}" for name, text in asked.items())
        yield "# subgroups: []  # descriptors for which each verdict should hold too"

    def _exclusions(self, remarks: list[str]) -> Iterator[str]:
        guesses, concept = self._guesses, self._layout.concept
        yield "exclude:  # rules are applied in order, and each is logged"
        yield from (f"  # {remark}" for remark in remarks)
        if concept and self._unrated:
            rule: Any = {"column": concept.name, "drop": self._unrated, "only_cell": True}
            yield "  " + guessed("not a concept", rule, "nobody rated these")
        if check := guesses.attention:
            rule = {"column": check.name, "keep": [check.given.mode().iloc[0]]}
            yield "  " + guessed("attention check", rule, "the commonest answer")
        if minors := guesses.minors:
            yield "  " + guessed("minors", {"column": minors[0], "drop": minors[1]})
        if guesses.asked.texts:
            yield "  # no rationale: {blank_rationale: true}"

    def _closing(self) -> Iterator[str]:
        if self._guesses.asked.texts:
            yield "codebook: general  # or a file; `reasonpath codebook` drafts one"
        yield "# panels: {vendor: vendor.csv}  # synthetic answers made elsewhere"
        left_out = {
            f"Left out as {kind} data": [one for one in self._profiles if one.withheld == kind]
            for kind in ("contact or location", "sensitive", "platform")
        }
        unused = sorted(self._guesses.free, key=lambda one: one.position)
        left_out["Not used (asked after the concepts, mostly blank, or unclear)"] = unused
        for why, columns in left_out.items():
            if columns:
                note = f"{why}: {', '.join(inline(one.name) for one in columns)}"
                yield "#\n" + textwrap.fill(
                    note, 100, initial_indent="# ", subsequent_indent="#   "
                )


def _codes(column: Profile) -> dict[str, None]:
    if column.kind not in ("number", "scale"):
        return {}
    try:
        return dict.fromkeys(column.answers.values[possible_codes(column.answers)].unique())
    except InputError:  # the trial reading says what is ambiguous
        return {}
