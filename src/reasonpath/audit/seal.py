"""A dated record of the rules of a verdict, made before its results were seen."""

import hashlib
import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

import pandas as pd
import yaml

from reasonpath.audit.verdict.finding import VerdictSettings
from reasonpath.columns import without_role
from reasonpath.files import write_text
from reasonpath.strict import Strict
from reasonpath.study.design import Design
from reasonpath.study.folder import STUDY_FILE
from reasonpath.yamlio import load_model

SEALED, LATE, CHANGED, UNSEALED = "sealed", "late", "changed", "unsealed"
_UNSET = "not set"


class Seal(Strict):
    format: Literal[1] = 1
    sealed_at: str
    after_an_audit: bool
    terms: dict[str, str]
    fingerprint: str = ""

    @property
    def digest(self) -> str:
        content = json.dumps(self.model_dump(exclude={"fingerprint"}), sort_keys=True)
        return hashlib.sha256(content.encode()).hexdigest()[:16]


def seal_path(study: str) -> Path | None:
    """Beside the study's file. A bundled recipe has no folder of the user's to hold one."""
    path = Path(study).expanduser()
    path = path if path.is_file() else path / STUDY_FILE
    return path.with_suffix(".seal") if path.is_file() else None


def terms_of(design: Design, settings: VerdictSettings) -> dict[str, str]:
    """Every setting that moves the line between a pass and a fail."""
    numbers = {
        **{f"tolerances.{use}": x for use, x in design.tolerances.on_scale(design.scale)},
        **{f"questions.{name}.tolerance": x.tolerance for name, x in design.questions.items()},
        **{f"verdict.{name}": value for name, value in settings},
    }
    terms = {name: f"{value:.10g}" for name, value in numbers.items() if value is not None}
    return terms | {"subgroups": ", ".join(sorted(map(without_role, design.subgroups))) or "none"}


def write_seal(path: Path, terms: dict[str, str], after_an_audit: bool) -> Seal:
    now = datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC")
    seal = Seal(sealed_at=now, after_an_audit=after_an_audit, terms=terms)
    seal = seal.model_copy(update={"fingerprint": seal.digest})
    write_text(path, yaml.safe_dump(seal.model_dump(), sort_keys=False, allow_unicode=True))
    return seal


def check_seal(study: str, design: Design, settings: VerdictSettings) -> pd.DataFrame:
    """One row: `status`, `sealed_at`, `fingerprint` and a `sentence` for the report."""
    path = seal_path(study)
    if path is None or not path.exists():
        said = "The tolerances were not sealed, so they may have been set with the results in view."
        return _row(UNSEALED, "", "", said)
    seal = load_model(path, Seal)
    status, said = _reading(seal, terms_of(design, settings))
    return _row(status, seal.sealed_at, seal.digest, said)


def _reading(seal: Seal, terms: dict[str, str]) -> tuple[str, str]:
    if seal.fingerprint != seal.digest:
        return CHANGED, "The seal on the tolerances was edited after it was made, so it is void."
    made = f"The tolerances were sealed on {seal.sealed_at} (fingerprint {seal.digest})"
    changes = [
        f"{name} from {then} to {now}"
        for name in seal.terms | terms
        if (then := seal.terms.get(name, _UNSET)) != (now := terms.get(name, _UNSET))
    ]
    if changes:
        return CHANGED, f"{made}, and have changed since: {'; '.join(changes)}."
    if seal.after_an_audit:
        return LATE, f"{made}, but the study had already been audited by then."
    return SEALED, f"{made}, before any recorded audit of this study, and have not changed."


def _row(*values: str) -> pd.DataFrame:
    return pd.DataFrame([values], columns=["status", "sealed_at", "fingerprint", "sentence"])
