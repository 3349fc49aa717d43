"""Writing an output folder: the page, the summary, the tables and the figures."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from reasonpath import __version__
from reasonpath.files import OUTPUT_FORMAT, write_csv, write_json, write_text
from reasonpath.report.page import Page

STAGING = ".staging"


def publish(
    folder: Path,
    page: Page,
    summary: Mapping[str, Any],
    tables: Mapping[str, pd.DataFrame],
    handout: Mapping[str, bytes] | None = None,
) -> None:
    """Write everything aside first, so that a failure leaves the last outputs whole."""
    staging = folder / STAGING
    shutil.rmtree(staging, ignore_errors=True)
    try:
        files = _stage(staging, page, tables, handout or {})
        stamp = {"format": OUTPUT_FORMAT, "version": __version__}
        write_json(staging / "summary.json", {**stamp, **summary, "files": files})
        for stale in set(published_files(folder)) - {folder / name for name in files}:
            if stale.name != "summary.json":
                stale.unlink(missing_ok=True)
        for name in [*files, "summary.json"]:
            (folder / name).parent.mkdir(exist_ok=True)
            (staging / name).replace(folder / name)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def published_files(folder: Path) -> list[Path]:
    """What the last run wrote here. Other files in the folder are the user's."""
    try:
        names = json.loads((folder / "summary.json").read_text(encoding="utf-8"))["files"]
    except (OSError, ValueError, KeyError, TypeError):
        return []
    paths = [folder / name for name in [*names, "summary.json"]]
    return [path for path in paths if path.resolve().is_relative_to(folder.resolve())]


def _stage(
    staging: Path, page: Page, tables: Mapping[str, pd.DataFrame], handout: Mapping[str, bytes]
) -> list[str]:
    write_text(staging / "report.html", page.html())
    for name, content in handout.items():
        (staging / name).write_bytes(content)
    for name, table in tables.items():
        write_csv(staging / "tables" / f"{name}.csv", table)
    (staging / "figures").mkdir()
    for picture in page.pictures:
        for kind, content in picture.files.items():
            (staging / "figures" / f"{picture.name}.{kind}").write_bytes(content)
    files = (path for path in staging.rglob("*") if path.is_file())
    return sorted(path.relative_to(staging).as_posix() for path in files)
