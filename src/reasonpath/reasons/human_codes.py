"""A study's human codes: those of its coding sheet, and those that `review` saved."""

from pathlib import Path

import pandas as pd

from reasonpath.columns import CELL, HUMAN
from reasonpath.reasons.codings import Codebooks
from reasonpath.reasons.labels import ITEM, LABELS, TEACH, all_items
from reasonpath.reasons.reviewed import as_labels, read_entries, still_valid
from reasonpath.reasons.sheet_codes import read_sheet
from reasonpath.study.spec import StudySpec


def read_human_codes(
    study: StudySpec,
    reviewed: Path,
    codebooks: Codebooks,
    contexts: pd.DataFrame,
    rationales: pd.DataFrame,
    panels: pd.DataFrame,
) -> tuple[pd.DataFrame, list[str], list[str]]:
    """The labels, a line that describes them, and warnings."""
    entries, design = read_entries(reviewed), study.design
    valid = still_valid(entries, rationales, study.withdrawn)
    parts, warnings = {reviewed: as_labels(valid)}, []
    if lost := len(entries) - len(valid):
        warnings.append(
            f"{reviewed}: {lost} coded answers are no longer in the study, and are not used."
        )
    if study.human_codes:
        rated = [name for name in design.rated if design.on(name).open_ends or name == design.asked]
        items = [
            all_items(rationales, panels, design.on(name)).assign(rated=name) for name in rated
        ]
        if (
            not design.open_ends
        ):  # supplied reasons can be checked against text that is kept elsewhere
            unwritten = {"source": HUMAN, "sample": 0, "text": "", "side": 0}
            items.append(
                contexts[CELL].assign(question=design.asked, rated=design.asked, **unwritten)
            )
        path, books = Path(study.human_codes), {name: codebooks.of(name) for name in rated}
        parts[path], more = read_sheet(path, books, pd.concat(items), study.withdrawn)
        warnings += more
    labels = LABELS.stack(list(parts.values())[::-1])
    if (twice := labels.duplicated(ITEM)).any():
        warnings.append(
            f"{twice.sum()} answers are coded in {reviewed} and on the sheet. The sheet counts."
        )
    lines = [
        f"Human codes: {len(part):,} answers in {path}, {(part['use'] != TEACH).sum():,} of them "
        "taken as a random sample."
        for path, part in parts.items()
        if len(part)
    ]
    return labels[~twice].reset_index(drop=True), lines, warnings
