"""The codings of one audit. Each pairs a codebook with a coder; the first is the primary."""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np
import pandas as pd

from reasonpath.columns import ABSENT, CELL, OK, role_columns, with_role
from reasonpath.errors import InputError
from reasonpath.models.hub import Models
from reasonpath.reasons.codebook import Codebook
from reasonpath.reasons.extract import ExtractionSettings, coder_name, extract
from reasonpath.strict import Strict
from reasonpath.study.design import UNNAMED_RATING, Design

Tables = dict[str, pd.DataFrame]


class Codebooks(Strict):
    items: list[Codebook]


class Coding(Strict):
    """`coder` coded the people: an extractor, or a supplied file. `extractor` codes simulators."""

    name: str
    codebook: Codebook
    coder: str
    coder_model: str
    supplied: bool
    extractor: str
    varies: Literal["baseline", "extractor", "codebook", "question"]
    question: str = UNNAMED_RATING  # the rated question whose open ends it codes

    def rows(self, table: pd.DataFrame) -> pd.DataFrame:
        """This coding's part of a table that holds several."""
        foreign = set(role_columns(table, "Z")) - set(with_role("Z", self.codebook.names))
        own = table[table["coding"] == self.name]
        return own.drop(columns=["coding", *foreign]).reset_index(drop=True)

    def tables(self, tables: Tables) -> Tables:
        return {name: self.rows(table) for name, table in tables.items()}


class Codings(Strict):
    items: list[Coding]

    @property
    def primary(self) -> Coding:
        return self.items[0]

    @property
    def by_question(self) -> dict[str, Coding]:
        """The first coding of each rated question."""
        return {c.question: c for c in self.items if c.varies in ("baseline", "question")}

    def stacked(self, make: Callable[[Coding], pd.DataFrame]) -> pd.DataFrame:
        return self.each(lambda coding: {"": make(coding)})[""]

    def each(self, make: Callable[[Coding], Tables]) -> Tables:
        """Every coding's tables, one under another, told apart by a `coding` column."""
        parts: dict[str, list[pd.DataFrame]] = {}
        for coding in self.items:
            for name, table in make(coding).items():
                labelled = table.assign(coding=coding.name)[["coding", *table.columns]]
                parts.setdefault(name, []).append(labelled.astype({"coding": str}))
        return {name: pd.concat(tables, ignore_index=True) for name, tables in parts.items()}


def choose_codings(
    codebooks: Sequence[Codebook],
    supplied_coders: Sequence[str],
    design: Design,
    models: Models,
    settings: ExtractionSettings,
) -> Codings:
    """One thing varies at a time: each coder on the first codebook, then each other codebook.

    Supplied codings take the first extractor's place for people's text.
    """
    first, *other_extractors = dict.fromkeys(settings.extractors)
    main, *other_codebooks = codebooks
    pairs = [(main, coder, True) for coder in supplied_coders] or [(main, first, False)]
    pairs += [(main, extractor, False) for extractor in other_extractors]
    pairs += [(codebook, first, False) for codebook in other_codebooks]
    codings = [
        Coding(
            name=f"{codebook.name} by {coder}",
            codebook=codebook,
            coder=coder,
            coder_model="supplied file"
            if supplied
            else coder_name(coder, models, design, settings),
            supplied=supplied,
            question=design.asked,
            extractor=first if supplied else coder,
            varies="codebook" if codebook is not main else "extractor" if place else "baseline",
        )
        for place, (codebook, coder, supplied) in enumerate(pairs)
    ]
    names = [coding.name for coding in codings]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(
            f"study.yml: two codings would be called {twice[0]!r}. Give each codebook its own "
            "`name`, and each file of `coded_reasons` a name that no extractor has."
        )
    return Codings(items=codings)


def code_people(
    coding: Coding,
    rationales: pd.DataFrame,
    supplied: pd.DataFrame,
    design: Design,
    models: Models,
    settings: ExtractionSettings,
) -> pd.DataFrame:
    if coding.supplied:
        own = supplied[supplied["coder"] == coding.coder]
        return own.drop(columns="coder").assign(evidence="{}").reset_index(drop=True)
    coded = extract(rationales, coding.codebook, design, coding.extractor, models, settings)
    return _beside(rationales[CELL], coded)


def awaits_coding(coding: Coding, answers: pd.DataFrame) -> pd.Series:
    """The simulated text that this coding's extractor reads.

    A source that states its reasons is taken at its word. Its text, if it has any, is read only
    by the codings that try another extractor or codebook.
    """
    if coding.supplied or coding.varies == "baseline":
        return _written(answers) & ~_states_reasons(answers)
    return _written(answers)


def has_uncoded_text(answers: pd.DataFrame) -> bool:
    return bool((_written(answers) & ~_states_reasons(answers)).any())


def code_answers(
    coding: Coding,
    answers: pd.DataFrame,
    design: Design,
    models: Models,
    settings: ExtractionSettings,
) -> pd.DataFrame:
    """The answers with `reason_status`, `evidence` and this coding's Z."""
    columns = with_role("Z", coding.codebook.names)
    stated = _states_reasons(answers) & (answers["status"] == OK) & (coding.varies != "codebook")
    signs = answers.reindex(columns=columns).astype(float).where(stated, axis=0)
    complete = signs[with_role("Z", coding.codebook.core)].notna().all(axis=1)
    status = np.select([complete, stated], [OK, "missing"], ABSENT)
    coded = answers.drop(columns=role_columns(answers, "Z"))
    coded = coded.assign(reason_status=status, evidence="{}").join(signs)
    if (rows := awaits_coding(coding, answers)).any():
        texts = answers.loc[rows, [*CELL, "text"]].reset_index(drop=True)
        found = extract(texts, coding.codebook, design, coding.extractor, models, settings)
        found = found.rename(columns={"status": "reason_status"})
        for column in ["reason_status", "evidence", *columns]:
            coded.loc[rows, column] = found[column].to_numpy()
    return coded


def code_concepts(
    coding: Coding, extractor: str, design: Design, models: Models, settings: ExtractionSettings
) -> pd.DataFrame:
    """The reasons that each concept's own text promotes."""
    texts = pd.DataFrame(
        [("", name, concept.text) for name, concept in design.concepts.items()],
        columns=[*CELL, "text"],
    )
    coded = extract(texts, coding.codebook, design, extractor, models, settings)
    return _beside(texts[["concept"]], coded[role_columns(coded, "Z")])


def _written(answers: pd.DataFrame) -> pd.Series:
    return (answers["status"] == OK) & (answers["text"] != "")


def _states_reasons(answers: pd.DataFrame) -> pd.Series:
    has_signs = answers[role_columns(answers, "Z")].notna().any(axis=1)
    return answers["source"].isin(answers.loc[has_signs, "source"].unique())


def _beside(keys: pd.DataFrame, coded: pd.DataFrame) -> pd.DataFrame:
    added = coded.drop(columns=keys.columns, errors="ignore")
    return keys.reset_index(drop=True).join(added.reset_index(drop=True))
