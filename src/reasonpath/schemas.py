"""The columns that a table must have between two stages. A wrong name raises."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd


@dataclass(frozen=True)
class Schema:
    name: str
    types: dict[str, str]
    key: list[str]
    defaults: dict[str, Any] = field(default_factory=dict)
    roles: str = ""  # the prefixes that further columns may have, such as "Z" for `Z:price`

    def conform(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table with its defaults filled in, and its columns typed and in order."""
        prefixes = tuple(f"{role}:" for role in self.roles)
        further = [column for column in table.columns if column.startswith(prefixes)]
        if unknown := set(table.columns) - {*self.types, *further}:
            raise KeyError(f"{self.name} has no column {min(unknown)!r}")
        if len(table) and (lacking := set(self.types) - {*table.columns, *self.defaults}):
            raise KeyError(f"{self.name} needs the column {min(lacking)!r}")
        absent = {name: self.defaults.get(name) for name in self.types if name not in table}
        whole = table.assign(**absent)[[*self.types, *further]]
        gaps = {name: value for name, value in self.defaults.items() if whole[name].hasnans}
        return whole.fillna(gaps).astype(self.types).reset_index(drop=True)

    def checked(self, table: pd.DataFrame) -> pd.DataFrame:
        """As `conform`, and no two rows have the same key."""
        whole = self.conform(table)
        if whole.duplicated(self.key).any():
            raise KeyError(f"{self.name} has two rows with the same {', '.join(self.key)}")
        return whole

    def stack(self, tables: list[pd.DataFrame]) -> pd.DataFrame:
        parts = [self.conform(table) for table in tables if len(table)]
        return pd.concat(parts, ignore_index=True) if parts else self.conform(pd.DataFrame())
