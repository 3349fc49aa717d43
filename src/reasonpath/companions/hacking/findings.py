"""Which findings of the form "this group raises this reason more" survive a change of coder."""

from itertools import product

import numpy as np
import pandas as pd
from scipy import stats

from reasonpath.columns import BLANK, CELL, role_columns, without_role
from reasonpath.companions.hacking.contrast import contrast_of_totals, summing
from reasonpath.companions.hacking.groupings import smaller_side, splits
from reasonpath.companions.hacking.risk import errors, rates

ALPHA = 0.05
FEWEST_RESPONDENTS = 15
_SIGNS = {"supports": 1, "blocks": -1}
_KEY = ["subgroup", "group", "reason", "sign"]
_TEXT = [*_KEY, "coding", "verdict"]
_COLUMNS = {
    "findings": [
        *_KEY, "share_in", "share_out", "p", "q", "codings", "agreeing", "verdict",
    ],
    "finding_tests": [
        *_KEY, "coding", "share_in", "share_out", "effect", "low", "high", "z", "p", "finding",
    ],
    "coder_risk": [
        "coding", "risk", "type_1", "type_2", "type_s", "type_m", "null_tests", "significant_tests",
    ],
}  # fmt: skip


def reason_findings(
    reasons: pd.DataFrame, contexts: pd.DataFrame, subgroups: list[str], baseline_coding: str
) -> dict[str, pd.DataFrame]:
    """Test each group against the rest, for each reason and sign, under every coding.

    All codings are tested on the same cells: those with text that every one of them coded.

    findings       what any coding finds, with the baseline's shares, p and Benjamini-Hochberg q.
                   `verdict` is survives, vanishes, reverses, appears (only under other codings)
                   or unchecked (there is one coding).
    finding_tests  every test.
    coder_risk     each other coding's error rates, with the baseline in the place of the truth.
    """
    tests = _tests(reasons, contexts, subgroups)
    if tests.empty or baseline_coding not in set(tests["coding"]):
        return {name: _shaped(pd.DataFrame(), name) for name in _COLUMNS}
    baseline = tests[tests["coding"] == baseline_coding].set_index(_KEY)
    tables = {
        "findings": _findings(tests, baseline),
        "finding_tests": tests,
        "coder_risk": _coder_risk(tests[tests["coding"] != baseline_coding], baseline),
    }
    return {name: _shaped(table, name) for name, table in tables.items()}


def _shaped(table: pd.DataFrame, name: str) -> pd.DataFrame:
    table = table.reindex(columns=_COLUMNS[name]).reset_index(drop=True)
    return table.astype({column: str for column in _TEXT if column in table})


def _tests(reasons: pd.DataFrame, contexts: pd.DataFrame, subgroups: list[str]) -> pd.DataFrame:
    columns = role_columns(reasons, "Z")
    codings = _aligned(reasons, contexts, columns) if subgroups else {}
    if not codings:
        return pd.DataFrame()
    shared = np.logical_and.reduce([~np.isnan(signs).any(axis=1) for signs in codings.values()])
    if not shared.any():
        return pd.DataFrame()
    # One row per respondent and set of groups: the tests need only totals.
    cells = contexts.loc[shared, ["respondent", *dict.fromkeys(subgroups)]]
    member = summing(cells.groupby(list(cells), dropna=False, sort=False).ngroup().to_numpy())
    people = cells.drop_duplicates()
    clusters = pd.factorize(people["respondent"])[0]
    counts = member.sum(axis=1)[:, None]
    totals = np.hstack(
        [member @ (signs[shared] == sign) for signs in codings.values() for sign in _SIGNS.values()]
    )
    names = pd.DataFrame(
        product(codings, _SIGNS, map(without_role, columns)), columns=["coding", "sign", "reason"]
    )
    parts = [
        names.assign(
            subgroup=subgroup,
            group=name,
            **contrast_of_totals(totals, counts, group, clusters).columns(ALPHA),
        )
        for subgroup in dict.fromkeys(subgroups)
        for name, group in splits(people[subgroup]).items()
        if smaller_side(group, clusters) >= FEWEST_RESPONDENTS
    ]
    return pd.concat(parts) if parts else pd.DataFrame()


def _aligned(
    reasons: pd.DataFrame, contexts: pd.DataFrame, columns: list[str]
) -> dict[str, np.ndarray]:
    """Each coding's signs in the order of `contexts`, without the codings that coded nothing."""
    cells = pd.MultiIndex.from_frame(contexts[CELL])
    coded = reasons[reasons["status"] != BLANK].dropna(subset=columns)
    return {
        str(name): rows.set_index(CELL)[columns].reindex(cells).to_numpy(dtype=float)
        for name, rows in coded.groupby("coding", sort=False)
    }


def _findings(tests: pd.DataFrame, baseline: pd.DataFrame) -> pd.DataFrame:
    found = tests.pivot(index=_KEY, columns="coding", values="finding").loc[baseline.index]
    codings = found.shape[1]
    table = baseline.assign(
        q=stats.false_discovery_control(baseline["p"]),
        codings=codings,
        agreeing=found.eq(baseline["finding"], axis=0).sum(axis=1),
    )
    cases = {
        "unchecked": np.full(len(table), codings == 1),
        "reverses": (found.max(axis=1) > 0) & (found.min(axis=1) < 0),
        "appears": table["finding"] == 0,
        "vanishes": table["agreeing"] < codings,
    }
    table["verdict"] = np.select(list(cases.values()), list(cases), "survives")
    return table[found.ne(0).any(axis=1)].sort_values("p", kind="stable").reset_index()


def _coder_risk(others: pd.DataFrame, baseline: pd.DataFrame) -> pd.DataFrame:
    truth = baseline.loc[pd.MultiIndex.from_frame(others[_KEY])]
    compared = errors(
        truth["finding"].to_numpy(),
        others["finding"].to_numpy(),
        (truth["share_in"] - truth["share_out"]).to_numpy(),
        (others["share_in"] - others["share_out"]).to_numpy(),
    )
    return rates(others.assign(**compared), ["coding"])
