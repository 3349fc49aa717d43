"""Erasing respondents who withdrew their consent from all that the audits stored."""

import shutil
from pathlib import Path

import pandas as pd
import yaml
from filelock import FileLock

from reasonpath.errors import InputError
from reasonpath.models.forget import forget_respondent
from reasonpath.pipelines.parameters import REPLY_STORE
from reasonpath.pipelines.runner import conf_source, out_folder, study_key
from reasonpath.reasons.codebook import load_codebook
from reasonpath.report.publish import STAGING, published_files
from reasonpath.study import load
from reasonpath.tracking.recorded import recorded_runs
from reasonpath.tracking.store import tracking_uri

_TEXT = ["respondent", "text"]


def withdraw(name: str, out: str | None) -> list[str]:
    """Clear every output folder that this study's MLflow runs name, and say what was done."""
    study = load.open_study(name)
    if not study.withdrawn:
        raise InputError(
            "study.yml names nobody to remove. Add `withdrawn: [ID]`, and run this again."
        )
    written = _written(study)
    named = {out_folder(out, Path(study_key(name)).name)}
    recorded = recorded_runs(tracking_uri(Path.cwd()))
    ours = [run for run in recorded if run.study == study_key(name) or run.folder in named]
    runs, folders = len(ours), named | {run.folder for run in ours}
    for run in ours:
        run.delete_artifacts()
    said = [f"Deleted the artifacts of {runs} MLflow runs. Their aggregate metrics remain."]
    for folder in sorted(folder for folder in folders if folder.is_dir()):
        rows = _clear(folder, study.withdrawn, written)
        said.append(f"{folder}: deleted the outputs, and {rows} stored replies and embeddings.")
    return [*said, "Now delete their rows from your own files, and run the audit again."]


def _written(study: load.StudySpec) -> pd.DataFrame:
    """Everyone's text, that of the withdrawn included, and what panels wrote in their name."""
    everyone = study.model_copy(update={"withdrawn": []})
    roles = load.split_roles(everyone)
    rationales, names = roles.rationales, load_codebook(study.codebook_paths[0]).names
    panels = load.read_panels(everyone, names, roles.contexts, roles.answered).answers
    return pd.concat([rationales[_TEXT], panels.loc[panels["matched"], _TEXT]])


def _clear(folder: Path, respondents: list[str], written: pd.DataFrame) -> int:
    # `kedro run` keeps its layers and report one level away from where `--out` puts them.
    in_project = (folder / "08_reporting").is_dir()
    layers, reports = (folder, folder / "08_reporting") if in_project else (folder / "data", folder)
    with FileLock(reports / ".lock"):
        stored = [
            layers / "03_primary" / f"{name}.parquet" for name in ("rationales", "panel_answers")
        ]
        written = pd.concat(
            [written, *(pd.read_parquet(p, columns=_TEXT) for p in stored if p.exists())]
        )
        rows = sum(
            forget_respondent(
                folder / REPLY_STORE,
                who,
                set(written.loc[written["respondent"] == who, "text"]) - {""},
            )
            for who in respondents
        )
        for path in [*_layer_files(layers), *published_files(reports)]:
            path.unlink(missing_ok=True)
        shutil.rmtree(reports / STAGING, ignore_errors=True)
    return rows


def _layer_files(layers: Path) -> list[Path]:
    """The catalog's files, and any half-written copy that a killed run left."""
    catalog = yaml.safe_load((conf_source() / "base" / "catalog.yml").read_text(encoding="utf-8"))
    stored = [
        entry for entry in catalog.values() if isinstance(entry, dict) and "filepath" in entry
    ]
    paths = [layers / entry["filepath"].partition("/")[2] for entry in stored]
    return [*paths, *(left for path in paths for left in path.parent.glob(f".*.{path.name}"))]
