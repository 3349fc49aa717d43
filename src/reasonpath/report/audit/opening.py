"""The first screen: the answer in one line, and what people themselves said."""

from typing import Any

import pandas as pd

from reasonpath.audit.verdict.finding import FAIL, NOT_ASSESSED, PASS
from reasonpath.audit.verdict.names import listed
from reasonpath.columns import HUMAN
from reasonpath.report.audit.advice import plain, ranked
from reasonpath.report.audit.explorer import commonest
from reasonpath.report.audit.reason_views import ReasonView
from reasonpath.report.audit.results import Results
from reasonpath.report.audit.summary import reason_lift
from reasonpath.report.audit.toplines import main_means

_MOST_SPELT_OUT = 3
_WHY = "why people answer as they do"


def conclusion(results: Results, summary: dict[str, Any]) -> list[str]:
    """The headline, then the sentences that a statistician would ask for."""
    overview = results["overview"][~results["overview"]["reference"]]
    each = [f"{row.source}: {row.headline}" for row in overview.itertuples()]
    spelt_out = each if len(each) <= _MOST_SPELT_OUT else []
    return [_headline(summary), *spelt_out, *reasons_matter(results)]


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
        arms = listed(list(results.plan["sources"]["source"]), _MOST_SPELT_OUT)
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

    said = f"People's average rating is {means['estimate'].iloc[0]:.2f}, {scale}."
    if len(means) > 1:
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


def _headline(summary: dict[str, Any]) -> str:
    simulators, advice = summary["simulators"], ranked(summary)
    if not simulators:
        return "No simulator was audited, so there is no verdict."
    why = {
        name: {entry["verdicts"][use] for use in ("reasons", "objections")}
        for name, entry in simulators.items()
    }
    lucky = [name for name, entry in simulators.items() if entry["right_ratings_wrong_reasons"]]
    best = next(iter(advice))
    usable = advice[best]["use_for"]
    use = f"Use {best} for {listed(usable, _MOST_SPELT_OUT + 1)}." if usable else ""
    if len(usable) > _MOST_SPELT_OUT:
        judged = sum(x != NOT_ASSESSED for x in simulators[best]["verdicts"].values())
        use = f"{best} is fit for {len(usable)} of the {judged} jobs checked."
    if lucky:
        warning = f"Right ratings, wrong reasons: do not rely on {listed(lucky, 4)} for {_WHY}."
        return f"{warning} {use}".strip()
    it, any_of = ("it", best) if len(advice) == 1 else ("any simulator here",) * 2
    unsound = all(FAIL in own or own == {NOT_ASSESSED} for own in why.values())
    if use and unsound and any(FAIL in own for own in why.values()):
        return f"{use} Do not rely on {it} to tell you {_WHY}."
    if use:
        sound = why[best] in ({PASS}, {NOT_ASSESSED})
        return use if sound else f"{use} This study does not show that it knows {_WHY}."
    if all(one["not_for"] for one in advice.values()):
        return f"Do not use {any_of} in place of people: no check was passed."
    return f"This study cannot tell whether {any_of} can stand in for people."
