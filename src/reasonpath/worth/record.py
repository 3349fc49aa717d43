"""An audit's track record: each concept's aggregates, from people and from each simulator."""

from pathlib import Path

import numpy as np
import pandas as pd

from reasonpath.audit.verdict.frames import People
from reasonpath.audit.verdict.sides import MIN_CELLS
from reasonpath.study.design import Concept
from reasonpath.worth.cells import Cells, signed_reasons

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
    simulated = aggregates(theirs, "simulator", people).dropna(subset="simulator_mean")
    asked = aggregates(ours, "people", people)
    # The figures of a handful of people would be close to their own answers.
    record = simulated.join(asked[asked["people_base"] >= MIN_CELLS])
    names = people.concepts[record.index]
    about = [_about(name, design.concepts.get(name, Concept())) for name in names]
    record = record.reset_index(drop=True).join(pd.DataFrame(about))
    scale = {"scale_low": design.scale[0], "scale_high": design.scale[1]}
    question = {"question": design.asked, "wording": design.question}
    return conformed(record.assign(format=FORMAT, **labels, **question, **scale))


def aggregates(cells: Cells, side: str, people: People) -> pd.DataFrame:
    """By the concepts' numbers."""
    points = np.array(people.design.points)
    profiles = cells.profiles().set_axis(share_columns(side, list(points), people.core), axis=1)
    rated = np.bincount(cells.concept, ~np.isnan(cells.values[:, 0]))[profiles.index]
    figures = summarised(profiles.iloc[:, : len(points)], points, people.design.top_two, side)
    return figures.assign(**{f"{side}_base": rated}).join(profiles)


def summarised(shares: pd.DataFrame, points: np.ndarray, top_two: int, side: str) -> pd.DataFrame:
    values = shares.to_numpy()
    figures = {"mean": values @ points, "top2": values @ (points >= top_two)}
    if side == "people":
        figures["sd"] = np.sqrt(np.maximum(values @ points**2 - figures["mean"] ** 2, 0))
    return pd.DataFrame(figures, shares.index).add_prefix(f"{side}_")


def _about(name: str, concept: Concept) -> dict[str, str]:
    features = {f"X:{feature}": str(value) for feature, value in concept.features.items()}
    return {
        "concept": name,
        "text": concept.text,
        "image": Path(concept.image or "").name,
    } | features
