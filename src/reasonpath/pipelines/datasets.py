"""Catalog datasets that carry a format version and are replaced atomically."""

import io
import json
import zipfile
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd
from kedro.io import AbstractDataset
from kedro_datasets._typing import TablePreview
from pydantic import BaseModel

from reasonpath.errors import InputError
from reasonpath.files import replacing, write_json
from reasonpath.simulate.arms import SOURCES
from reasonpath.study.answers import ANSWERS, from_format_1

FORMAT = 1
Tables = dict[str, pd.DataFrame]


class StoredDataset(AbstractDataset):
    """An `optional` one is empty where it is absent, as in a folder of an earlier release."""

    format = FORMAT

    def __init__(
        self, filepath: str, metadata: dict[str, Any] | None = None, optional: bool = False
    ) -> None:
        self.path = Path(filepath)
        self.metadata, self.optional = metadata, optional

    def _describe(self) -> dict[str, Any]:
        return {"filepath": str(self.path)}

    def _exists(self) -> bool:
        return self.path.exists()

    def _check(self, version: object) -> None:
        if str(version) not in map(str, range(1, self.format + 1)):
            raise InputError(
                f"{self.path}: format {version} is not one that this reasonpath reads. Upgrade "
                "reasonpath, or run the whole audit again to rewrite it."
            )


class TableDataset(StoredDataset):
    """One Parquet table."""

    def load(self) -> pd.DataFrame:
        if self.optional and not self.path.exists():
            return pd.DataFrame()
        table = pd.read_parquet(self.path)
        self._check(version := table.attrs.pop("format", None))
        return table if version == self.format else self._upgraded(table)

    def save(self, data: pd.DataFrame) -> None:
        stamped = data.copy(deep=False)
        stamped.attrs = {"format": self.format}
        with replacing(self.path) as scratch:
            stamped.to_parquet(scratch, index=False)

    def preview(self, nrows: int = 10) -> TablePreview:
        return json.loads(self.load().head(nrows).to_json(orient="split"))

    def _upgraded(self, table: pd.DataFrame) -> pd.DataFrame:
        return table


class AnswersDataset(TableDataset):
    """Answers with a row for each question. Format 1 had one rating and one text on each row."""

    format = 2

    def load(self) -> pd.DataFrame:
        return super().load() if self.path.exists() or not self.optional else ANSWERS.stack([])

    def _upgraded(self, table: pd.DataFrame) -> pd.DataFrame:
        return from_format_1(table, [name for name, arm in SOURCES.items() if arm.answer == "text"])


class TablesDataset(StoredDataset):
    """Named Parquet tables in one zip file, so that they are replaced together."""

    def load(self) -> Tables:
        if self.optional and not self.path.exists():
            return {}
        with zipfile.ZipFile(self.path) as archive:
            self._check(archive.comment.decode().removeprefix("format "))
            return {
                name.removesuffix(".parquet"): pd.read_parquet(io.BytesIO(archive.read(name)))
                for name in archive.namelist()
            }

    def save(self, data: Tables) -> None:
        with replacing(self.path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
            archive.comment = f"format {FORMAT}".encode()
            for name, table in data.items():
                archive.writestr(f"{name}.parquet", table.to_parquet(index=False))


class DocumentDataset(StoredDataset):
    """A pydantic model, as JSON."""

    def __init__(
        self,
        filepath: str,
        model: str,
        metadata: dict[str, Any] | None = None,
        optional: bool = False,
    ) -> None:
        super().__init__(filepath, metadata, optional)
        module, _, name = model.rpartition(".")
        self._model: type[BaseModel] = getattr(import_module(module), name)

    def load(self) -> BaseModel:
        if self.optional and not self.path.exists():
            return self._model()
        document = json.loads(self.path.read_text(encoding="utf-8"))
        self._check(document["format"])
        return self._model.model_validate(document["content"])

    def save(self, data: BaseModel) -> None:
        content = data.model_dump(mode="json", by_alias=True)
        write_json(self.path, {"format": FORMAT, "content": content})
