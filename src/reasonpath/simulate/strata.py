"""Groups of similar respondents, and a paragraph on each group's habits."""

import numpy as np
import pandas as pd

from reasonpath.columns import MULTI_SELECT_SEPARATOR, role_columns
from reasonpath.study.design import Design, Stratum

_SMALLEST_GROUP = 5  # a summary of fewer people is close to one person's own answers


def stratum_values(values: pd.Series, stratum: Stratum) -> pd.Series:
    """Comparable labels for a study's column or a pool's; "" where the value is missing."""
    numbers = pd.to_numeric(values, errors="coerce")
    if stratum.bands:
        bands = pd.Series(np.digitize(numbers, sorted(stratum.bands)), index=values.index)
        return bands.astype(str).where(numbers.notna(), "")
    return comparable(values)


def comparable(values: pd.Series) -> pd.Series:
    """Text without case, stray spaces or a full stop, in which 1 and 1.0 are the same."""
    text = values.astype("string").fillna("").str.normalize("NFKC").str.strip().str.casefold()
    return text.str.removesuffix(".").str.replace(r"^(-?\d+)\.0+$", r"\1", regex=True).astype(str)


def strata_of(people: pd.DataFrame, design: Design) -> pd.DataFrame:
    columns = {s.column: stratum_values(people[s.column], s) for s in design.strata}
    return pd.DataFrame(columns, index=people.index)


def stratum_paragraphs(people: pd.DataFrame, rows: pd.DataFrame, design: Design) -> pd.Series:
    """For each of `rows`, a summary of its stratum of `people`, from no rating or rationale."""
    paragraphs = pd.Series(_paragraph(people, design) if len(rows) else "", index=rows.index)
    if design.strata and len(rows):
        strata, wanted = strata_of(people, design), strata_of(rows, design)
        for key, group in people.groupby([strata[column] for column in strata]):
            if len(group) >= _SMALLEST_GROUP:
                paragraphs[(wanted == list(key)).all(axis=1)] = _paragraph(group, design)
    return paragraphs


def _paragraph(group: pd.DataFrame, design: Design) -> str:
    columns = [*role_columns(group, "K"), *(c for c in design.multi_select if c.startswith("D:"))]
    facts = [
        f"{design.label(column)}: {_typical(group[column].dropna(), column in design.multi_select)}"
        for column in columns
        if group[column].notna().any()
    ]
    means = {trait: group[column].mean() for trait, column in design.big_five.items()}
    marked = [f"{'high' if m > 3 else 'low'} {t}" for t, m in means.items() if abs(m - 3) >= 0.5]
    if marked:
        facts.append(f"personality: {', '.join(marked)}")
    return f"Among people like you. {'. '.join(facts)}." if facts else ""


def _typical(values: pd.Series, multi_select: bool) -> str:
    if pd.api.types.is_numeric_dtype(values):
        return f"typically {values.median():g}"
    answers = (
        values.str.split(MULTI_SELECT_SEPARATOR, regex=False).explode() if multi_select else values
    )
    counts = answers.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    # Tenths, so that one respondent more or less seldom changes a prompt that was paid for.
    tenths = (10 * counts.head(2) / len(values)).round().clip(lower=1)
    return ", ".join(f"{answer} ({share:.0f} in 10)" for answer, share in tenths.items())
