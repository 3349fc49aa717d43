"""What each source can be trusted for, as tables."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from reasonpath.audit.verdict import planning, wording
from reasonpath.audit.verdict.frames import (
    People,
    Source,
    promoted_mentions,
    read_people,
    read_sources,
)
from reasonpath.audit.verdict.overview import FIGURES, figures
from reasonpath.audit.verdict.references import REFERENCES, reference_sources
from reasonpath.audit.verdict.skill import supervised_ceiling
from reasonpath.audit.verdict.uses import UNDECIDED, USES, Finding, Guard, VerdictSettings, assess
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
}
_OVERVIEW = {
    "source": "str",
    "reference": "bool",
    "matched": "bool",
    **dict.fromkeys(FIGURES, "float"),
    "right_ratings_wrong_reasons": "bool",
    "headline": "str",
}


def judge(
    cells: pd.DataFrame,
    answers: pd.DataFrame,
    design: Design,
    codebook: Codebook,
    promoted: pd.DataFrame,
    settings: VerdictSettings,
    seed: int,
    uses: Sequence[str] = USES,
    references: bool = True,
) -> dict[str, pd.DataFrame]:
    """`verdicts`, one row a source and use, and `overview`, one row a source.

    `low` and `high` bound a 90% interval; a limit that the data cannot set is NaN. The seed moves
    only `another_person` and the split-half reference, never a simulator's verdict.
    """
    if unknown := [use for use in uses if use not in USES]:
        raise InputError(f"Unknown use {unknown[0]!r}: choose from {', '.join(USES)}.")
    people = read_people(cells, design, codebook)
    promotes = promoted_mentions(people, promoted)
    sources = list(read_sources(people, answers))
    if references:
        _refuse_reserved(sources)
        sources += reference_sources(people, promotes, seed)
    ceiling = supervised_ceiling(people) if "people" in uses else math.nan
    verdicts, overview = [], []
    for source in sources:
        rows = verdict_rows(source, people, uses, settings)
        verdicts += rows
        overview.append(_summary(source, rows) | figures(source, people, promotes, ceiling, seed))
    return {
        "verdicts": typed_table(verdicts, VERDICTS),
        "overview": typed_table(overview, _OVERVIEW),
    }


def verdict_rows(
    source: Source, people: People, uses: Sequence[str], settings: VerdictSettings
) -> list[dict[str, Any]]:
    """One source's rows of the verdicts table."""
    tolerances = people.design.tolerances.on_scale(people.design.scale)
    findings = [assess(use, source.evidence, tolerances, settings) for use in uses]
    if getattr(people.design, "sides_joined", False):
        findings = [_with_sides_joined(finding) for finding in findings]
    return [_identity(source) | _verdict_row(finding, people) for finding in findings]


def _with_sides_joined(finding: Finding) -> Finding:
    if finding.use in ("ratings", "winner", "subgroups"):
        return finding
    cause = "likes and dislikes are read as one text (give each its own question, with a `side`)"
    return replace(finding, guards=[Guard(cause), *finding.guards])


def typed_table(rows: list[dict[str, Any]], columns: dict[str, str]) -> pd.DataFrame:
    """The same columns and types whether or not there are rows."""
    return pd.DataFrame(rows, columns=list(columns)).astype(columns)


def _refuse_reserved(sources: list[Source]) -> None:
    for source in sources:
        if source.name in REFERENCES:
            raise InputError(
                f"The panel name {source.name!r} belongs to a reference row: rename the panel."
            )


def _identity(source: Source) -> dict[str, Any]:
    return {"source": source.name, "reference": source.answers is None}


def _verdict_row(finding: Finding, people: People) -> dict[str, Any]:
    verdict = finding.verdict()
    growth = planning.growth_needed(finding) if verdict == UNDECIDED else math.inf
    respondents = planning.more_respondents(finding, growth)
    samples = planning.more_samples(finding, growth) if math.isfinite(growth) else math.nan
    limits = finding.interval._asdict()
    return {
        "use": finding.use,
        "verdict": verdict,
        **{name: value if math.isfinite(value) else math.nan for name, value in limits.items()},
        "tolerance": finding.tolerance,
        "sentence": wording.sentence(finding, verdict, people, respondents, samples),
        "respondents": finding.pair.people.respondents if finding.pair else 0,
        "more_respondents": respondents,
        "more_samples": samples,
        "guard": "; ".join(guard.cause for guard in finding.guards),
    }


def _summary(source: Source, rows: list[dict[str, Any]]) -> dict[str, Any]:
    verdicts = {row["use"]: row["verdict"] for row in rows}
    pair = source.evidence.reasons or source.evidence.ratings
    return _identity(source) | {
        "matched": pair.matched if pair else True,
        "right_ratings_wrong_reasons": wording.right_ratings_wrong_reasons(verdicts),
        "headline": wording.headline(verdicts),
    }
