"""Taking people's and simulators' own words out of the tables."""

import pandas as pd

from reasonpath.report.audit.results import Tables

LEFT_OUT = "(left out)"
_WORDS = r"^(text|words|quote.*|example.*)$"
_CONCEPT_TEXTS = {"concepts", "track_record", "pooled_record"}


def without_verbatims(tables: Tables) -> Tables:
    """A blank stays blank, so that counts of written answers do not change."""
    return {
        name: table if name in _CONCEPT_TEXTS else _masked(table) for name, table in tables.items()
    }


def _masked(table: pd.DataFrame) -> pd.DataFrame:
    words = table.filter(regex=_WORDS).select_dtypes(exclude="number")
    return table.assign(
        **{name: text.mask(text.notna() & (text != ""), LEFT_OUT) for name, text in words.items()}
    )
