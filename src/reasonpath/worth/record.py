"""An audit's track record: each concept's aggregates, from people and from each simulator."""

from pathlib import Path

import numpy as np
import pandas as pd

from reasonpath.audit.verdict.frames import People
from reasonpath.audit.verdict.sides import MIN_CELLS
from reasonpath.study.design import Concept
from reasonpath.worth.cells import Cells, signed_reasons

Columns = dict[str, np.ndarray]

FORMAT = 1
SIDES = ("people", "simulator")
WORDS = ["source", "model", "question", "wording", "codebook", "concept", "text", "image"]
FORECAST = ["forecast", "forecast_low", "forecast_high"]
NUMBERS = [
    *["format", "scale_low", "scale_high"],
    *["people_mean", "people_top2", "people_sd", "people_base"],
    *["simulator_mean", "simulator_top2", "simulator_base"],
    *FORECAST,
]


def conformed(record: pd.DataFrame) -> pd.DataFrame:
    """Every fixed column, typed, and then the shares (`people:3`) and features (`X:price`)."""
    further = [column for column in record if column not in {*WORDS, *NUMBERS}]
    record = record.reindex(columns=[*WORDS, *NUMBERS, *further])
    words = [*WORDS, *(column for column in further if column.startswith("X:"))]
    record[words] = record[words].astype("str").fillna("")
    return record.astype(dict.fromkeys(NUMBERS, float))


def share_columns(side: str, points: list[int], core: list[str]) -> list[str]:
    reasons = [f"{'+' if sign > 0 else '-'}{reason}" for reason, sign in signed_reasons(core)]
    return [f"{side}:{answer}" for answer in (*points, *reasons)]


def own_record(ours: Cells, theirs: Cells, people: People, **labels: str) -> pd.DataFrame:
    """A concept that only the simulator rated has no figures for people."""
    design = people.design
    figures = aggregates(ours, "people", people) | aggregates(theirs, "simulator", people)
    rated = figures["simulator_base"] > 0
    names = list(people.concepts[rated])
    shown = [design.concepts.get(name, Concept()) for name in names]
    words = labels | {"question": design.asked, "wording": design.question, "concept": names}
    numbers = {"format": FORMAT, "scale_low": design.scale[0], "scale_high": design.scale[1]}
    columns = dict.fromkeys([*WORDS, *NUMBERS], np.nan) | words | _about(shown) | numbers
    return pd.DataFrame(columns | {name: column[rated] for name, column in figures.items()})


def aggregates(cells: Cells, side: str, people: People) -> Columns:
    """One value for each of the study's concepts, which is NaN where there are too few ratings."""
    points, concepts = np.array(people.design.points), len(people.concepts)
    profiles = cells.profiles(concepts)
    base = np.bincount(cells.concept, ~np.isnan(cells.values[:, 0]), concepts)
    # The figures of a handful of people would be close to their own answers.
    thin = base < (MIN_CELLS if side == "people" else 1)
    profiles[thin] = np.nan
    figures = summarised(profiles[:, : len(points)], points, people.design.top_two, side)
    shares = zip(share_columns(side, list(points), people.core), profiles.T, strict=True)
    return figures | {f"{side}_base": np.where(thin, np.nan, base)} | dict(shares)


def summarised(shares: np.ndarray, points: np.ndarray, top_two: int, side: str) -> Columns:
    figures = {"mean": shares @ points, "top2": shares @ (points >= top_two)}
    if side == "people":
        figures["sd"] = np.sqrt(np.maximum(shares @ points**2 - figures["mean"] ** 2, 0))
    return {f"{side}_{name}": column for name, column in figures.items()}


def _about(concepts: list[Concept]) -> dict[str, list[str]]:
    features = dict.fromkeys(name for concept in concepts for name in concept.features)
    return {
        "text": [concept.text for concept in concepts],
        "image": [Path(concept.image or "").name for concept in concepts],
    } | {f"X:{name}": [str(x.features.get(name, "")) for x in concepts] for name in features}
