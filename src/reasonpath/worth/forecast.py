"""What people would say of a concept that only a simulator has answered."""

import numpy as np
import pandas as pd

from reasonpath.stats.means import TINY
from reasonpath.worth.cells import MEASURES
from reasonpath.worth.estimates import Row
from reasonpath.worth.likeness import unlike_notes
from reasonpath.worth.line import AMPLE_PAST, MIN_PAST, Line, fit_line, fit_norm
from reasonpath.worth.notes import Note
from reasonpath.worth.pool import past_concepts


def forecast(
    new: pd.DataFrame, record: pd.DataFrame, scale: tuple[int, int]
) -> tuple[list[Row], list[Note]]:
    """`new` holds the record's rows to forecast. No fit sees a copy of the text it foretells."""
    if new.empty:
        return [], []
    past, source = past_concepts(record), new["source"].iloc[0]
    if len(past) < MIN_PAST:
        return [], [_refusal(source, list(new["concept"]), len(past))]
    rows, notes = [], []
    copied = new["stimulus"].where(new["stimulus"].isin(past.index), -1)
    for stimulus, concepts in new.groupby(copied):
        others = past[past.index != stimulus]
        if stimulus >= 0:
            notes += [_already_rated(name, past.loc[stimulus]) for name in concepts["concept"]]
        if len(others) < MIN_PAST:
            notes.append(_refusal(source, list(concepts["concept"]), len(others)))
        else:
            rows += [row for name in MEASURES for row in _rows(concepts, others, name, scale)]
    rated = record.dropna(subset="people_mean")
    notes += _strength(source, past) + unlike_notes(new, rated.drop_duplicates("stimulus"))
    return rows, notes


def mean_line(record: pd.DataFrame, new: pd.DataFrame) -> Line | None:
    past = past_concepts(record).drop(new["stimulus"], errors="ignore")
    return _line(past, "mean") if len(past) >= MIN_PAST else None


def _line(past: pd.DataFrame, measure: str) -> Line:
    """From the simulator's mean, for a top-two share too: its own is often stuck near 0 or 1."""
    return fit_line(past["simulator_mean"].to_numpy(), past[f"people_{measure}"].to_numpy())


def _rows(new: pd.DataFrame, past: pd.DataFrame, measure: str, scale: tuple[int, int]) -> list[Row]:
    people, simulated = past[f"people_{measure}"].to_numpy(), new["simulator_mean"].to_numpy()
    limits = scale if measure == "mean" else (0, 1)
    spread = np.mean(past["people_sd"] ** 2 if measure == "mean" else people * (1 - people))
    table = new[["concept"]].assign(measure=measure, simulator=new[f"simulator_{measure}"])
    for prefix, line in {"": _line(past, measure), "no_llm_": fit_norm(people)}.items():
        for name, end in line.predict(simulated)._asdict().items():
            table[prefix + name] = end.clip(*limits)
        worth = spread / np.maximum(line.variance(simulated), TINY)
        table[f"{prefix}worth"] = np.minimum(worth, past["people_base"].mean())
    return table.assign(past_concepts=len(past)).to_dict("records")


def _refusal(source: str, concepts: list[str], past: int) -> Note:
    named = ", ".join(concepts) if len(concepts) <= 5 else f"{len(concepts)} new concepts"
    sentence = (
        f"There is no forecast of what people would say of {named}. It takes at least {MIN_PAST} "
        f"past concepts that both people and {source} rated, and there are {past}. Until then "
        f"{source}'s own figures are unchecked. List earlier audits under `history` to add more."
    )
    return Note("forecast", "too_few_past", sentence, warning=True)


def _already_rated(concept: str, rated: pd.Series) -> Note:
    sentence = (
        f"People have already rated the text of {concept}, with a mean of "
        f"{rated['people_mean']:.2f}. Its forecast is made without those answers."
    )
    return Note("forecast", "already_rated", sentence, concept=concept)


def _strength(source: str, past: pd.DataFrame) -> list[Note]:
    notes, line = [], _line(past, "mean")
    if len(past) < AMPLE_PAST:
        sentence = (
            f"Forecasts from {source} rest on {len(past)} past concepts. They narrow a good deal "
            f"with {AMPLE_PAST}."
        )
        notes.append(Note("forecast", "few_past", sentence))
    if line.slope <= 0 or line.scatter >= fit_norm(past["people_mean"].to_numpy()).scatter:
        sentence = (
            f"On past concepts, a higher rating from {source} did not go with a clearly higher one "
            "from people. Prefer the forecast with no LLM."
        )
        notes.append(Note("forecast", "no_skill", sentence, warning=True))
    return notes
