"""What each source can be trusted for, as tables."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from reasonpath.audit.verdict import comparisons, planning, wording
from reasonpath.audit.verdict.coder_errors import read_errors
from reasonpath.audit.verdict.comparisons import COMPARISONS, Card
from reasonpath.audit.verdict.evidence import Evidence
from reasonpath.audit.verdict.finding import UNDECIDED, Finding, Measured, Trial, Unmeasured
from reasonpath.audit.verdict.frames import (
    People,
    Source,
    promoted_mentions,
    read_people,
    read_sources,
)
from reasonpath.audit.verdict.overview import FIGURES, figures
from reasonpath.audit.verdict.references import REFERENCES, reference_sources
from reasonpath.audit.verdict.rivals import rival_sources
from reasonpath.audit.verdict.skill import supervised_ceiling
from reasonpath.audit.verdict.uses import USES, VerdictSettings
from reasonpath.errors import InputError
from reasonpath.reasons.codebook import Codebook
from reasonpath.study.design import Design

__all__ = ["REFERENCES", "USES", "VerdictSettings", "judge"]

VERDICTS = {
    "source": "str",
    "use": "str",
    "verdict": "str",
    **dict.fromkeys(["estimate", "low", "high", "tolerance"], "float"),
    "sentence": "str",
    "respondents": "int",
    "more_respondents": "float",
    "more_samples": "float",
    "guard": "str",
    "reference": "bool",
    "barred": "bool",
    "rival": "str",
    "rival_estimate": "float",
    "against_rival": "str",
}
_NO_RIVAL = {"rival": "", "rival_estimate": math.nan, "against_rival": ""}
_OVERVIEW = {
    "source": "str",
    "reference": "bool",
    "matched": "bool",
    **dict.fromkeys(FIGURES, "float"),
    "right_ratings_wrong_reasons": "bool",
    **dict.fromkeys(["headline", "cautions", "against_rival"], "str"),
}

Row = dict[str, Any]


def judge(
    cells: pd.DataFrame,
    answers: pd.DataFrame,
    design: Design,
    codebook: Codebook,
    promoted: pd.DataFrame,
    settings: VerdictSettings,
    seed: int,
    uses: Iterable[str] = USES,
    references: bool = True,
    coder_errors: pd.DataFrame | None = None,
) -> dict[str, pd.DataFrame]:
    """`verdicts` by source and use, `overview` by source, and `comparisons` of the simulators.

    `low` and `high` bound a 90% interval; a limit that the data cannot set is NaN. The seed moves
    only `another_person` and the split-half reference, never a simulator's verdict.
    """
    uses = list(uses)
    if unknown := [use for use in uses if use not in USES]:
        raise InputError(f"Unknown use {unknown[0]!r}: choose from {', '.join(USES)}.")
    people = read_people(cells, design, codebook)
    promotes = promoted_mentions(people, promoted)
    simulators = [_with_coder(x, people, coder_errors) for x in read_sources(people, answers)]
    others = []
    if references:
        _refuse_reserved(simulators)
        others = reference_sources(people, promotes, seed)
        others += rival_sources(people, {x.name for x in simulators}, "people" in uses)
    cards = {x.name: card_of(x, people, uses, settings) for x in (*simulators, *others)}
    rivals = {x.name: cards[x.name] for x in others if x.only}
    ceiling = supervised_ceiling(people) if "people" in uses else math.nan
    verdicts, overview = [], []
    for source in (*simulators, *others):
        card = cards[source.name]
        rows = card_rows(source, card, rivals if source.answers is not None else {})
        verdicts += rows
        overview.append(
            _summary(source, card, rows) | figures(source, people, promotes, ceiling, seed)
        )
    compared = comparisons.comparison_rows({x.name: cards[x.name] for x in simulators})
    return {
        "verdicts": typed_table(verdicts, VERDICTS),
        "overview": typed_table(overview, _OVERVIEW),
        "comparisons": typed_table(compared, COMPARISONS),
    }


def card_of(source: Source, people: People, uses: Iterable[str], settings: VerdictSettings) -> Card:
    tolerances = people.design.tolerances.on_scale(people.design.scale)
    trials: dict[int, Trial] = {}

    def finding(use: str) -> Finding:
        evidence = source.only.get(use, source.evidence)
        trial = trials.setdefault(id(evidence), Trial(evidence, tolerances, settings))
        if source.only and use not in source.only:
            return Unmeasured(USES[use], trial, missing="this rival stands for other uses")
        return trial.finding(USES[use])

    return {use: finding(use) for use in uses}


def verdict_rows(
    source: Source, people: People, uses: Iterable[str], settings: VerdictSettings
) -> list[Row]:
    """One source's rows of the verdicts table, with no rival beside them."""
    source = replace(source, evidence=replace(source.evidence, setting=people.setting))
    return card_rows(source, card_of(source, people, uses, settings), {})


def card_rows(source: Source, card: Card, rivals: dict[str, Card]) -> list[Row]:
    against = comparisons.against_rivals(card, rivals)
    return [_identity(source) | _row(card[use]) | against.get(use, _NO_RIVAL) for use in card]


def typed_table(rows: list[Row], columns: dict[str, str]) -> pd.DataFrame:
    """The same columns and types whether or not there are rows."""
    values = {name: [row.get(name, math.nan) for row in rows] for name in columns}
    return pd.DataFrame({name: _typed(values[name], kind) for name, kind in columns.items()})


def _typed(values: list[Any], kind: str) -> Any:
    return pd.array(values, dtype="str") if kind == "str" else np.array(values, dtype=kind)


def _with_coder(source: Source, people: People, errors: pd.DataFrame | None) -> Source:
    if errors is None:
        return source
    evidence: Evidence = replace(
        source.evidence, coder=read_errors(errors, source.name, people.core)
    )
    return replace(source, evidence=evidence)


def _refuse_reserved(sources: list[Source]) -> None:
    for source in sources:
        if source.name in REFERENCES:
            raise InputError(
                f"The panel name {source.name!r} belongs to a reference row: rename the panel."
            )


def _identity(source: Source) -> Row:
    return {"source": source.name, "reference": source.answers is None}


def _row(finding: Finding) -> Row:
    verdict = finding.verdict()
    respondents, samples = planning.more_needed(finding)
    limits = finding.interval._asdict()
    guards = finding.guards if verdict == UNDECIDED else []
    return {
        "use": finding.use.name,
        "verdict": verdict,
        **{name: value if math.isfinite(value) else math.nan for name, value in limits.items()},
        "tolerance": finding.tolerance,
        "sentence": wording.sentence(finding, respondents, samples),
        "respondents": finding.pair.people.respondents if isinstance(finding, Measured) else 0,
        "more_respondents": respondents,
        "more_samples": samples,
        "guard": "; ".join(dict.fromkeys(guard.cause for guard in guards)),
        "barred": any(guard.fault for guard in guards),
    }


def _summary(source: Source, card: Card, rows: list[Row]) -> Row:
    verdicts = {row["use"]: row["verdict"] for row in rows}
    cautions = wording.cautions(card.values())
    rival = comparisons.rival_sentence({x["use"]: x["against_rival"] for x in rows if x["rival"]})
    pair = source.evidence.reasons or source.evidence.ratings
    return _identity(source) | {
        "matched": pair.matched if pair else True,
        "right_ratings_wrong_reasons": wording.right_ratings_wrong_reasons(verdicts),
        "headline": wording.headline(verdicts, cautions, rival),
        "cautions": "\n".join(cautions),
        "against_rival": rival,
    }
