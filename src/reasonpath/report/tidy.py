"""Turning a result table into one that reads well on a page."""

from collections.abc import Mapping, Sequence

import pandas as pd

from reasonpath.report.page import MISSING, Table, with_interval

_HEADERS = {
    "mae": "MAE",
    "rmse": "RMSE",
    "top2_auc": "Top-two AUC",
    "pick_auc": "Final-pick AUC",
    "top2_mass": "Top-two mass",
    "human_top2_share": "People's top two",
    "iou": "IoU",
    "signed_iou": "Signed IoU",
    "f1": "F1",
    "ks_similarity": "KS similarity",
    "ks_split_half": "KS, people's halves",
}


def tidy(
    frame: pd.DataFrame,
    caption: str,
    note: str = "",
    *,
    columns: Sequence[str] | None = None,
    headers: Mapping[str, str] | None = None,
    interval_of: str | None = None,
    percent: Sequence[str] = (),
    folded: bool = False,
) -> list[Table]:
    """The table as a list of one block, or of none when it has no rows.

    `x_low` and `x_high` join `x`; `low` and `high` join `interval_of`. Empty columns are dropped.
    """
    if frame.empty:
        return []
    shown = frame.dropna(axis=1, how="all").drop(columns="coding", errors="ignore")
    if interval_of:
        shown = shown.rename(columns={end: f"{interval_of}_{end}" for end in ("low", "high")})
    for name in list(shown):
        if (ends := [f"{name}_low", f"{name}_high"]) and set(ends) <= set(shown):
            shown[name] = with_interval(shown[name], *(shown[end] for end in ends))
            shown = shown.drop(columns=ends)
    for name in set(percent) & set(shown):
        shown[name] = [MISSING if pd.isna(share) else f"{share:.0%}" for share in shown[name]]
    if columns is not None:
        shown = shown[[name for name in columns if name in shown]]
    known = _HEADERS | dict(headers or {})
    titled = shown.rename(columns=lambda name: known.get(name, spoken(name).capitalize()))
    return [Table(titled, caption, note, folded)]


def spoken(name: str) -> str:
    return name.replace("_", " ")


def cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest - 1]}…"
