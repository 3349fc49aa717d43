"""The verdict on a question with options or a number, or on a scale that is asked once."""

from dataclasses import replace

import numpy as np
import pandas as pd

from reasonpath.audit.verdict.comparisons import COMPARISONS, Card, comparison_rows
from reasonpath.audit.verdict.evidence import Evidence, Setting
from reasonpath.audit.verdict.finding import Claims, Trial, VerdictSettings
from reasonpath.audit.verdict.frames import (
    People,
    Source,
    closed_answers,
    gives,
    people_of,
    placed_sources,
    unplaced_members,
)
from reasonpath.audit.verdict.names import Share, names_of, scale_shares, short
from reasonpath.audit.verdict.scorecard import VERDICTS, card_rows, typed_table
from reasonpath.audit.verdict.sides import Pair, Side
from reasonpath.audit.verdict.uses import ratings, subgroups, winner
from reasonpath.columns import role_columns, without_role
from reasonpath.study.design import Design
from reasonpath.study.questions import Question

TOLERANCE = 0.08

_ANSWERS = replace(
    ratings.USE,
    claims=Claims(
        "Its answers are spread like people's",
        "Its answers are not spread like people's",
        "its answers are spread like people's",
    ),
)
_WINNER = replace(
    winner.USE,
    words=lambda found: (
        f"{winner.choice(found, f'{100 * found.interval.estimate:.1f} percentage points')} "
        f"(tolerance {100 * found.tolerance:.3g})"
    ),
)


def judge_closed(
    people: pd.DataFrame,
    simulated: pd.DataFrame,
    design: Design,
    question_name: str,
    tolerance: float | None,
    settings: VerdictSettings,
) -> dict[str, pd.DataFrame]:
    """`verdicts` and `comparisons`. Both sides hold each answer as shares from 0 to 1, in `V:*`."""
    columns, question = role_columns(people, "V"), design.questions[question_name]
    limits = design.tolerances.model_copy(
        update=dict.fromkeys(["ratings", "winner"], tolerance or TOLERANCE)
    )
    ours = people_of(
        people.dropna(subset=columns), design, lambda x: x[columns].to_numpy(float), []
    )
    labels = [without_role(column) for column in columns]
    setting = Setting(replace(ours.names, shares=_shares(question, labels, ours)))
    rows, cards = [], {}
    for name, table, placed in placed_sources(ours, simulated):
        answers = closed_answers(table, table.reindex(columns=columns).to_numpy(dtype=float))
        pair = placed.pair("ratings", ours.ratings, answers) if gives(answers, table) else None
        evidence = Evidence(pair, setting=setting, unplaced=unplaced_members(ours, table, placed))
        trial = Trial(evidence, limits, settings)
        cards[name] = _card(trial, _concepts(question, labels, design))
        rows += card_rows(Source(name, evidence, table), cards[name], {})
    return {
        "verdicts": typed_table(rows, VERDICTS),
        "comparisons": typed_table(comparison_rows(cards), COMPARISONS),
    }


def _card(trial: Trial, concepts: Setting | None) -> Card:
    findings = [trial.finding(_ANSWERS), trial.finding(subgroups.USE)]
    if concepts:
        pair = trial.evidence.ratings
        among = Evidence(pair and _by_option(pair), setting=concepts)
        findings.insert(1, Trial(among, trial.tolerances, trial.settings).finding(_WINNER))
    return {finding.use.name: finding for finding in findings}


def _concepts(question: Question, labels: list[str], design: Design) -> Setting | None:
    """The options as concepts, where the question picks a winner among them."""
    picks = question.among_concepts and question.kind in ("choice", "rank")
    return Setting(names_of(design, labels, [])) if picks else None


def _shares(question: Question, labels: list[str], people: People) -> list[Share]:
    if question.kind == "scale" and question.scale:
        return scale_shares(list(range(question.scale[0], question.scale[1] + 1)))
    if question.kind == "number":
        return [Share(f"the share that says {label}") for label in labels]
    opening = "the rank score of" if question.kind == "rank" else "the share that picks"
    if question.among_concepts:
        return [Share(f"{opening} {name}") for name in names_of(people.design, labels, []).concepts]
    return [Share(f'{opening} "{short(label)}"') for label in labels]


def _by_option(pair: Pair) -> Pair:
    """Each option as a concept, which those who chose it rate 1 and the others 0."""

    def turned(side: Side) -> Side:
        options = side.values.shape[1]
        rows = side.take(np.repeat(np.arange(len(side)), options))
        concept = np.tile(np.arange(options), len(side))
        return replace(rows, concept=concept, values=1 - side.values.reshape(-1, 1), noise=None)

    everyone = None if pair.everyone is None else turned(pair.everyone)
    return replace(
        pair, people=turned(pair.people), simulated=turned(pair.simulated), everyone=everyone
    )
