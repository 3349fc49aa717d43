"""How often a finding from model labels differs from the finding from human labels."""

import numpy as np
import pandas as pd
from scipy import special

ERRORS = ["type_1", "type_2", "type_s"]
_DISTANCES = [-np.inf, -1, -0.5, 0, 0.5, 1, 2, np.inf]
_DISTANCE_NAMES = [
    "over 1 short", "0.5 to 1 short", "under 0.5 short",
    "under 0.5 past", "0.5 to 1 past", "1 to 2 past", "over 2 past",
]  # fmt: skip


def errors(
    truth: np.ndarray, found: np.ndarray, true_difference: np.ndarray, difference: np.ndarray
) -> dict[str, np.ndarray]:
    """Each error as 0 or 1, and NaN for a hypothesis that is not in that error's denominator.

    `truth` and `found` are findings: +1, -1, 0 for not significant, NaN for no test.
    """
    tested = ~np.isnan(truth) & ~np.isnan(found)
    null, real = tested & (truth == 0), tested & (truth != 0)
    with np.errstate(divide="ignore", invalid="ignore"):
        magnitude = np.abs(difference / true_difference - 1)
    return {
        "type_1": np.where(null, found != 0, np.nan),
        "type_2": np.where(real, found == 0, np.nan),
        "type_s": np.where(real, found == -truth, np.nan),
        "type_m": np.where(real & (found == truth), magnitude, np.nan),
    }


def rates(compared: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Error rates and the risk, (I + II + S) / 2. With one kind of hypothesis only, its rate."""
    groups = compared.groupby(by, sort=False)
    table = groups[[*ERRORS, "type_m"]].mean()
    halves = pd.concat([table["type_1"], table["type_2"] + table["type_s"]], axis=1)
    table.insert(0, "risk", halves.mean(axis=1))
    table["null_tests"] = groups["type_1"].count()
    table["significant_tests"] = groups["type_2"].count()
    return table.reset_index()


def feasibility(compared: pd.DataFrame) -> pd.DataFrame:
    """The share of hypotheses where someone free to pick the configuration could get each error."""
    reachable = compared.groupby(["label", "grouping"], sort=False)[ERRORS].max()
    return pd.DataFrame(
        {
            "error": ERRORS,
            "feasibility": reachable.mean().to_numpy(),
            "hypotheses": reachable.count().to_numpy(),
        }
    )


def by_distance(compared: pd.DataFrame, alpha: float) -> pd.DataFrame:
    """The share of wrong findings, by how far the human |z| is short of or past the threshold."""
    distance = compared["human_z"].abs() - special.ndtri(1 - alpha / 2)
    band = pd.cut(distance, _DISTANCES, labels=_DISTANCE_NAMES).rename("distance")
    wrong = compared[ERRORS].max(axis=1).groupby(band, observed=True)
    return wrong.agg(wrong="mean", tests="count").reset_index().astype({"distance": str})
