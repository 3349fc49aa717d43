"""Everything that the simulators are worth on one rated question."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from reasonpath.audit.verdict.frames import People, read_people
from reasonpath.audit.verdict.scorecard import VerdictSettings
from reasonpath.columns import HUMAN
from reasonpath.reasons.codebook import Codebook
from reasonpath.stats.seeds import rng_for
from reasonpath.study.design import Design
from reasonpath.worth import headline, twins
from reasonpath.worth.cells import Cells, Simulator, people_cells, read_simulators
from reasonpath.worth.estimates import Row, Rows, plain_rows, worth_figures
from reasonpath.worth.forecast import forecast, mean_line
from reasonpath.worth.line import MIN_PAST
from reasonpath.worth.notes import Note
from reasonpath.worth.plan import Fieldwork, plan
from reasonpath.worth.pool import pooled
from reasonpath.worth.record import FORECAST, conformed, own_record
from reasonpath.worth.repaired import audit_repair, repair_new
from reasonpath.worth.screen import screen_rows
from reasonpath.worth.settings import WorthSettings
from reasonpath.worth.tables import as_tables
from reasonpath.worth.track import track
from reasonpath.worth.unmatched import shrinkage_rows

NO_LLM = "category_norm"
_POOLING = {"audit": "str", "wave": "int64", "synthetic": "bool", "stimulus": "int64"}


@dataclass(frozen=True)
class Assessment:
    """`design` has the question in focus. `models` names what each simulator runs on."""

    cells: pd.DataFrame
    answers: pd.DataFrame
    design: Design
    codebook: Codebook
    history: pd.DataFrame
    models: Mapping[str, str]
    settings: WorthSettings
    verdict: VerdictSettings
    seed: int

    def findings(self) -> tuple[Rows, list[pd.DataFrame]]:
        """The tables' rows, and each simulator's pooled record."""
        rows: Rows = defaultdict(list)

        def add(found: Rows, source: str) -> None:
            labels = {"source": source, "question": self.design.asked}
            for name, more in found.items():
                rows[name] += [labels | row for row in more]

        counts = {concept: {"worth": mean.count} for concept, mean in self._ours.means.items()}
        add(plain_rows(self._ours.means, counts, self._people, method="people"), HUMAN)
        records = []
        for simulator in read_simulators(self._people, self.answers):
            found = list(self._on_fielded_concepts(simulator))
            if simulator.gives_ratings:
                record, more = self._across_concepts(simulator)
                records.append(record)
                found += more
            for some in found:
                add(some, simulator.name)
        add({"estimates": _no_llm_estimates(rows["forecasts"])}, NO_LLM)
        return rows, records

    @cached_property
    def _people(self) -> People:
        return read_people(self.cells, self.design, self.codebook)

    @cached_property
    def _ours(self) -> Cells:
        return people_cells(self._people)

    @cached_property
    def _rival(self) -> headline.Link | None:
        return headline.rival_link(self._ours, self._people)

    @property
    def _is_main(self) -> bool:
        return self.design.asked == self.design.rated[0]

    def _on_fielded_concepts(self, simulator: Simulator) -> Iterator[Rows]:
        alone = headline.alone(self._ours, simulator.cells)
        # On a concept that people did not rate, its worth is unchecked.
        worth = dict.fromkeys(self._ours.rows, worth_figures(alone[0])) if alone else {}
        yield plain_rows(simulator.cells.means, worth, self._people, method="simulator")
        if alone:
            yield {"worth": headline.alone_rows(*alone)}
        if simulator.matched:
            yield from self._blend(simulator)
        else:
            rows, note = shrinkage_rows(self._ours, simulator, self._people)
            yield rows | _noted([note]) | self._plan(simulator, 0.0)

    def _blend(self, simulator: Simulator) -> Iterator[Rows]:
        concepts = twins.twinned_concepts(self._ours, simulator, self._people)
        obstacle = twins.obstacle(concepts, simulator)
        if obstacle:
            yield _noted([obstacle])
        else:
            yield twins.blend_rows(concepts, self._people)
            yield _noted(twins.weights_note(self._ours, simulator))
        if concepts:
            link = headline.link([(one.people, one.twins) for one in concepts.values()])
            yield {
                "worth": headline.twins_rows([*concepts.values()], link, self._rival, not obstacle)
            }
            yield self._plan(simulator, link.assured)

    def _plan(self, simulator: Simulator, explained: float) -> Rows:
        spreads = [x.variance[0] * x.count[0] for x in self._ours.means.values() if x.count[0] > 1]
        if not self._is_main or not spreads:
            return {}
        calls = simulator.samples * len(self._ours.unit) / self._people.everyone.respondents
        work = Fieldwork(float(np.mean(spreads)), explained, calls, self.design.scale)
        return {"plans": [plan(work, self.settings)]}

    def _across_concepts(self, simulator: Simulator) -> tuple[pd.DataFrame, list[Rows]]:
        """The pooled record, with this audit's forecasts in it, and what follows from it."""
        labels = {"model": self.models.get(simulator.name, ""), "codebook": self.codebook.hash}
        own = own_record(self._ours, simulator.cells, self._people, source=simulator.name, **labels)
        record, notes = pooled(own, self.history, self.design)
        new = record[(record["wave"] == len(self.design.history)) & record["people_mean"].isna()]
        outcomes, drift = track(record, self.design.scale)
        forecasts, cautions = forecast(new, record, self.design.scale)
        estimates = [row | {"method": "forecast", "base": None} for row in forecasts]
        found = [
            {"past_forecasts": outcomes, "forecasts": forecasts, "estimates": estimates},
            _noted(notes + drift + cautions),
            *self._repair(simulator, record, new),
        ]
        if self._is_main and len(new):
            rng = rng_for(self.seed, "screen")
            found.append(screen_rows(new, mean_line(record, new), self.settings.shortlist, rng))
        return _with_forecasts(record, new, forecasts), found

    def _repair(self, simulator: Simulator, record: pd.DataFrame, new: pd.DataFrame) -> list[Rows]:
        found = {}
        if record["stimulus"][record["people_mean"].notna()].nunique() > MIN_PAST:
            answers = self.answers[self.answers["source"] == simulator.name]
            given = self._ours, self._people, answers, self.codebook, self.verdict
            found = audit_repair(record, *given, rng_for(self.seed, "repair"))
        if found:
            return [found, repair_new(record, new, self._people) if len(new) else {}]
        sentence = (
            f"{simulator.name} is not repaired: that takes {MIN_PAST} concepts to learn from, and "
            "another in this study, rated by other people, to test on."
        )
        return [_noted([Note("repair", "too_few_past", sentence)])]


def worth_tables(assessments: Iterable[Assessment]) -> dict[str, pd.DataFrame]:
    """Those of `tables.COLUMNS`, this audit's `track_record`, and the `pooled_record`."""
    rows: Rows = defaultdict(list)
    records, now = [pd.DataFrame(columns=list(_POOLING)).astype(_POOLING)], 0
    for assessment in assessments:
        found, pooled_records = assessment.findings()
        records += pooled_records
        now = len(assessment.design.history)
        for name, more in found.items():
            rows[name] += more
    record = conformed(pd.concat(records, ignore_index=True))
    own = record[record["wave"] == now].drop(columns=list(_POOLING))
    return as_tables(rows) | {"track_record": own, "pooled_record": record}


def _noted(notes: list[Note]) -> Rows:
    return {"worth_notes": [note._asdict() for note in notes]}


def _no_llm_estimates(forecasts: list[Row]) -> list[Row]:
    """Once for each concept, from the longest history that any simulator has."""
    longest = sorted(forecasts, key=lambda row: row["past_concepts"])
    return [
        {"concept": concept, "measure": measure, "method": "forecast"}
        | {name: row[f"no_llm_{name}"] for name in ("estimate", "low", "high", "worth")}
        for (concept, measure), row in {(x["concept"], x["measure"]): x for x in longest}.items()
    ]


def _with_forecasts(record: pd.DataFrame, new: pd.DataFrame, forecasts: list[Row]) -> pd.DataFrame:
    if means := [row for row in forecasts if row["measure"] == "mean"]:
        record, places = record.copy(), dict(zip(new["concept"], new.index, strict=True))
        ends = [[row["estimate"], row["low"], row["high"]] for row in means]
        record.loc[[places[row["concept"]] for row in means], FORECAST] = ends
    return record
