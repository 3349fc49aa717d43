"""The audit of a repaired simulator, beside the raw one and one with no LLM."""

from dataclasses import replace

import numpy as np
import pandas as pd

from reasonpath.audit.verdict.evidence import Evidence
from reasonpath.audit.verdict.frames import People, Source, read_people, read_sources
from reasonpath.audit.verdict.scorecard import VerdictSettings, verdict_rows
from reasonpath.audit.verdict.sides import Pair
from reasonpath.reasons.codebook import Codebook
from reasonpath.worth.cells import Cells, signed_reasons
from reasonpath.worth.estimates import Row, Rows
from reasonpath.worth.holdout import held_out_repair
from reasonpath.worth.repair import repair

GAPS = ("ratings", "reasons")
# A repair corrects each concept's totals. It keeps their order, and says nothing of individuals.
_TOTALS = ("ratings", "reasons", "themes", "objections")


def audit_repair(
    record: pd.DataFrame,
    ours: Cells,
    people: People,
    answers: pd.DataFrame,
    codebook: Codebook,
    settings: VerdictSettings,
    rng: np.random.Generator,
) -> Rows:
    """`record` and `answers` are one simulator's."""
    held = held_out_repair(record, ours, people, rng)
    scored = held.scored & ~np.isnan(held.repaired[ours.concept, 0])
    if not scored.any():
        return {}
    tested = read_people(people.cells[scored], people.design, codebook)
    order = people.concepts.get_indexer(tested.concepts)
    repaired, norm = (_source(x[order], tested) for x in (held.repaired, held.norm))
    verdicts = verdict_rows(repaired, tested, _TOTALS, settings)
    rows = {"repaired": [row for row in verdicts if row["use"] in GAPS]}
    for version, source in {"raw": next(read_sources(tested, answers)), "no_llm": norm}.items():
        rows[version] = verdict_rows(source, tested, GAPS, settings)
    done = {row["use"] for row in rows["repaired"] if not np.isnan(row["estimate"])}
    concepts = len(np.unique(tested.everyone.concept))
    gaps = [
        _unnamed(row) | {"version": version, "concepts": concepts}
        for version in ("raw", "repaired", "no_llm")
        for row in rows[version]
        if row["use"] in done
    ]
    shares = _share_rows(people.concepts, held.repaired, people, new=False)
    judged = [_unnamed(row) for row in verdicts if row["use"] == "ratings" or "reasons" in done]
    return {"repair_gaps": gaps, "repaired_verdicts": judged} | shares


def repair_new(record: pd.DataFrame, new: pd.DataFrame, people: People) -> Rows:
    past = record[~record["stimulus"].isin(new["stimulus"])]
    repaired = repair(past, new, people.design.points, people.core)[0]
    return _share_rows(pd.Index(new["concept"]), repaired, people, new=True)


def _source(shares: np.ndarray, people: People) -> Source:
    def pair(kind: str, values: np.ndarray) -> Pair | None:
        side = people.side(kind)
        side = side.take(~np.isnan(values[side.concept]).any(axis=1))
        return Pair(side, replace(side, values=values[side.concept]), True) if len(side) else None

    points = len(people.design.points)
    ratings = pair("ratings", shares[:, :points].cumsum(axis=1)[:, :-1])
    return Source("repaired", Evidence(ratings, pair("reasons", shares[:, points:])))


def _unnamed(row: Row) -> Row:
    return {key: value for key, value in row.items() if key != "source"}


def _share_rows(concepts: pd.Index, shares: np.ndarray, people: People, new: bool) -> Rows:
    answers: list[Row] = [{"rating": point} for point in people.design.points]
    answers += [{"reason": name, "sign": sign} for name, sign in signed_reasons(people.core)]
    rows = [
        {"concept": concepts[row], "new": new, "share": shares[row, column]} | answers[column]
        for row, column in np.argwhere(~np.isnan(shares))
    ]
    return {
        "repaired_ratings": [row for row in rows if "rating" in row],
        "repaired_reasons": [row for row in rows if "reason" in row],
    }
