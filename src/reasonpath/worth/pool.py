"""Pooling the records of one simulator on one question."""

from collections import Counter

import numpy as np
import pandas as pd

from reasonpath.study.design import Design
from reasonpath.worth.notes import Note
from reasonpath.worth.record import SIDES, conformed

_FIGURES = ["people_mean", "people_top2", "people_sd", "simulator_mean", "simulator_top2"]


def pooled(
    own: pd.DataFrame, history: pd.DataFrame, design: Design
) -> tuple[pd.DataFrame, list[Note]]:
    """`own` is this audit's record, which becomes the last wave. `stimulus` names each text."""
    kept, notes = [], []
    for wave, folder in enumerate(design.history):
        rows, said = _comparable(history[history["wave"] == wave], own.iloc[0], design, folder)
        kept.append(rows)
        notes += said
    record = own.assign(audit=design.name, wave=len(design.history), synthetic=design.synthetic)
    if not any(map(len, kept)):
        return record.assign(stimulus=_stimuli(record)), notes
    record = conformed(pd.concat([*filter(len, kept), record], ignore_index=True))
    figures = record[["people_mean", "people_sd", "simulator_mean"]].round(6)
    again = figures.assign(concept=record["concept"]).duplicated(keep="last")
    again &= record["people_mean"].notna()
    if again.any():
        sentence = f"{again.sum()} concept(s) in the history repeat the same data, and count once."
        notes.append(Note("history", "repeated", sentence))
    record = record[~again].reset_index(drop=True)
    return record.assign(stimulus=_stimuli(record)), notes


def past_concepts(record: pd.DataFrame) -> pd.DataFrame:
    """One row for each text that people rated. Copies are averaged, as they are not separate."""
    rated = record.dropna(subset="people_mean")
    base = rated["people_base"].fillna(1)
    bases = base.groupby(rated["stimulus"]).sum()
    sums = rated[_FIGURES].mul(base, axis=0).groupby(rated["stimulus"]).sum()
    return sums.div(bases, axis=0).assign(people_base=bases)


def _comparable(
    rows: pd.DataFrame, own: pd.Series, design: Design, folder: str
) -> tuple[pd.DataFrame, list[Note]]:
    def left_out(kind: str, cause: str, warning: bool = True) -> tuple[pd.DataFrame, list[Note]]:
        sentence = f"{_label(whole, folder)} is left out of {own['source']}'s history: {cause}."
        return whole.head(0), [Note("history", kind, sentence, warning)]

    whole, rows = rows, rows[rows["source"] == own["source"]]
    if rows.empty:
        others = ", ".join(whole["source"].unique())
        return left_out("other_simulator", f"it has ratings from {others or 'no simulator'} only")
    rows = _same_question(rows, design)
    if rows.empty:
        cause = f"it did not ask “{design.question}” on a scale from {design.scale[0]} to "
        return left_out(
            "other_question", f"{cause}{design.scale[1]}", design.asked == design.rated[0]
        )
    then, now = rows["model"].iloc[0], own["model"]
    if then != now and not {then, now} & {"", own["source"]}:
        return left_out("changed_model", f"the model has changed, from {then} to {now}")
    reasons = rows.columns.str.match(rf"({'|'.join(SIDES)}):[+-]\D")
    rows = rows if rows["codebook"].iloc[0] == own["codebook"] else rows.loc[:, ~reasons]
    return rows.assign(question=design.asked), _cautions(rows, design, _label(rows, folder))


def _same_question(rows: pd.DataFrame, design: Design) -> pd.DataFrame:
    """By wording, or else by name. Release 0.1 did not name its one question."""
    rows = rows[(rows["scale_low"] == design.scale[0]) & (rows["scale_high"] == design.scale[1])]
    worded = rows[rows["wording"].map(_plain) == _plain(design.question)]
    named = worded[worded["question"] == design.asked]
    found = next(filter(len, [named, worded]), rows[rows["question"] == design.asked])
    return found[found["question"] == found["question"].iloc[0]] if len(found) else found


def _cautions(rows: pd.DataFrame, design: Design, label: str) -> list[Note]:
    notes, wording = [], rows["wording"].iloc[0]
    if _plain(wording) != _plain(design.question):
        sentence = f"{label} worded the question “{wording}”. It is pooled as the same question."
        notes.append(Note("history", "reworded", sentence, warning=True))
    if rows["synthetic"].any() and not design.synthetic:
        sentence = f"{label} is a synthetic study, so what rests on it says nothing about people."
        notes.append(Note("history", "synthetic", sentence, warning=True))
    return notes


def _label(rows: pd.DataFrame, folder: str) -> str:
    return f"The audit “{rows['audit'].iloc[0]}”" if len(rows) else f"The audit in {folder}"


def _stimuli(record: pd.DataFrame) -> list[int]:
    """A concept with no text of its own goes by its name, until people have rated that name."""
    shown = list(zip(map(_plain, record["text"]), record["image"], strict=True))
    waves, copies = Counter(record["wave"]), Counter(zip(record["wave"], shown, strict=True))
    times_rated: Counter[str] = Counter()
    numbers: dict[tuple, int] = {}
    found = []
    for content, wave, name, mean in zip(
        shown, record["wave"], record["concept"], record["people_mean"], strict=True
    ):
        placeholder = not any(content) or 2 < waves[wave] == copies[wave, content]
        key = (name, times_rated[name]) if placeholder else content
        found.append(numbers.setdefault(key, len(numbers)))
        times_rated[name] += not np.isnan(mean)
    return found


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
