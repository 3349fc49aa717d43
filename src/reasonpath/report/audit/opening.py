"""The first screen: the answer in one line, and what people themselves said."""

from typing import Any

import pandas as pd

from reasonpath.audit.verdict.names import listed
from reasonpath.columns import HUMAN
from reasonpath.report.audit.advice import plain, ranked
from reasonpath.report.audit.explorer import commonest
from reasonpath.report.audit.labels import job, titled
from reasonpath.report.audit.reason_views import ReasonView
from reasonpath.report.audit.results import Results
from reasonpath.report.audit.summary import reason_lift
from reasonpath.report.audit.toplines import main_means

_MOST_SPELT_OUT = 3
_OF_REASONS = {job("reasons"), job("objections")}
_WHY = "why people answer as they do"


def conclusion(results: Results, summary: dict[str, Any]) -> list[str]:
    """The headline, then the sentences that a statistician would ask for."""
    overview = results["overview"][~results["overview"]["reference"]]
    each = [f"{row.source}: {row.headline}" for row in overview.itertuples()]
    spelt_out = each if len(each) <= _MOST_SPELT_OUT else []
    return [headline(summary), *spelt_out, *reasons_matter(results)]


def notices(results: Results, summary: dict[str, Any]) -> list[str]:
    said = []
    if results.design.synthetic:
        said.append(
            "The respondents in this study are synthetic: a program wrote their answers. This "
            "shows how the audit works, and is no evidence about people or products."
        )
    simulated = len(results.plan["portraits"])
    everyone = results["human_reasons"]["respondent"].nunique()
    if 0 < simulated < everyone:
        arms = listed(list(results.plan["sources"]["source"].map(titled)), _MOST_SPELT_OUT)
        said.append(f"For {arms}, a random {simulated:,} of {everyone:,} people were simulated.")
    if (seal := summary["seal"]) and seal["status"] == "changed":
        said.append(seal["sentence"])
    if results.coding.codebook.reasons and not summary["reason_lift"]["ci"][0] > 0:
        said.append(
            "The reasons found in people's own answers do not clearly explain their ratings. "
            "Have the coding checked before you rely on what this says about reasons."
        )
    return said + [plain(warning) for warning in summary["worth"]["warnings"]]


def people_said(results: Results, views: list[ReasonView]) -> list[str]:
    means = main_means(results, HUMAN).sort_values("estimate")
    scale = "on a scale from {} to {}".format(*results.design.scale)

    def rated(row: pd.Series) -> str:
        return f"{results.concept_label(row['concept'])} ({row['estimate']:.2f})"

    figures = {f"{mean:.2f}" for mean in means["estimate"]}
    every = " for every concept" * (len(means) > 1)
    said = f"People's average rating is {min(figures)}{every}, {scale}."
    if len(figures) > 1:
        best, worst = rated(means.iloc[-1]), rated(means.iloc[0])
        said = f"People's average rating is highest for {best} and lowest for {worst}, {scale}."
    return [said, *(commonest(view) for view in views[:1])]


def reasons_matter(results: Results) -> list[str]:
    if not results.coding.codebook.reasons:
        return []
    mae = results["scores"].drop_duplicates("readout").set_index("readout")["mae"]
    lift = reason_lift(results, results.coding)
    low, high = lift["ci"]
    figures = (
        f"the error in predicting a rating goes from {mae['DKX']:.2f} to {mae['DKX+Zcore']:.2f} "
        f"points (a gain of {lift['mae']:.2f}; 95% interval {low:.2f} to {high:.2f})."
    )
    if low > 0:
        return [f"People's own reasons help to explain their ratings: with them, {figures}"]
    return [
        f"People's coded reasons do not clearly explain their ratings: with them, {figures} "
        "Check the codebook and the coder before relying on any verdict about reasons."
    ]


def headline(summary: dict[str, Any]) -> str:
    simulators, advice = summary["simulators"], ranked(summary)
    if not simulators:
        return "No simulator was audited, so there is no verdict."
    best = next(iter(advice.values()))
    use, alone = _use(best), len(advice) == 1
    lucky = [advice[x]["label"] for x in simulators if simulators[x]["right_ratings_wrong_reasons"]]
    if lucky:
        warning = f"Right ratings, wrong reasons: do not rely on {listed(lucky, 4)} for {_WHY}."
        return f"{warning} {use}".strip()
    if not use:
        who = best["label"] if alone else "any simulator here"
        if all(one["not_for"] for one in advice.values()):
            return f"Do not use {who} in place of people: no check was passed."
        return f"This study cannot tell whether {who} can stand in for people."
    if {*_OF_REASONS, job("path")} & set(best["not_for"]):
        return f"{use} Do not rely on it to tell you {_WHY}."
    if _OF_REASONS & set(best["unsettled"]):
        return f"{use} This study does not show that it knows {_WHY}."
    return use


def _use(advice: dict[str, Any]) -> str:
    usable, others = advice["use_for"], len(advice["not_for"] + advice["unsettled"])
    if len(usable) > _MOST_SPELT_OUT:
        count = f"{len(usable)} of the {len(usable) + others}" if others else f"all {len(usable)}"
        but = f", but not for {listed(advice['not_for'])}" if advice["not_for"] else ""
        return f"{advice['label']} is fit for {count} jobs checked{but}."
    return f"Use {advice['label']} for {listed(usable)}." if usable else ""
