"""From the audit's tables to the arrays of the verdict."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from reasonpath.audit.verdict.evidence import Evidence, Setting
from reasonpath.audit.verdict.groups import Subgroups, subgroups_of
from reasonpath.audit.verdict.individuals import ceiling
from reasonpath.audit.verdict.links import linked, objection_costs
from reasonpath.audit.verdict.names import Names, listed, names_of, short
from reasonpath.audit.verdict.pairing import Answers, Placed
from reasonpath.audit.verdict.sides import Side, cumulative, mentions
from reasonpath.columns import ABSENT, BLANK, CELL, OK, with_role
from reasonpath.reasons.codebook import Codebook
from reasonpath.study.design import Design


@dataclass(frozen=True)
class People:
    """Everyone with a positive weight, one row a cell."""

    cells: pd.DataFrame
    design: Design
    core: list[str]
    concepts: pd.Index
    subgroups: Subgroups
    everyone: Side  # its values are the cumulative ratings
    ratings: Answers
    reasons: Answers

    def side(self, kind: str, rows: np.ndarray | None = None) -> Side:
        answers: Answers = getattr(self, kind)
        return replace(self.everyone, values=answers.values).take(
            answers.usable if rows is None else rows
        )

    def rows_of(self, table: pd.DataFrame) -> np.ndarray:
        """Where each row's cell is in `cells`, or -1."""
        unit = self._respondents.get_indexer(table["respondent"].astype(str))
        concept = self.concepts.get_indexer(table["concept"].astype(str))
        keys = np.where((unit >= 0) & (concept >= 0), unit * len(self.concepts) + concept, -1)
        ours = self.everyone.unit * len(self.concepts) + self.everyone.concept
        return pd.Index(ours).get_indexer(keys)

    @cached_property
    def _respondents(self) -> pd.Index:
        return pd.Index(self.cells["respondent"].unique()).astype(str)

    @cached_property
    def links(self) -> Side:
        both = self.ratings.usable & self.reasons.usable
        return linked(
            self.everyone.take(both), self.ratings.values[both], self.reasons.values[both]
        )

    @cached_property
    def words(self) -> float:
        return words_per_answer(self.cells, self.reasons.usable)

    @cached_property
    def names(self) -> Names:
        return names_of(self.design, self.concepts, self.core)

    @cached_property
    def setting(self) -> Setting:
        sides = {kind: self.side(kind) for kind in ("ratings", "reasons")}
        span = self.design.scale[1] - self.design.scale[0]
        return Setting(
            self.names,
            objection_costs(self.links, span) if len(self.links) else None,
            {kind: ceiling(side, kind) for kind, side in sides.items() if len(side)},
            self.design.sides_joined,
        )


@dataclass(frozen=True)
class Source:
    name: str
    evidence: Evidence
    answers: pd.DataFrame | None = None  # None for a reference row
    only: Mapping[str, Evidence] = field(default_factory=dict)  # a rival's uses, and their evidence


def read_people(cells: pd.DataFrame, design: Design, codebook: Codebook) -> People:
    def ratings(table: pd.DataFrame) -> np.ndarray:
        return cumulative(_numbers(table, ["outcome"])[:, 0], design.points)

    return people_of(cells, design, ratings, codebook.core)


def people_of(
    cells: pd.DataFrame,
    design: Design,
    encode: Callable[[pd.DataFrame], np.ndarray],
    core: list[str],
) -> People:
    """`encode` gives each row's closed answer as shares, which are NaN where there is none."""
    weight = _weights(cells)
    cells = cells[weight > 0].assign(weight=weight[weight > 0]).sort_values(CELL, ignore_index=True)
    weight = cells["weight"].to_numpy()
    concepts = pd.Index([*design.concepts]).union(cells["concept"].astype(str).unique(), sort=False)
    values = encode(cells)
    ratings = Answers(values, ~np.isnan(values).any(axis=1), np.zeros(len(cells), dtype=bool))
    subgroups = subgroups_of(cells, weight, design)
    everyone = Side(
        pd.factorize(cells["respondent"])[0],
        concepts.get_indexer(cells["concept"].astype(str)),
        weight,
        ratings.values,
        subgroups.members(cells),
        np.ones(len(cells)),
    )
    reasons = _coded(cells, core, cells.get("status", pd.Series(ABSENT, cells.index)))
    return People(cells, design, core, concepts, subgroups, everyone, ratings, reasons)


def read_sources(people: People, answers: pd.DataFrame) -> Iterator[Source]:
    for name, table, placed in placed_sources(people, answers):
        rated, reasons, links = simulated_ratings(table, people.design), None, None
        ratings = placed.pair("ratings", people.ratings, rated) if gives(rated, table) else None
        if people.core and gives(coded := simulated_reasons(table, people.core), table):
            reasons = placed.pair("reasons", people.reasons, coded)
            links = ratings and placed.links(people.links, rated, coded)
        unplaced = unplaced_members(people, table, placed)
        yield Source(
            name, Evidence(ratings, reasons, links, people.setting, unplaced=unplaced), table
        )


def placed_sources(
    people: People, answers: pd.DataFrame
) -> Iterator[tuple[str, pd.DataFrame, Placed]]:
    """Each source's rows that can stand beside people's: no extra twin, and no new concept."""
    if answers.empty:
        return
    for name, table in answers.groupby("source", sort=False):
        drawn = "drawn" in table and bool(table["drawn"].all())
        if "matched" in table and not table["matched"].all():
            seen = table["concept"].astype(str).isin(people.concepts[people.everyone.concepts])
            table = table[seen & (_weights(table) > 0)]
            yield str(name), table, replace(_members(people, table), drawn=drawn)
        else:
            cell = people.rows_of(table)
            if (cell < 0).any():
                table, cell = table[cell >= 0], cell[cell >= 0]
            rows, groups = people.everyone.take(cell), people.subgroups.groups
            yield str(name), table, Placed(people.everyone, rows, cell, groups, drawn)


def _members(people: People, table: pd.DataFrame) -> Placed:
    """An unmatched panel has its own numbers and weights, and the groups it has columns for."""
    subgroups, ones = people.subgroups.present_in(table), np.ones(len(table))
    unit = pd.factorize(table["respondent"], sort=True)[0] + people.everyone.unit.max(initial=0) + 1
    concept = people.concepts.get_indexer(table["concept"].astype(str))
    rows = Side(unit, concept, _weights(table), ones[:, None], subgroups.members(table), ones)
    shared = np.array([group in subgroups.groups for group in people.subgroups.groups], dtype=bool)
    ours = replace(people.everyone, member=people.everyone.member[:, shared])
    return Placed(ours, rows, None, subgroups.groups)


def unplaced_members(people: People, table: pd.DataFrame, placed: Placed) -> tuple[str, ...]:
    """The subgroup columns that an unmatched panel lacks, or labels in other words."""
    if placed.cell is not None:
        return ()
    said, filled = [], dict(zip(placed.groups, np.any(placed.rows.member, axis=0), strict=True))
    for column, grouping in people.subgroups.groupings.items():
        name, groups = people.names.columns[column], [x for x in filled if x.column == column]
        if not groups:
            said.append(f"the panel does not give {name}")
            continue
        known = {x.casefold() for x in grouping.shares(people.cells, people.everyone.weight)}
        strange = [
            x for x in grouping.shares(table, placed.rows.weight) if x.casefold() not in known
        ]
        if strange and (empty := [group.label for group in groups if not filled[group]]):
            theirs, ours = (
                listed([f'"{short(x)}"' for x in sorted(each)]) for each in (strange, empty)
            )
            said.append(f"for {name} the panel has {theirs} where the study has {ours}")
    return tuple(said)


def promoted_mentions(people: People, promoted: pd.DataFrame) -> np.ndarray | None:
    """Concepts x mentions, from each concept's own text; NaN for a text that was not coded."""
    if promoted.empty:
        return None
    table = promoted.astype({"concept": str}).drop_duplicates("concept").set_index("concept")
    signs = _numbers(table.reindex(people.concepts), with_role("Z", people.core))
    return np.where(np.isnan(signs).any(axis=1, keepdims=True), np.nan, mentions(signs))


def simulated_ratings(table: pd.DataFrame, design: Design) -> Answers:
    values = _numbers(table, with_role("P", design.points)).cumsum(axis=1)[:, :-1]
    plain = cumulative(_numbers(table, ["rating"])[:, 0], design.points)
    return closed_answers(
        table, np.where(np.isnan(values).any(axis=1, keepdims=True), plain, values)
    )


def closed_answers(table: pd.DataFrame, values: np.ndarray) -> Answers:
    usable = _replied(table) & ~np.isnan(values).any(axis=1)
    return Answers(values, usable, ~usable if usable.any() else ~_replied(table))


def simulated_reasons(table: pd.DataFrame, core: list[str]) -> Answers:
    status = table["reason_status"] if "reason_status" in table else pd.Series(ABSENT, table.index)
    coded, replied = _coded(table, core, status), _replied(table)
    return Answers(coded.values, coded.usable & replied, coded.failed | ~replied)


def gives(answers: Answers, table: pd.DataFrame) -> bool:
    """Whether the source gives such answers at all, even if every one of them failed."""
    replied = _replied(table)
    return bool(
        answers.usable.any() or answers.failed[replied].any() or (len(table) and not replied.any())
    )


def words_per_answer(table: pd.DataFrame, rows: np.ndarray) -> float:
    if "text" not in table or not rows.any():
        return np.nan
    words = np.array([len(x.split()) for x in table["text"][rows].fillna("").astype(str).tolist()])
    weight = _weights(table)[rows] * (words > 0)
    return float(np.average(words, weights=weight)) if words.any() else np.nan


def _replied(table: pd.DataFrame) -> np.ndarray:
    return table["status"].isin([OK, BLANK]).to_numpy()


def _coded(table: pd.DataFrame, core: list[str], status: pd.Series) -> Answers:
    signs = _numbers(table, with_role("Z", core))
    usable = status.isin([OK]).to_numpy() & ~np.isnan(signs).any(axis=1) & bool(core)
    silent = (status.isin([BLANK, ABSENT]) | status.isna()).to_numpy() | (not core)
    return Answers(mentions(signs), usable, ~usable & ~silent)


def _weights(table: pd.DataFrame) -> np.ndarray:
    return _numbers(table, ["weight"])[:, 0] if "weight" in table else np.ones(len(table))


def _numbers(table: pd.DataFrame, columns: list[str]) -> np.ndarray:
    values = np.full((len(table), len(columns)), np.nan)
    for place, column in enumerate(columns):
        if column in table:
            values[:, place] = table[column].to_numpy(dtype=float, na_value=np.nan)
    return values
