"""From the audit's tables to the arrays of the verdict."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reasonpath.audit.verdict.groups import Subgroups, subgroups_of
from reasonpath.audit.verdict.sides import Pair, Side, cumulative, mentions
from reasonpath.audit.verdict.uses import Evidence
from reasonpath.columns import ABSENT, BLANK, CELL, OK, with_role
from reasonpath.reasons.codebook import Codebook
from reasonpath.stats.bootstrap import cluster_sums
from reasonpath.study.design import Design


@dataclass(frozen=True)
class Answers:
    """One kind of answer, row by row: its values, and which rows are usable or failed."""

    values: np.ndarray
    usable: np.ndarray
    failed: np.ndarray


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
        ours, theirs = (pd.MultiIndex.from_frame(x[CELL].astype(str)) for x in (self.cells, table))
        return ours.get_indexer(theirs)


@dataclass(frozen=True)
class Source:
    name: str
    evidence: Evidence
    answers: pd.DataFrame | None = None  # None for a reference row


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
    for name, table in usable_rows(people, answers):
        ratings = pair_of(people, "ratings", table, simulated_ratings(table, people.design))
        reasons = pair_of(people, "reasons", table, simulated_reasons(table, people.core))
        yield Source(name, Evidence(ratings, reasons if people.core else None), table)


def usable_rows(people: People, answers: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each source's rows that can stand beside people's: no extra twin, and no new concept."""
    if answers.empty:
        return
    seen = people.concepts[np.unique(people.everyone.concept)]
    for name, table in answers.groupby("source", sort=False):
        kept = table["concept"].astype(str).isin(seen) & (_weights(table) > 0)
        yield str(name), table[kept & ~table["extra"] if "extra" in table else kept]


def _weights(table: pd.DataFrame) -> np.ndarray:
    return _numbers(table, ["weight"])[:, 0] if "weight" in table else np.ones(len(table))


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
    values = np.where(np.isnan(values).any(axis=1, keepdims=True), plain, values)
    usable = answered(table) & ~np.isnan(values).any(axis=1)
    return Answers(values, usable, ~usable if usable.any() else ~answered(table))


def simulated_reasons(table: pd.DataFrame, core: list[str]) -> Answers:
    status = table["reason_status"] if "reason_status" in table else pd.Series(ABSENT, table.index)
    coded, replied = _coded(table, core, status), answered(table)
    return Answers(coded.values, coded.usable & replied, coded.failed | ~replied)


def answered(table: pd.DataFrame) -> np.ndarray:
    return table["status"].isin([OK, BLANK]).to_numpy()


def _coded(table: pd.DataFrame, core: list[str], status: pd.Series) -> Answers:
    signs = _numbers(table, with_role("Z", core))
    usable = status.isin([OK]).to_numpy() & ~np.isnan(signs).any(axis=1) & bool(core)
    silent = (status.isin([BLANK, ABSENT]) | status.isna()).to_numpy() | (not core)
    return Answers(mentions(signs), usable, ~usable & ~silent)


def _numbers(table: pd.DataFrame, columns: list[str]) -> np.ndarray:
    return table.reindex(columns=columns).to_numpy(dtype=float, na_value=np.nan)


def pair_of(people: People, kind: str, table: pd.DataFrame, answers: Answers) -> Pair | None:
    """A twin carries its person's weight. A member of an unmatched panel carries its own."""
    if not answers.usable.any() and not _only_failures(answers, table):
        return None
    human: Answers = getattr(people, kind)
    concept = people.concepts.get_indexer(table["concept"].astype(str))
    failed = max(_failed_share(answers, concept), _failed_share(human, people.everyone.concept))
    if "matched" in table and not table["matched"].all():
        return replace(_unmatched(people, kind, table, answers, concept), failed=failed)
    rows = people.rows_of(table)
    keep = answers.usable & (rows >= 0) & human.usable[rows]
    ours = people.side(kind, np.unique(rows[keep]))
    theirs = averaged(ours, answers.values[keep], rows[keep])
    return Pair(ours, theirs, True, failed, people.subgroups.groups)


def _only_failures(answers: Answers, table: pd.DataFrame) -> bool:
    """Nothing is usable because of failures, not because the source gives no such answers."""
    replied = answered(table)
    return bool(answers.failed[replied].any() or (len(table) and not replied.any()))


def _failed_share(answers: Answers, concept: np.ndarray) -> float:
    """The worst concept's, so that failures cannot hide by falling on one of them."""
    tried = np.bincount(concept, answers.usable | answers.failed)
    failed = np.bincount(concept, answers.failed)
    overall = failed.sum() / max(tried.sum(), 1)
    judged = tried >= 20  # in fewer, a stray failure would look like many
    return float(np.max(failed[judged] / tried[judged], initial=overall))


def _unmatched(
    people: People, kind: str, table: pd.DataFrame, answers: Answers, concept: np.ndarray
) -> Pair:
    subgroups = people.subgroups.present_in(table)
    table, concept = table[answers.usable], concept[answers.usable]
    unit = pd.factorize(table["respondent"], sort=True)[0] + len(people.cells)
    cell = unit * len(people.concepts) + concept
    first = np.unique(cell, return_index=True)[1]
    ones = np.ones(len(first))
    member = subgroups.members(table.iloc[first])
    shell = Side(unit[first], concept[first], _weights(table)[first], ones[:, None], member, ones)
    ours = people.side(kind)
    shared = [group in subgroups.groups for group in people.subgroups.groups]
    ours = replace(ours, member=ours.member[:, np.array(shared, dtype=bool)])
    theirs = averaged(shell, answers.values[answers.usable], cell)
    return Pair(ours, theirs, False, groups=subgroups.groups)


def averaged(cells: Side, values: np.ndarray, cell: np.ndarray) -> Side:
    """`cells` with the mean of each one's samples. They must be in the order of `cell`'s values."""
    if not len(cell):
        return replace(cells, values=values)
    samples = np.unique(cell, return_counts=True)[1][:, None]
    mean = cluster_sums(values, cell) / samples
    spread = np.maximum(cluster_sums(values**2, cell) / samples - mean**2, 0)
    return replace(
        cells, values=mean, samples=samples[:, 0], noise=spread / np.maximum(samples - 1, 1)
    )
