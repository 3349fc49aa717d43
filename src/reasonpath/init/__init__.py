"""A first study.yml, guessed from a survey export."""

import os
from pathlib import Path

from reasonpath.errors import InputError
from reasonpath.init.draft import Draft
from reasonpath.init.profile import Profile, missing_markers, profile_columns
from reasonpath.init.shape import guess_layout
from reasonpath.readers import FileOptions, load_table
from reasonpath.readers.table import listed
from reasonpath.readers.workbook import largest_sheet
from reasonpath.study.folder import STUDY_FILE, open_study
from reasonpath.study.qualtrics import drop_previews
from reasonpath.study.roles import split_roles

__all__ = ["init_study"]


def init_study(export: Path, folder: Path) -> list[str]:
    """Write `folder`/study.yml, which points at the export, and return messages for the user."""
    target = folder / STUDY_FILE
    if target.exists():
        raise InputError(f"{target} already exists. Choose another folder, or remove that file.")
    sheet = largest_sheet(export)
    table = load_table(export, FileOptions(sheet=sheet))
    if table.frame.empty:
        raise InputError(f"{table.name} has a header but no answers.")
    read = len(table.notes)
    drop_previews(table)  # so that made-up answers sway no guess
    notes = [*table.notes]
    remarks = ["Qualtrics previews, tests and spam are left out with no rule."] * (
        len(notes) > read
    )
    missing = missing_markers(table)
    profiles = profile_columns(table, missing)
    layout = guess_layout(profiles)
    draft = Draft(profiles, layout)
    file = Path(os.path.relpath(export.resolve(), folder.resolve())).as_posix()
    source = {"file": file, "sheet": sheet} if sheet else file
    _write_new(target, draft.text(folder.resolve().name, source, missing, remarks))
    shape = "wide" if layout.blocks else "long"
    return [
        f"Wrote {target}. The export looks {shape}: {len(table.frame):,} row(s), "
        f"concepts {listed(draft.concepts)}.",
        *notes,
        *_privacy_notes(profiles),
        *_trial(folder),
        *(f"Still to settle, `{key}`: {doubt}" for key, doubt in draft.unsettled.items()),
        "Next: write each concept's text and the outcome's question in study.yml, look over the "
        f"lines marked 'guess', and run `reasonpath check {folder}`.",
    ]


def _write_new(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another folder.") from None


def _privacy_notes(profiles: list[Profile]) -> list[str]:
    notes = []
    for kind in ("contact or location", "sensitive"):
        if names := [one.name for one in profiles if one.withheld == kind]:
            notes.append(f"Left out as {kind} data: {listed(names, 20)}.")
    return notes + [
        f"Warning: {one.contacts:,} answer(s) in '{one.name}' hold an e-mail address or a phone "
        "number. These are masked before any model sees them."
        for one in profiles
        if one.contacts and not one.withheld
    ]


def _trial(folder: Path) -> list[str]:
    try:
        cells = split_roles(open_study(folder / STUDY_FILE)).outcomes
    except InputError as error:
        return [f"Still to settle: {problem}" for problem in error.problems]
    people = cells["respondent"].nunique()
    return [f"As written, it gives {len(cells):,} cells from {people:,} respondents."]
