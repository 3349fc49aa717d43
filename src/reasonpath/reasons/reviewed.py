"""The file in which `reasonpath review` keeps a person's codes."""

from collections.abc import Collection
from pathlib import Path
from typing import Literal

import pandas as pd
from filelock import BaseFileLock, FileLock
from pydantic import ValidationError

from reasonpath.columns import HUMAN
from reasonpath.errors import InputError
from reasonpath.files import write_text
from reasonpath.reasons.labels import LABELS
from reasonpath.strict import Strict
from reasonpath.study.folder import bundled_studies, study_file

FILE_NAME = "review.json"


class Entry(Strict):
    source: str
    respondent: str
    concept: str
    sample: int
    question: str
    text: str
    use: Literal["teach", "measure"]
    signs: dict[str, Literal[-1, 0, 1]]  # a reason that is not here was left undecided


class _Reviewed(Strict):
    format: Literal[1]
    entries: list[Entry]


def review_path(study: str) -> Path:
    """Beside study.yml. A bundled recipe's folder is not the user's, so its file is put here."""
    folder = study_file(study).absolute().parent
    return (
        Path(f"{study}.{FILE_NAME}")
        if bundled_studies().get(study) == folder
        else folder / FILE_NAME
    )


def review_lock(path: Path) -> BaseFileLock:
    """Held by an open review, which writes the whole file anew at each change."""
    return FileLock(path.with_name(f".{path.name}.lock"), timeout=0)


def read_entries(path: Path) -> list[Entry]:
    try:
        return _Reviewed.model_validate_json(path.read_bytes()).entries if path.exists() else []
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"])) or "the file"
        raise InputError(
            f"{path} is not as this `reasonpath review` writes it ({place}: {problem['msg']}). "
            "Mend it, restore a copy, or move it away to start afresh."
        ) from None


def write_entries(path: Path, entries: list[Entry]) -> None:
    write_text(path, _Reviewed(format=1, entries=entries).model_dump_json(indent=1) + "\n")


def as_labels(entries: list[Entry]) -> pd.DataFrame:
    rows = [
        entry.model_dump(exclude={"signs"}) | {f"Z:{k}": float(v) for k, v in entry.signs.items()}
        for entry in entries
    ]
    return LABELS.conform(pd.DataFrame(rows))


def still_valid(
    entries: list[Entry], rationales: pd.DataFrame, withdrawn: Collection[str]
) -> list[Entry]:
    """Without the withdrawn, and without people's answers that the study no longer holds."""
    near = rationales[rationales["respondent"].isin({entry.respondent for entry in entries})]
    keys = (near["respondent"], near["concept"], near["question"], near["text"].str.strip())
    held = set(zip(*keys, strict=True))
    return [
        e
        for e in entries
        if e.respondent not in withdrawn
        and (e.source != HUMAN or (e.respondent, e.concept, e.question, e.text) in held)
    ]


def forget_reviewed(study: str, respondents: Collection[str]) -> int:
    """Erase their answers, and those simulated in their name. Returns how many there were."""
    entries = read_entries(path := review_path(study))
    kept = [entry for entry in entries if entry.respondent not in respondents]
    if len(kept) < len(entries):
        write_entries(path, kept)
    return len(entries) - len(kept)
