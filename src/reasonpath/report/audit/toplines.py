"""Each closed question's figures by concept: people's, each simulator's, and their difference."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from reasonpath.audit.verdict.frames import read_people
from reasonpath.columns import HUMAN, OK
from reasonpath.report.audit.results import Results
from reasonpath.simulate.generate import first_run
from reasonpath.stats.bootstrap import cluster_sums
from reasonpath.stats.means import Mean, weighted_mean
from reasonpath.study.kinds import KINDS
from reasonpath.study.questions import SCALE, Question
from reasonpath.worth.cells import RATINGS, people_cells, read_simulators

MEAN, TOP_TWO, SHARE, PLACE = "mean", "top2", "share", "place"
FEWEST_MARKED = 10  # answers on each side; fewer that happen to agree would look precise

_COLUMNS = {
    **dict.fromkeys(["question", "concept", "measure", "answer", "source"], "str"),
    **dict.fromkeys(["estimate", "low", "high"], "float"),
    "base": "int",
    **dict.fromkeys(["difference", "difference_low", "difference_high"], "float"),
    "differs": "bool",
}
_ROUNDING = 1e-9

Means = Mapping[str, Mapping[str, Mean]]  # by source, then concept


class Measure(NamedTuple):
    name: str
    answer: str = ""
    bounds: tuple[float, float] = (-np.inf, np.inf)


def topline_table(results: Results) -> pd.DataFrame:
    """Intervals are 90%. A twin's difference from people is paired with its person."""
    rows = [row for name in results.design.rated for row in _rated(results.on(name))]
    rows += _unrated(results)
    return pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)


def main_means(results: Results, source: str) -> pd.DataFrame:
    """One source's average on the main question, for each concept."""
    rows = results.of("toplines", source)
    return rows[(rows["question"] == results.design.asked) & (rows["measure"] == MEAN)]


def _rated(results: Results) -> Iterator[dict[str, Any]]:
    design = results.design
    people = read_people(results["cells"], design, results.coding.codebook)
    sides = {HUMAN: people_cells(people)}
    sides |= {one.name: one.cells for one in read_simulators(people, results.answers)}
    means = {
        source: {people.concepts[k]: mean.columns(RATINGS) for k, mean in cells.means.items()}
        for source, cells in sides.items()
    }
    measures = [Measure(MEAN, bounds=design.scale), Measure(TOP_TWO)]
    return _rows(design.asked, means, measures, list(people.concepts))


def _unrated(results: Results) -> Iterator[dict[str, Any]]:
    design = results.design
    if not design.unrated:
        return
    columns = ["source", "respondent", "question", "concept", "matched", "weight"]
    simulated = first_run(results["all_answers"])
    answers = pd.concat(
        table.loc[(table["status"] == OK) & ~table["extra"], [*columns, "number", "chosen"]]
        for table in (results["human_answers"], simulated)
    )
    answers = _with_units(answers[answers["question"].isin(design.unrated)])
    places = answers.groupby("question").indices
    for name in filter(places.__contains__, design.unrated):
        own = answers.iloc[places[name]]
        values, measures = _measured(own, design.questions[name])
        means: dict[str, dict[str, Mean]] = {HUMAN: {}}
        for (source, concept), rows in own.groupby(["source", "concept"]).indices.items():
            means.setdefault(source, {})[concept] = _mean(own, values, rows)
        yield from _rows(name, means, measures, ["", *design.concepts])


def _with_units(answers: pd.DataFrame) -> pd.DataFrame:
    """A twin has its person's number and weight. Other panel members have their own."""
    weights = answers[answers["source"] == HUMAN].groupby("respondent")["weight"].mean()
    theirs = answers["respondent"].map(weights).where(answers["matched"])
    panel = answers["source"].mask(answers["matched"], HUMAN)
    units = answers.assign(panel=panel).groupby(["panel", "respondent"]).ngroup()
    answers = answers.assign(unit=units, weight=np.where(theirs.isna(), answers["weight"], theirs))
    return answers[answers["weight"] > 0].reset_index(drop=True)


def _measured(answers: pd.DataFrame, question: Question) -> tuple[np.ndarray, list[Measure]]:
    kind, numbers = KINDS[question.kind], answers["number"].to_numpy()
    if question.kind == SCALE:
        low, high = question.ends
        below_top = high - 2 if high - low >= 3 else high - 1
        values = np.column_stack([numbers, np.clip(numbers - below_top, 0, 1)])
        return values, [Measure(MEAN, bounds=question.ends), Measure(TOP_TWO)]
    if kind.field == "number":
        return numbers[:, None], [Measure(MEAN, bounds=question.scale or (-np.inf, np.inf))]
    encoded = kind.encode(answers["chosen"], question, answers["chosen"])
    if question.kind == "rank":
        last = encoded.shape[1]
        places = last - (last - 1) * encoded.to_numpy()
        return places, [Measure(PLACE, option, (1, last)) for option in encoded]
    return encoded.to_numpy(), [Measure(SHARE, option) for option in encoded]


def _mean(answers: pd.DataFrame, values: np.ndarray, rows: np.ndarray) -> Mean:
    """A respondent's samples count as one answer."""
    units, first, place, samples = np.unique(
        answers["unit"].to_numpy()[rows], return_index=True, return_inverse=True, return_counts=True
    )
    averaged = cluster_sums(values[rows], place) / samples[:, None]
    return weighted_mean(averaged, answers["weight"].to_numpy()[rows][first], units)


def _rows(
    question: str, means: Means, measures: list[Measure], concepts: list[str]
) -> Iterator[dict[str, Any]]:
    shares = np.array([one.name in (TOP_TWO, SHARE) for one in measures])
    bounds = np.array([one.bounds for one in measures]).T
    for concept in concepts:
        ours = means[HUMAN].get(concept)
        for source, mean in ((s, own[concept]) for s, own in means.items() if concept in own):
            ends = np.where(shares, mean.share_interval(), np.clip(mean.interval(), *bounds))
            apart, differs = np.full_like(ends, np.nan), np.zeros(len(measures), dtype=bool)
            if ours and source != HUMAN:
                apart = np.array((mean - ours).interval())
                differs = (apart[1] > _ROUNDING) | (apart[2] < -_ROUNDING)
                differs &= np.minimum(mean.count, ours.count) >= FEWEST_MARKED
            for k in np.flatnonzero(mean.count):
                labels = [question, concept, measures[k].name, measures[k].answer, source]
                figures = [*ends[:, k], mean.count[k], *apart[:, k], differs[k]]
                yield dict(zip(_COLUMNS, labels + figures, strict=True))
