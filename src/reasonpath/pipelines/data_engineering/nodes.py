import logging
from functools import partial
from pathlib import Path

import pandas as pd

from reasonpath.audit.verdict.scorecard import REFERENCES
from reasonpath.columns import CELL, HUMAN, with_role
from reasonpath.errors import InputError, gather
from reasonpath.pipelines.datasets import Tables
from reasonpath.reasons.codebook import load_codebook
from reasonpath.reasons.codings import Codebooks
from reasonpath.reasons.review import read_human_codes
from reasonpath.simulate.arms import SOURCES
from reasonpath.study import load
from reasonpath.study.check import disguised_outcomes
from reasonpath.study.design import Design
from reasonpath.study.spec import StudySpec
from reasonpath.tracking import Tracker

logger = logging.getLogger(__name__)


def open_study(name: str) -> tuple[StudySpec, Design, Codebooks]:
    study = load.open_study(name)
    return study, study.design, read_codebooks(study)


def read_codebooks(study: StudySpec) -> Codebooks:
    return Codebooks(items=gather(*(partial(load_codebook, path) for path in study.codebook_paths)))


def split_roles(study: StudySpec) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame, Tables]:
    roles = load.split_roles(study)
    warnings = [*roles.warnings, *disguised_outcomes(study.design, roles)]
    for warning in warnings:
        logger.warning("Warning: %s", warning)
    intake = {
        "exclusions": roles.exclusions,
        "warnings": pd.DataFrame({"warning": pd.Series(warnings, dtype=str)}),
    }
    return roles.contexts, roles.rationales, roles.outcomes, intake


def read_supplied(
    study: StudySpec, codebooks: Codebooks, contexts: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    if taken := set(study.panels) & {HUMAN, *REFERENCES, *SOURCES}:
        raise InputError(f"study.yml: the name {min(taken)!r} is taken. Rename that panel.")
    codebook, cells = codebooks.items[0], contexts[CELL]

    def human_codes() -> pd.DataFrame:
        if study.human_codes is None:
            return cells.head(0).reindex(columns=[*CELL, *with_role("Z", codebook.names)])
        return read_human_codes(Path(study.human_codes), codebook, cells, study.withdrawn)

    coded, panels, labels = gather(
        partial(load.read_coded_reasons, study, codebook.names, cells),
        partial(load.read_panels, study, codebook.names, cells),
        human_codes,
    )
    return coded, panels, labels


def log_study(
    design: Design, rationales: pd.DataFrame, intake: Tables, _: pd.DataFrame, tracker: Tracker
) -> None:
    tracker.describe(
        {"study": design.name, "synthetic": design.synthetic},
        {
            "respondents": rationales["respondent"].nunique(),
            "blank_rationales": (rationales["text"] == "").sum(),
            "excluded_cells": intake["exclusions"]["cells"].sum(),
        },
    )
