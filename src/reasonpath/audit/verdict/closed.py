"""The verdict on a question with options or a number, or on a scale that is asked once."""

from dataclasses import replace

import numpy as np
import pandas as pd

from reasonpath.audit.verdict.frames import (
    Answers,
    Source,
    answered,
    pair_of,
    people_of,
    usable_rows,
)
from reasonpath.audit.verdict.scorecard import VERDICTS, typed_table, verdict_rows
from reasonpath.audit.verdict.sides import Pair, Side
from reasonpath.audit.verdict.uses import Evidence, VerdictSettings
from reasonpath.columns import role_columns, without_role
from reasonpath.study.design import Design

TOLERANCE = 0.08


def judge_closed(
    people: pd.DataFrame,
    simulated: pd.DataFrame,
    design: Design,
    question_name: str,
    tolerance: float | None,
    settings: VerdictSettings,
    seed: int,
) -> pd.DataFrame:
    """Rows of the verdicts table. Both tables hold each answer as shares from 0 to 1, in `V:*`."""
    columns = role_columns(people, "V")
    tolerance = tolerance or TOLERANCE
    limits = design.tolerances.model_copy(update={"ratings": tolerance, "winner": tolerance})
    design = design.model_copy(update={"tolerances": limits})
    given = people.dropna(subset=columns)
    ours = people_of(given, design, lambda cells: cells[columns].to_numpy(dtype=float), [])
    question = design.questions[question_name]
    picks = question.among_concepts and question.kind in ("choice", "rank")
    options = replace(ours, concepts=pd.Index([without_role(column) for column in columns]))
    rows = []
    for name, table in usable_rows(ours, simulated):
        values = table.reindex(columns=columns).to_numpy(dtype=float)
        usable = answered(table) & ~np.isnan(values).any(axis=1)
        pair = pair_of(ours, "ratings", table, Answers(values, usable, ~usable))
        source = Source(name, Evidence(pair), table)
        rows += verdict_rows(source, ours, ["ratings"], settings)
        if picks:
            among = replace(source, evidence=Evidence(pair and _by_option(pair)))
            rows += verdict_rows(among, options, ["winner"], settings)
        rows += verdict_rows(source, ours, ["subgroups"], settings)
    return typed_table(rows, VERDICTS)


def _by_option(pair: Pair) -> Pair:
    """Each option as a concept, which those who chose it rate 1 and the others 0."""

    def turned(side: Side) -> Side:
        options = side.values.shape[1]
        rows = side.take(np.repeat(np.arange(len(side)), options))
        concept = np.tile(np.arange(options), len(side))
        return replace(rows, concept=concept, values=1 - side.values.reshape(-1, 1), noise=None)

    return replace(pair, people=turned(pair.people), simulated=turned(pair.simulated))
