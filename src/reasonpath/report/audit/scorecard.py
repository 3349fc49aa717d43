"""The first screen: the conclusion in plain words, and what each simulator can be trusted for."""

from typing import Any

import pandas as pd

from reasonpath.audit.verdict.uses import USES
from reasonpath.report.audit.results import Results
from reasonpath.report.audit.summary import coder_quality
from reasonpath.report.page import Block, Facts, Section, Table, Text
from reasonpath.report.tidy import tidy

USE_QUESTIONS = {name: use.question for name, use in USES.items()}
_REFERENCES = {
    "another_person": "Reference: another person",
    "echo": "Reference: the concept's text",
    "silence": "Reference: silence",
    "category_norm": "Rival: the other concepts",
    "descriptor_model": "Rival: a model of descriptors",
}
_MOST_SPELT_OUT = 3


def notices(results: Results) -> list[str]:
    said = []
    if results.design.synthetic:
        said.append(
            "The respondents in this study are synthetic: a program wrote their answers. This "
            "page shows how the audit works, and is no evidence about people or products."
        )
    simulated = len(results.plan["portraits"])
    everyone = results["human_reasons"]["respondent"].nunique()
    if 0 < simulated < everyone:
        models = " and ".join(results.plan["sources"]["model"].unique())
        said.append(
            f"{models} simulated a random sample of {simulated:,} of the {everyone:,} respondents."
        )
    return said


def conclusion(results: Results, lift: dict[str, Any]) -> list[str]:
    overview = results["overview"][~results["overview"]["reference"]]
    if overview.empty:
        return [reasons_matter(results, lift), "No simulator was audited, so there is no verdict."]
    each = [f"{row.source}: {row.headline}" for row in overview.itertuples()]
    spelt_out = each if len(each) <= _MOST_SPELT_OUT else []
    return [_overall(results, overview), *spelt_out, reasons_matter(results, lift)]


def _overall(results: Results, overview: pd.DataFrame) -> str:
    verdicts = results["verdicts"][~results["verdicts"]["reference"]]
    grid = verdicts.pivot(index="source", columns="use", values="verdict")
    why = grid[["reasons", "objections"]]
    sound, unsound = (why == "pass").all(axis=1), (why == "fail").any(axis=1)
    lucky = list(overview.loc[overview["right_ratings_wrong_reasons"], "source"])
    said = []
    if lucky:
        said.append(
            f"Right ratings, wrong reasons: do not rely on {', '.join(lucky)} "
            "for why people answer as they do."
        )
    if sound.any():
        said.append(
            f"{', '.join(grid.index[sound])} gave people's reasons and objections "
            "about as often as they do."
        )
    if said:
        return " ".join(said)
    unassessed = (why == "not_assessed").all(axis=1)
    if unassessed.all():
        return "No simulator gave reasons that could be assessed."
    if (unsound | unassessed).all():
        these = "this simulator" if len(grid) == 1 else "these simulators"
        return f"Do not rely on {these} to tell you why people answer as they do."
    return "This study does not show that any simulator gives people's reasons."


def reasons_matter(results: Results, lift: dict[str, Any]) -> str:
    mae = results["scores"].drop_duplicates("readout").set_index("readout")["mae"]
    low, high = lift["ci"]
    figures = (
        f"the error in predicting a rating goes from {mae['DKX']:.2f} to {mae['DKX+Zcore']:.2f} "
        f"points (a gain of {lift['mae']:.2f}; 95% interval {low:.2f} to {high:.2f})."
    )
    if low > 0:
        return f"People's own reasons help to explain their ratings: with them, {figures}"
    return (
        f"People's coded reasons do not clearly explain their ratings: with them, {figures} "
        "Check the codebook and the coder before relying on any verdict about reasons."
    )


def scorecard_section(results: Results) -> Section:
    if not results.simulators:
        return Section("Scorecard", [])
    blocks: list[Block] = [_matrix(results), Text(coder_sentence(results), muted=True)]
    blocks.append(Facts(USE_QUESTIONS))
    for source in results.simulators:
        blocks += tidy(
            results.of("verdicts", source),
            f"{source}, use by use",
            columns=["use", "verdict", "estimate", "tolerance", "sentence"],
            headers={"estimate": "Estimate [90% interval]", "sentence": "In words"},
            interval_of="estimate",
            folded=len(results.simulators) > _MOST_SPELT_OUT,
        )
    return Section("What each simulator can be trusted for", blocks)


def _matrix(results: Results) -> Table:
    overview = results["overview"].set_index("source")
    grid = results["verdicts"].pivot(index="source", columns="use", values="verdict")
    grid = grid.loc[overview.index, list(USE_QUESTIONS)].rename(columns=str.capitalize)
    badges = list(grid)
    grid.insert(0, "Simulator", [_REFERENCES.get(name, name) for name in grid.index])
    grid["Reason gap"] = overview["reason_gap"]
    note = (
        "A pass or a fail needs the whole interval on one side of the study's tolerance. The "
        "reason gap is 0 when each reason is given as often as people give it, and 1 for silence. "
        "The reference rows cost no model call: a simulator is worth its price only if it beats "
        "the rivals."
    )
    return Table(grid, "", note, badges=badges)


def coder_sentence(results: Results) -> str:
    coding = results.coding
    coder = f"Reasons were coded by {coding.coder} ({coding.coder_model})."
    if (quality := coder_quality(results, coding)) is None:
        return f"{coder} Its quality on this study was not measured."
    return (
        f"{coder} Against {quality['entries']:,.0f} labels from people, its signed F1 is "
        f"{quality['f1']:.2f} and Krippendorff's alpha {quality['alpha']:.2f}."
    )
