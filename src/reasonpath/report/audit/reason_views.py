"""How often people and each simulator give each reason, by question, concept and segment."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reasonpath.audit.verdict.frames import People, placed_sources, read_people, simulated_reasons
from reasonpath.audit.verdict.sides import Side
from reasonpath.columns import CELL, HUMAN, role_columns
from reasonpath.reasons.codebook import Codebook
from reasonpath.report.audit.results import Results
from reasonpath.report.tidy import spoken

ALL = -1  # in place of a concept or a segment
FEWEST_IN_SEGMENT = 5  # the figures of fewer would be close to one person's own answer


@dataclass(frozen=True)
class Voice:
    """One source's coded answers. A mention is each reason in favour, then each against."""

    shares: pd.DataFrame  # by concept and segment: `base`, then a column for each mention
    answers: pd.DataFrame  # `concept`, `rating`, `text` and `evidence`
    mentions: np.ndarray  # answers x mentions
    member: np.ndarray  # answers x segments

    @property
    def base(self) -> int:
        return int(self.shares["base"].iloc[0])

    @property
    def overall(self) -> np.ndarray:
        return self.shares.loc[(ALL, ALL)].to_numpy()[1:]


@dataclass(frozen=True)
class ReasonView:
    question: str
    wording: str
    codebook: Codebook
    concepts: list[str]
    segments: list[str]
    voices: dict[str, Voice]  # people first

    @property
    def mentions(self) -> list[tuple[str, str]]:
        """Each one's reason and side."""
        return [(spoken(name), side) for side in ("for", "against") for name in self.codebook.core]

    @property
    def meanings(self) -> list[str]:
        reasons = [self.codebook.reasons[name] for name in self.codebook.core]
        return [one.supports for one in reasons] + [one.blocks for one in reasons]


def reason_views(results: Results) -> list[ReasonView]:
    """One for each rating that has reasons, then for each open question that explains none."""
    views = []
    for name, coding in results.codings.by_question.items():
        if coding.codebook.reasons:
            own = results.on(name)
            views += _view(own, name, own["cells"], own.answers, coding.codebook)
    for name in results.design.other_ends:
        rows = results["coded_other_ends"].query("question == @name").assign(text="", rating=np.nan)
        human = rows["source"] == HUMAN
        people = _as_cells(results, rows[human])
        written = _texts(results, name)
        people, rows = (
            x.drop(columns="text").merge(written, "left") for x in (people, rows[~human])
        )
        views += _view(results, name, people, rows, results.codebooks.items[0])
    return views


def _texts(results: Results, question: str) -> pd.DataFrame:
    people = results["rationales"].assign(source=HUMAN, sample=0, replicate=0)
    keys = ["source", *CELL, "sample", "replicate", "text"]
    both = (people, results["all_answers"])
    return pd.concat(table.loc[table["question"] == question, keys] for table in both)


def _as_cells(results: Results, rows: pd.DataFrame) -> pd.DataFrame:
    about = results["cells"].drop_duplicates("respondent")
    about = about[["respondent", "weight", *dict.fromkeys(results.design.subgroups)]]
    kept = ["source", *CELL, "sample", "replicate", "text", *role_columns(rows, "Z")]
    cells = rows[kept].assign(status=rows["reason_status"], outcome=np.nan)
    return cells.merge(about, "left").fillna({"weight": 1.0})


def _view(
    results: Results,
    question: str,
    cells: pd.DataFrame,
    answers: pd.DataFrame,
    codebook: Codebook,
) -> list[ReasonView]:
    people = read_people(cells, results.design, codebook)
    if not people.reasons.usable.any():
        return []
    return [
        ReasonView(
            question,
            results.design.questions[question].question,
            codebook,
            [results.concept_label(concept) for concept in people.concepts],
            [f"{people.names.columns[x.column]}: {x.label}" for x in people.subgroups.groups],
            dict(_voices(people, answers)),
        )
    ]


def _voices(people: People, answers: pd.DataFrame) -> Iterator[tuple[str, Voice]]:
    groups, ours = people.subgroups.groups, people.side("reasons")
    written = people.cells[people.reasons.usable].rename(columns={"outcome": "rating"})
    yield HUMAN, _voice(ours, ours.member, written, ours, ours.values, ours.member)
    for name, table, placed in placed_sources(people, answers):
        coded = simulated_reasons(table, people.core)
        cells = placed.pair("reasons", people.reasons, coded).simulated
        if not len(cells):
            continue
        # An unmatched panel has only some of the study's segments.
        spread = np.array([[a == b for b in groups] for a in placed.groups], dtype=bool)
        spread = spread.reshape(len(placed.groups), len(groups))
        rows = placed.rows.take(coded.usable)
        given = table[coded.usable], rows, coded.values[coded.usable], rows.member @ spread
        yield name, _voice(cells, cells.member @ spread, *given)


def _voice(
    cells: Side,
    cell_member: np.ndarray,
    table: pd.DataFrame,
    rows: Side,
    mentions: np.ndarray,
    member: np.ndarray,
) -> Voice:
    answers = table.reindex(columns=["rating", "text", "evidence"]).assign(concept=rows.concept)
    answers = answers.astype({"text": "str", "evidence": "str"}).reset_index(drop=True)
    answers = answers.fillna({"text": "", "evidence": "{}"})
    return Voice(_shares(cells, cell_member), answers, mentions > 0, member)


def _shares(cells: Side, member: np.ndarray) -> pd.DataFrame:
    member = np.column_stack([np.ones(len(cells), dtype=bool), member])
    by_concept = pd.Series(cells.concept).groupby(cells.concept).indices
    places, figures = [], []
    for concept, rows in {ALL: np.arange(len(cells)), **by_concept}.items():
        weights, bases = member[rows] * cells.weight[rows, None], member[rows].sum(axis=0)
        kept = np.flatnonzero((bases >= FEWEST_IN_SEGMENT) | (np.arange(len(bases)) == 0))
        shares = weights[:, kept].T @ cells.values[rows] / weights[:, kept].sum(axis=0)[:, None]
        places += [(concept, segment) for segment in kept + ALL]
        figures.append(np.column_stack([bases[kept], shares]))
    index = pd.MultiIndex.from_tuples(places, names=["concept", "segment"])
    return pd.DataFrame(np.vstack(figures), index, ["base", *range(cells.values.shape[1])])
