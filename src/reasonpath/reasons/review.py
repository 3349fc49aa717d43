"""People code a blind sample in a spreadsheet; their codes come back as labels and overrides."""

import json
import re
from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from reasonpath.columns import BLANK, CELL, OK, role_columns, with_role, without_role
from reasonpath.errors import InputError
from reasonpath.readers import read_table
from reasonpath.reasons.codebook import Codebook
from reasonpath.reasons.sheet import NO_REASON, NOTES, write_sheet
from reasonpath.study.design import Design
from reasonpath.yamlio import did_you_mean

_MAX_PROBLEMS = 20
_SPELLINGS = {
    1.0: "+ +1 1 plus pos positive support supports",
    -1.0: "- -1 minus neg negative block blocks",
    0.0: "0 +0 -0 none absent",
    np.nan: "? unsure skip",
}
_SIGNS = {word: sign for sign, words in _SPELLINGS.items() for word in words.split()}
_UNTICKED = ("", "0", "no", "n", "false")


def export_blind_sample(
    rationales: pd.DataFrame,
    design: Design,
    codebook: Codebook,
    size: int,
    rng: np.random.Generator,
    path: Path,
) -> int:
    """Write a simple random sample of the answers to code, and return how many it holds."""
    if size < 1:
        raise InputError(f"A sample needs at least one answer, not {size}.")
    written = rationales.loc[rationales["text"].str.strip() != "", [*CELL, "text"]]
    if written.empty:
        raise InputError("Every rationale is blank. Check `rationale:` in study.yml.")
    sample = written.iloc[rng.permutation(len(written))[:size]]
    write_sheet(sample, design, codebook, path)
    return len(sample)


def read_human_codes(
    path: Path, codebook: Codebook, cells: pd.DataFrame, withdrawn: Collection[str] = ()
) -> pd.DataFrame:
    """Respondent, concept and Z:* for each row that someone coded; NaN where unlabelled.

    `cells` holds the study's respondent and concept pairs. In a row with any entry, an empty
    reason is 0. A row with no entry is not coded, and neither is a reason without a column.
    The rows of `withdrawn` respondents are skipped.
    """
    sheet = _with_known_columns(read_table(path, expect=CELL), codebook, path)
    reasons = [name for name in codebook.names if name in sheet]
    sheet = sheet[(sheet[reasons] != "").any(axis=1) | _ticked(sheet)]
    gone = {_as_saved(respondent) for respondent in withdrawn}
    present = sheet["respondent"].isin(cells["respondent"])
    sheet = sheet[present | ~sheet["respondent"].map(_as_saved).isin(gone)]
    signs, problems = _read_signs(sheet, reasons)
    keys, unmatched = _match_cells(sheet, cells)
    if problems := sorted(problems + unmatched):
        listed = [f"{path}, row {row}: {cause}" for row, cause in problems[:_MAX_PROBLEMS]]
        if len(problems) > _MAX_PROBLEMS:
            listed.append(f"{path}: {len(problems) - _MAX_PROBLEMS} more problems follow these.")
        raise InputError(*listed)
    signs = signs.reindex(columns=codebook.names).set_axis(with_role("Z", codebook.names), axis=1)
    return keys.join(signs).reset_index(drop=True)


def apply_overrides(coded: pd.DataFrame, human_codes: pd.DataFrame) -> pd.DataFrame:
    """`coded` with people's labels in place of the coder's, and a flag `overridden` on those rows.

    A row whose coding failed is mended only by a label for every reason.
    """
    columns = role_columns(coded, "Z")
    labels = coded[CELL].merge(human_codes, on=CELL, how="left", validate="m:1")
    human = labels.reindex(columns=columns).to_numpy(float)
    machine = coded[columns].to_numpy(float)
    merged = np.where(np.isnan(human), machine, human)
    used = ~np.isnan(human).all(axis=1) & ~np.isnan(merged).any(axis=1)
    result = coded.assign(overridden=used)
    result[columns] = np.where(used[:, None], merged, machine)
    still_blank = (coded["status"] == BLANK).to_numpy() & ~merged.any(axis=1)
    result.loc[used & ~still_blank, "status"] = OK
    evidence = result["evidence"].tolist()
    reasons = np.array([without_role(column) for column in columns])
    for row in np.flatnonzero(used):
        evidence[row] = _keep_only(evidence[row], set(reasons[merged[row] == machine[row]]))
    return result.assign(evidence=pd.array(evidence, dtype="str"))


def _keep_only(evidence: str, reasons: set[str]) -> str:
    """The coder's quotes support the coder's signs, so they go when a person changes one."""
    quotes = json.loads(evidence) if isinstance(evidence, str) and evidence else {}
    kept = {reason: words for reason, words in quotes.items() if reason in reasons}
    return json.dumps(kept, ensure_ascii=False)


def _with_known_columns(sheet: pd.DataFrame, codebook: Codebook, path: Path) -> pd.DataFrame:
    known = {name.casefold(): name for name in [*CELL, "text", *codebook.names, NO_REASON, NOTES]}
    sheet = sheet.rename(columns=lambda column: known.get(column.casefold(), column))
    problems = [
        f"{path} has no column '{name}'. Keep the header that `reasonpath sample` wrote."
        for name in CELL
        if name not in sheet
    ]
    problems += [
        f"{path}: the column '{column}' is no reason of the codebook '{codebook.name}'."
        + (did_you_mean(column, codebook.names) or f" Remove it, or move remarks to '{NOTES}'.")
        for column in sheet.columns
        if column not in known.values()
    ]
    problems += [
        f"{path} has the column '{column}' twice. Keep one."
        for column in sheet.columns[sheet.columns.duplicated()]
    ]
    if not problems and sheet.columns.intersection(codebook.names).empty:
        problems.append(f"{path} has no column for any reason. Add '{codebook.names[0]}', say.")
    if problems:
        raise InputError(*problems)
    return sheet if NO_REASON in sheet else sheet.assign(**{NO_REASON: ""})


def _ticked(sheet: pd.DataFrame) -> pd.Series:
    return ~sheet[NO_REASON].str.casefold().isin(_UNTICKED)


def _sign(entry: str) -> float:
    """Raises KeyError for an entry that is no sign."""
    plain = re.sub(r"^['=]+|\s|[.,]0+$", "", entry.casefold())
    return _SIGNS[re.sub("[−–—]", "-", plain)] if entry else 0.0


def _read_signs(
    sheet: pd.DataFrame, reasons: list[str]
) -> tuple[pd.DataFrame, list[tuple[int, str]]]:
    signs = np.full((len(sheet), len(reasons)), np.nan)
    problems = []
    for (at, column), entry in np.ndenumerate(sheet[reasons].to_numpy(object)):
        try:
            signs[at, column] = _sign(entry)
        except KeyError:
            cause = f"'{entry[:40]}' under '{reasons[column]}' is no sign."
            problems.append((sheet.index[at], f"{cause} Write 1, -1, 0 or ?, or leave it empty."))
    problems += [
        (row, f"'{NO_REASON}' is ticked, but a reason has a sign. Clear one of them.")
        for row in sheet.index[_ticked(sheet) & (np.abs(signs) == 1).any(axis=1)]
    ]
    return pd.DataFrame(signs, index=sheet.index, columns=reasons), problems


def _match_cells(
    sheet: pd.DataFrame, cells: pd.DataFrame
) -> tuple[pd.DataFrame, list[tuple[int, str]]]:
    exact = set(zip(cells["respondent"], cells["concept"], strict=True))
    alike: dict[tuple[str, ...], list[tuple[str, str]]] = {}
    for cell in exact:
        alike.setdefault(tuple(map(_as_saved, cell)), []).append(cell)
    first_row: dict[tuple[str, str], int] = {}
    problems = []
    for row, respondent, concept in sheet[CELL].itertuples():
        typed = (respondent, concept)
        matches = [typed] if typed in exact else alike.get(tuple(map(_as_saved, typed)), [])
        named = f"respondent '{respondent}' on concept '{concept}'"
        if len(matches) != 1:
            problems.append((row, f"the study has no {named}. Correct the ids or delete the row."))
        elif (first := first_row.setdefault(matches[0], row)) != row:
            problems.append((row, f"{named} is already coded in row {first}. Keep one row."))
    keys = pd.DataFrame(list(first_row), index=list(first_row.values()), columns=CELL, dtype="str")
    return keys, problems


def _as_saved(name: str) -> str:
    """Spreadsheets drop an id's leading zeros, and keep the apostrophe that made it inert."""
    return re.sub(r"^'|^0+(?=\d+$)", "", name).casefold()
