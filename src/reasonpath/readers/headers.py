"""Finding the header and the answers in a grid of text."""

import re
from collections import Counter
from collections.abc import Collection

import pandas as pd

from reasonpath.errors import InputError
from reasonpath.readers.grid import Grid
from reasonpath.readers.table import FileOptions, Table, fold, trimmed

HEADER_SEARCH_ROWS = 40
_IMPORT_ID = re.compile(r"""\{\s*["']ImportId["'](?:\s*:\s*["']([^"']*))?""")
_PLAIN_ANSWER = {"response", "open-ended response"}
_SUMMARY = re.compile(r"(grand )?totals?|sum|average|mean", re.IGNORECASE)
_UNIT = re.compile(
    r"|[-–—%$€£¥₹#]+|[(\[].{0,30}[)\]]|0/1|y(es)?/no?|units?:?|years?|yrs|points?|count|percent"
    r"|sec(ond)?s?|min(ute)?s|hours|days|[kmc]?[gml]|ms|usd|eur|gbp|inr",
    re.IGNORECASE,
)

Row = list[str]


def table_from_grid(name: str, grid: Grid, options: FileOptions, expect: Collection[str]) -> Table:
    cells = pd.DataFrame({place: trimmed(column) for place, column in grid.cells.items()})
    cells = cells[(cells != "").any(axis=1)]
    if options.header_row:
        cells = cells.loc[options.header_row :]
    if cells.empty:
        raise InputError(f"{name} is empty. It needs a header row and a row of answers.")
    start = 0 if options.header_row else _header_position(cells, expect)
    top = [list(row) for row in cells.iloc[start : start + 3].to_numpy()]
    names, questions, depth = _header(top)
    notes = [f"{name}: skipped {start} row(s) above the header."] if start else []
    body = cells.iloc[start + depth :]
    body = _without_footer(name, _without_units(name, body[~_repeats(body, top[0])], notes), notes)
    named = int(cells.columns[_extent(names) - 1]) + 1
    width = max(int(grid.lengths[cells.index[start]]), named)
    _check_widths(name, body, width, grid.lengths[body.index], named, notes)
    keep = [n for n in range(len(names)) if names[n] or (body.iloc[:, n] != "").any()]
    final = distinct_names([names[n] or f"column {cells.columns[n] + 1}" for n in keep])
    places = dict(zip(final, keep, strict=True))
    table = Table(name, body.iloc[:, keep].set_axis(final, axis=1), notes=notes)
    table.decimal = options.decimal
    table.questions = {column: questions[n] for column, n in places.items() if questions[n]}
    table.import_ids = _import_ids(top[depth - 1], places)
    if (texts := grid.text_numbers) is not None:
        table.text_numbers = {one: texts.get(cells.columns[n], set()) for one, n in places.items()}
    return table


def names_found(row: Collection[str], expect: Collection[str]) -> int:
    return len({fold(cell) for cell in row} & {fold(name) for name in expect})


def distinct_names(names: list[str]) -> list[str]:
    """Number every copy of a repeated name, so that the bare name cannot pick one silently."""
    names = [" ".join(name.split()) for name in names]
    while len(set(names)) < len(names):
        total, seen = Counter(names), Counter[str]()
        for position, name in enumerate(names):
            if total[name] > 1:
                seen[name] += 1
                names[position] = f"{name} ({seen[name]})"
    return names


def _extent(row: Row) -> int:
    return max((position + 1 for position, cell in enumerate(row) if cell), default=0)


def _header_position(cells: pd.DataFrame, expect: Collection[str]) -> int:
    """The first row as wide as the table, unless another holds more of the expected names."""
    rows = [list(row) for row in cells.head(HEADER_SEARCH_ROWS).to_numpy()]
    width = sorted(map(_extent, rows))[len(rows) // 2]
    wide = (
        position
        for position, row in enumerate(rows)
        if sum(map(bool, row)) >= min(3, width) and _extent(row) > width / 2
    )
    first = next(wide, 0)
    found = [names_found(row, expect) for row in rows]
    if _header(rows[first : first + 3])[2] > 1 or max(found) <= max(found[first], 1):
        return first
    return found.index(max(found))


def _header(top: list[Row]) -> tuple[Row, Row, int]:
    """Column names, question texts, and how many rows they take."""
    first, none = top[0], [""] * len(top[0])
    if len(top) == 1:
        return first, none, 1
    second = top[1]
    if any(map(_IMPORT_ID.match, second)):
        return first, none, 2
    import_ids = len(top) > 2 and any(map(_IMPORT_ID.match, top[2]))
    if first[0] == "V1" and fold(second[0]).replace(" ", "") == "responseid":
        pairs = zip(first, second, strict=True)
        names = [text if re.fullmatch(r"V\d+", code) else code for code, text in pairs]
        return names, second, 2 + import_ids
    if import_ids or _is_qualtrics_wording(first, second):
        return first, second, 2 + import_ids
    if _is_surveymonkey_wording(first, second):
        return _surveymonkey_names(first, second), none, 2
    return first, none, 1


def _import_ids(row: Row, places: dict[str, int]) -> dict[str, str]:
    found = {column: _IMPORT_ID.match(row[n]) for column, n in places.items()}
    return {column: one[1] for column, one in found.items() if one and one[1]}


def _is_qualtrics_wording(first: Row, second: Row) -> bool:
    below = {fold(name): fold(cell) for name, cell in zip(first, second, strict=True)}
    if below.get("responseid", "").replace(" ", "") == "responseid":
        return True
    dates = [below.get(name, "") for name in ("startdate", "enddate")]
    return "responseid" in below and all(date and not re.search(r"\d", date) for date in dates)


def _is_surveymonkey_wording(first: Row, second: Row) -> bool:
    if second[0] or not first[0]:
        return False
    starts_with_id = fold(first[0]).replace(" ", "") == "respondentid"
    return any(fold(cell) in _PLAIN_ANSWER for cell in second) or (
        starts_with_id and any(cell and not name for name, cell in zip(first, second, strict=True))
    )


def _surveymonkey_names(first: Row, second: Row) -> Row:
    """A question stands above its first column only; the second row names each part."""
    names, question = [], ""
    for heading, part in zip(first, second, strict=True):
        question = heading or question
        names.append(
            f"{question} - {part}" if part and fold(part) not in _PLAIN_ANSWER else heading
        )
    return names


def _repeats(body: pd.DataFrame, header: Row) -> pd.Series:
    """Copies of the header, in any letter case, as pasting two exports together leaves."""
    same = pd.Series(_extent(header) > 1, index=body.index)
    for column, name in zip(body.columns, header, strict=True):
        if same.any():
            same &= body[column].str.lower() == name.lower()
    return same


def _without_units(name: str, body: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Drop a first row that holds only units, dashes or remarks in brackets, as no other does."""
    units = [all(map(_UNIT.fullmatch, row)) for row in body.head(HEADER_SEARCH_ROWS).to_numpy()]
    if body.shape[1] < 2 or len(units) < 2 or not units[0] or any(units[1:]):
        return body
    notes.append(f"{name}: skipped row {body.index[0]}, which holds units and no answers.")
    return body.iloc[1:]


def _without_footer(name: str, body: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Drop a closing row of totals, and lone remarks set off by an empty row."""
    end = len(body)
    while end > 1 and body.shape[1] > 2 and body.iloc[end - 1, 1:].eq("").all():
        end -= 1
    if end < len(body) and body.index[end] == body.index[end - 1] + 1:
        end = len(body)
    if end > 1 and _SUMMARY.fullmatch(body.iloc[end - 1, 0].rstrip(":")):
        end -= 1
    if end < len(body):
        notes.append(f"{name}: skipped the totals or remarks from row {body.index[end]} on.")
    return body.iloc[:end]


def _check_widths(
    name: str, body: pd.DataFrame, width: int, present: pd.Series, named: int, notes: list[str]
) -> None:
    spilled = body.index[(body.loc[:, width:] != "").any(axis=1)]
    if len(spilled):
        raise InputError(
            f"{name}, row {spilled[0]}: more values than the header has names ({width}). "
            "Put quotes around text that holds the separator, or set `header_row`."
        )
    short = body.index[present < named]
    if len(short):
        notes.append(
            f"{name}: {len(short):,} row(s) end early, first row {short[0]}. Their last columns "
            "were read as blank; check that the file was not cut off."
        )
