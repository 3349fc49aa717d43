"""Everything that the pipelines found, gathered for the report."""

from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from reasonpath.reasons.codings import Coding, Codings
from reasonpath.simulate.generate import first_run
from reasonpath.study.design import Design

Tables = dict[str, pd.DataFrame]

METHODS = {
    "human": "People's reasons",
    "zero": "No reasons",
    "shuffled": "Shuffled reasons",
    "shuffled_within_concept": "Shuffled within concept",
    "majority_z": "Its reasons, by majority",
    "mean_z": "Its reasons, averaged",
    "native": "Its own ratings",
}


@dataclass(frozen=True)
class Results:
    """`tables` holds every coding's results; indexing gives the primary coding's."""

    design: Design
    codings: Codings
    seed: int
    tables: Tables
    checks: Tables
    plan: Tables

    def __getitem__(self, name: str) -> pd.DataFrame:
        return self._primary_tables[name]

    def __contains__(self, name: str) -> bool:
        return name in self.tables

    def on(self, question: str) -> "Results":
        """The same results, as seen from another rated question."""
        own = self.codings.by_question[question]
        codings = Codings(items=[own, *(one for one in self.codings.items if one is not own)])
        return replace(self, design=self.design.on(question), codings=codings)

    @property
    def coding(self) -> Coding:
        return self.codings.primary

    @property
    def simulators(self) -> list[str]:
        return list(self["simulators"]["source"])

    @cached_property
    def answers(self) -> pd.DataFrame:
        return first_run(self["answers"])

    def of(self, name: str, source: str) -> pd.DataFrame:
        table = self[name]
        return table[table["source"] == source].drop(columns="source")

    def concept_label(self, concept: str) -> str:
        label = self.design.concepts[concept].label
        return f"{concept}: {label}" if label and label != concept else concept

    @cached_property
    def _primary_tables(self) -> Tables:
        coded = {name for name, table in self.tables.items() if "coding" in table}
        by_coding = {name: self.coding.rows(self.tables[name]) for name in coded - _ACROSS_CODINGS}
        return self.tables | by_coding


_ACROSS_CODINGS = {"finding_tests", "coder_risk"}
