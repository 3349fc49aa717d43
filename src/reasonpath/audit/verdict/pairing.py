"""Setting a source's answers beside people's, and counting what it left out."""

from dataclasses import dataclass, replace

import numpy as np

from reasonpath.audit.verdict.links import linked
from reasonpath.audit.verdict.sides import MIN_CELLS, Group, Pair, Side, averaged, axis_of

_JUDGED = 20  # answers to a concept; in fewer, a stray failure would look like many


@dataclass(frozen=True)
class Answers:
    """One kind of answer, row by row: its values, and which rows are usable or failed."""

    values: np.ndarray
    usable: np.ndarray
    failed: np.ndarray


@dataclass(frozen=True)
class Placed:
    """People's cells and a source's rows. A twin has its person's number, weight and groups."""

    people: Side
    rows: Side
    cell: np.ndarray | None  # each row's place in `people`; None for an unmatched panel
    groups: tuple[Group, ...] = ()
    drawn: bool = False  # whom it covers was drawn, so it owes rows for those people alone

    def pair(self, kind: str, human: Answers, answers: Answers) -> Pair:
        everyone = replace(self.people, values=human.values).take(human.usable)
        if self.cell is None:
            ours, theirs = everyone, self._members(answers)
        else:
            kept = answers.usable & human.usable[self.cell]
            ours = replace(self.people, values=human.values).take(np.bincount(self.cell[kept]) > 0)
            theirs = averaged(ours, answers.values[kept], self.cell[kept], axis_of(ours, kind))
        owed, absent = self._owed(human)
        failed = max(
            self._failed_share(answers, absent), _worst_share(*self._counts(human, self.people))
        )
        given = np.bincount(theirs.concept, minlength=len(owed))
        # A concept that it passes over drops out of the comparison, but people may still prefer it.
        partial = len(ours) < len(everyone) or (given[everyone.concepts] < MIN_CELLS).any()
        return Pair(
            ours,
            theirs,
            self.cell is not None,
            failed,
            self.groups,
            everyone=everyone if partial else None,
            omitted=float(absent.sum() / max(owed.sum(), 1)),
            skipped=tuple(
                np.flatnonzero((owed >= MIN_CELLS) & (given < np.minimum(MIN_CELLS, owed / 2)))
            ),
        )

    def links(self, people: Side, ratings: Answers, reasons: Answers) -> Pair:
        """A slope needs each rating beside the reasons given with it, so samples stay apart."""
        both = ratings.usable & reasons.usable
        theirs = linked(self.rows.take(both), ratings.values[both], reasons.values[both])
        return Pair(people, theirs, matched=False)

    def _members(self, answers: Answers) -> Side:
        rows = self.rows.take(answers.usable)
        cell = rows.unit * self._concepts + rows.concept
        first = np.unique(cell, return_index=True)[1]
        return averaged(rows.take(first), answers.values[answers.usable], cell, None)

    @property
    def _concepts(self) -> int:
        return int(self.people.concept.max(initial=0)) + 1

    def _owed(self, human: Answers) -> tuple[np.ndarray, np.ndarray]:
        """By concept: the answers that it owes; and, where it gives any, those with no row."""
        concept, size = self.people.concept, self._concepts
        if self.cell is None:
            return np.bincount(concept, human.usable, size) * (not self.drawn), np.zeros(size)
        owed = human.usable & (np.isin(self.people.unit, self.rows.unit) if self.drawn else True)
        absent = owed & (np.bincount(self.cell, minlength=len(concept)) == 0)
        covered = np.bincount(self.rows.concept, minlength=size) > 0
        return np.bincount(concept, owed, size), np.bincount(concept, absent, size) * covered

    def _counts(self, answers: Answers, rows: Side) -> tuple[np.ndarray, np.ndarray]:
        tried = answers.usable | answers.failed
        failed, tried = (
            np.bincount(rows.concept, x, self._concepts) for x in (answers.failed, tried)
        )
        return failed, tried

    def _failed_share(self, answers: Answers, absent: np.ndarray) -> float:
        failed, tried = self._counts(answers, self.rows)
        if self.cell is not None and len(self.cell):
            absent = absent * len(self.cell) / np.count_nonzero(np.bincount(self.cell))
        return _worst_share(failed + absent, tried + absent)


def _worst_share(failed: np.ndarray, tried: np.ndarray) -> float:
    """The worst concept's, so that failures cannot hide by falling on one of them."""
    judged = tried >= _JUDGED
    return float(np.max(failed[judged] / tried[judged], initial=failed.sum() / max(tried.sum(), 1)))
