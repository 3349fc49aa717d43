"""Choosing the arms and cells to simulate, and refusing an arm that the study cannot feed."""

import pandas as pd

from reasonpath.columns import CELL, role_columns
from reasonpath.errors import InputError
from reasonpath.simulate.arms import ARMS, SOURCES, Arm
from reasonpath.simulate.cells import Chosen, choose_cells, lot
from reasonpath.simulate.personas import match_personas
from reasonpath.simulate.portraits import portraits
from reasonpath.simulate.settings import SimulationSettings
from reasonpath.simulate.tasks import tasks_of
from reasonpath.stats.seeds import rng_for
from reasonpath.study.design import Design

DEFAULT_ARMS = ["context_ssr", "direct_reasons"]
EMBEDDED_RESPONDENTS = 4
ENDPOINT_SAMPLES = 3

Tables = dict[str, pd.DataFrame]


def plan_simulation(
    contexts: pd.DataFrame,
    design: Design,
    settings: SimulationSettings,
    embedded: bool,
    seed: int,
    answered: pd.DataFrame | None = None,
    extra_twins: pd.DataFrame | None = None,
) -> Tables:
    """`sources` (name, samples), `cells` (source, respondent, concept), `asked` and `portraits`."""
    usual = [arm for arm in DEFAULT_ARMS if tasks_of(ARMS[arm], design)]
    sources = _sources(usual if settings.arms is None else settings.arms, settings)
    _check_needs(sources, contexts, design)
    limit = (
        (settings.respondents or (EMBEDDED_RESPONDENTS if embedded else "all")) if sources else 0
    )
    chosen = choose_cells(contexts, answered, extra_twins, design, limit, seed)
    samples = settings.samples or (1 if embedded else ENDPOINT_SAMPLES)
    counts = [settings.voice_samples if SOURCES[name].voices else samples for name in sources]
    return {
        "sources": pd.DataFrame({"source": pd.Series(sources, dtype=str), "samples": counts}),
        "cells": _cells(sources, chosen, contexts, settings, seed),
        "asked": chosen.asked,
        "portraits": _portraits(sources, chosen, contexts, design, seed),
    }


def _portraits(
    sources: list[str], chosen: Chosen, contexts: pd.DataFrame, design: Design, seed: int
) -> pd.DataFrame:
    """Extra twins are described as respondents are, and change no respondent's prompt."""
    told = {part for name in sources for part in SOURCES[name].told}
    matched = design.personas is not None and bool(told & {"persona", "identity"})
    people = contexts.drop_duplicates("respondent").set_index("respondent")
    groups = {"personas": people.loc[chosen.people], "extra personas": chosen.twins}
    parts = []
    for purpose, rows in groups.items():
        personas = pd.DataFrame({"persona": "", "match": ""}, index=rows.index)
        if matched and len(rows):
            personas = match_personas(rows, design, rng_for(seed, purpose))
        described = portraits(people, rows, personas["persona"] if matched else None, design)
        parts.append(described.assign(match=personas["match"]).astype(str))
    return pd.concat(parts).reset_index()


def hard_cells(contexts: pd.DataFrame, size: int, seed: int) -> pd.DataFrame:
    """The cells of the least typical respondents, spread evenly over the concepts.

    A respondent is untypical when few others gave the same D and K answers, with a number taken as
    its quarter of the range. Ratings and rationales play no part.
    """
    commonness = pd.Series(0.0, index=contexts.index)
    for column in role_columns(contexts, "D", "K"):
        values = contexts[column]
        if pd.api.types.is_numeric_dtype(values) and values.nunique() > 7:
            values = pd.cut(values, 4, labels=False)
        commonness += values.map(values.value_counts(normalize=True)).astype(float).fillna(1.0)
    lots = [lot(seed, *cell) for cell in contexts[CELL].itertuples(index=False)]
    ranked = contexts[CELL].assign(commonness=commonness, lot=lots)
    ranked = ranked.sort_values(["commonness", "lot"])
    turn = ranked.groupby("concept").cumcount()
    return ranked.loc[turn.sort_values(kind="stable").index[:size], CELL].sort_index()


def _sources(arms: list[str], settings: SimulationSettings) -> list[str]:
    if unknown := [arm for arm in arms if arm not in ARMS]:
        raise InputError(
            f"There is no arm {', '.join(map(repr, unknown))}. Choose from {', '.join(ARMS)}, "
            "or give `--arms none`."
        )
    variants = [f"voice_pool_{name}" for name in settings.voice_sources if "voice_pool" in arms]
    return list(dict.fromkeys([*arms, *variants]))


def _check_needs(sources: list[str], contexts: pd.DataFrame, design: Design) -> None:
    problems = [
        f"study.yml of {design.name}: the arm {name} needs {need}. Add it, or leave the arm out."
        for name in sources
        for need in _unmet(SOURCES[name], contexts, design)
    ]
    if problems:
        raise InputError(*problems)


def _unmet(arm: Arm, contexts: pd.DataFrame, design: Design) -> list[str]:
    unmet = []
    if "persona" in arm.told and design.personas is None:
        unmet.append("a persona pool (`personas`)")
    if "persona" in arm.told and {"trait_scores", "trait_story"} & set(arm.told):
        unmet += [] if design.big_five else ["Big Five scores (`big_five`)"]
    if arm.told[0] == "demographics" and arm.answer != "reasons":
        unmet += [] if role_columns(contexts, "D") else ["respondent `descriptors`"]
    if not tasks_of(arm, design):
        unmet.append("an open question whose reasons it can predict")
    if "other_answers" in arm.told and not contexts["respondent"].duplicated().any():
        unmet.append("respondents who answered on more than one concept")
    return unmet


def _cells(
    sources: list[str],
    chosen: Chosen,
    contexts: pd.DataFrame,
    settings: SimulationSettings,
    seed: int,
) -> pd.DataFrame:
    cells = chosen.cells

    def of(source: str) -> pd.DataFrame:
        arm = SOURCES[source]
        if arm.answer == "reasons" and settings.hard_sample:
            own = contexts[contexts["respondent"].isin(chosen.people)]
            return hard_cells(own, settings.hard_sample, seed).merge(cells)
        # An extra twin wrote no answers to be told of.
        return cells[cells["respondent"].isin(chosen.people) | ("other_answers" not in arm.told)]

    parts = [of(source).assign(source=source) for source in sources]
    return pd.concat(parts or [cells.assign(source="")], ignore_index=True)
