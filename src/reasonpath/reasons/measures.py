"""What the checked answers say of the coder's errors, and of the true share of each reason."""

import numpy as np
import pandas as pd

from reasonpath.columns import HUMAN, with_role
from reasonpath.reasons.checking import CODER, CORRECTED, PERSON, signs_by
from reasonpath.reasons.codebook import Codebook
from reasonpath.reasons.quality import score_signs
from reasonpath.stats.blend import corrected_share

SIMULATED = "(all simulators)"
ALL_CONCEPTS = "(all)"
FEWEST_CHECKED = 30  # for a source or a concept to have figures of its own
COUNTS = ["agreed", "coder_only", "person_only", "neither"]

_SHARES = [
    "source",
    "concept",
    "reason",
    "sign",
    "answers",
    "checked",
    "raw",
    "corrected",
    "low",
    "high",
]


def measure_coder(
    checked: pd.DataFrame, coded: pd.DataFrame, read: list[str], codebook: Codebook
) -> dict[str, pd.DataFrame]:
    """`coded` holds every source's final Z. `read` names the simulators whose text was coded.

    A simulator with few checked answers takes its error rates from all of those together.
    """
    reasons, sources = with_role("Z", codebook.names), dict(list(checked.groupby("source")))
    pooled = checked[checked["source"].isin(read)]
    errors, shares = [], []
    for source, rows in coded.groupby("source", sort=False) if len(checked) else []:
        own = sources.get(source, checked.head(0))
        sample = pooled if source in read and _size(own) < FEWEST_CHECKED else own
        if len(sample):
            unchecked = 1 - _size(own) / len(rows)
            errors.append(_errors(sample, max(unchecked, 0), codebook).assign(source=source))
        for concept, part in [(ALL_CONCEPTS, rows), *rows.groupby("concept")]:
            near = own if part is rows else own[own["concept"] == concept]
            if _size(near) >= FEWEST_CHECKED:
                found = _shares(part[reasons].to_numpy(float), near, codebook)
                shares.append(found.assign(source=source, concept=concept))
    scored = {HUMAN: sources.get(HUMAN, checked.head(0)), SIMULATED: pooled} | sources
    scores = [
        quality_of(rows, codebook).assign(source=name, answers=_size(rows))
        for name, rows in scored.items()
        if len(rows)
    ]
    return {
        "coder_errors": _stacked(errors, ["source", "reason", "sign", *COUNTS]),
        "corrected_shares": _stacked(shares, _SHARES),
        "coder_scores": _stacked(scores, ["source", "answers", "reason", "sign"]),
    }


def quality_of(checked: pd.DataFrame, codebook: Codebook) -> pd.DataFrame:
    """Of the coder on its own, before any correction."""
    reasons = with_role("Z", codebook.names)
    return score_signs(
        signs_by(checked, PERSON, reasons), signs_by(checked, CODER, reasons), codebook
    )


def _size(checked: pd.DataFrame) -> int:
    return int((checked["by"] == PERSON).sum())


def _stacked(parts: list[pd.DataFrame], first: list[str]) -> pd.DataFrame:
    table = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=first)
    return table[[*first, *table.columns.drop(first)]]


def _mentions(
    checked: pd.DataFrame, codebook: Codebook
) -> list[tuple[int, int, np.ndarray, np.ndarray]]:
    """For each reason and sign: its place, the sign, the coder's marks and the person's."""
    reasons = with_role("Z", codebook.names)
    person, coder = signs_by(checked, PERSON, reasons), signs_by(checked, CORRECTED, reasons)
    known = ~np.isnan(person + coder)
    return [
        (at, sign, coder[known[:, at], at] == sign, person[known[:, at], at] == sign)
        for sign in (1, -1)
        for at in range(len(reasons))
    ]


def _errors(checked: pd.DataFrame, unchecked: float, codebook: Codebook) -> pd.DataFrame:
    """The checked answers were corrected, so only the share that is `unchecked` has errors."""
    rows = []
    for at, sign, marked, held in _mentions(checked, codebook):
        invented, missed = unchecked * np.sum(marked & ~held), unchecked * np.sum(held & ~marked)
        counts = (held.sum() - missed, invented, missed, (~held).sum() - invented)
        rows.append((codebook.names[at], sign, *counts))
    return pd.DataFrame(rows, columns=["reason", "sign", *COUNTS])


def _shares(final: np.ndarray, checked: pd.DataFrame, codebook: Codebook) -> pd.DataFrame:
    rows = []
    for at, sign, marked, held in _mentions(checked, codebook):
        signs = final[~np.isnan(final[:, at]), at]
        if len(held) and len(signs):
            raw = np.mean(signs == sign)
            # The checked answers hold the person's signs by now, which must not count twice.
            share = np.clip(raw + (marked.sum() - held.sum()) / len(signs), 0, 1)
            found = corrected_share(np.array([share]), len(signs), marked[:, None], held[:, None])
            rows.append((codebook.names[at], sign, len(signs), len(held), raw, *np.ravel(found)))
    return pd.DataFrame(rows, columns=_SHARES[2:])
