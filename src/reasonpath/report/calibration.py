"""The calibration's page and terminal table."""

from typing import Any

import pandas as pd

from reasonpath.report.page import Page, Section, Text
from reasonpath.report.tidy import spoken, tidy

_RATES = {
    "faithful_pass": "Faithful passes",
    "faithful_fail": "Faithful fails",
    "at_tolerance_pass": "At tolerance passes",
    "at_tolerance_fail": "At tolerance fails",
    "twice_tolerance_fail": "Twice tolerance fails",
    "paper_faithful_pass": "Faithful passes the paper's test",
}
_SHARES = ["pass", "fail", "undecided", "coverage", "paper_pass", "paper_pass_one_draw"]
_ABOUT = ["form", "population", "concepts", "samples", "design"]
_SETTING = (
    "{studies:,} known-truth studies of each size from a {population} population, with "
    "{concepts} concepts and {samples} samples. Design: {design}. The simulators are scripted."
)


def calibration_page(tables: dict[str, pd.DataFrame], about: dict[str, Any]) -> Page:
    sections = []
    for form, summary in tables["summary"].groupby("form"):
        rates = tables["rates"][tables["rates"]["form"] == form]
        blocks = [
            *tidy(
                summary.drop(columns=_ABOUT),
                "The worst case of each use",
                headers=_RATES,
                percent=list(_RATES),
            ),
            *tidy(
                rates.drop(columns=_ABOUT), "Every scripted simulator", percent=_SHARES, folded=True
            ),
        ]
        sections.append(Section(f"A {spoken(str(form))} panel", blocks))
    if "traps" in tables:
        sections.append(_traps_section(tables["traps"]))
    reading = Text(
        "A simulator exactly at its tolerance should seldom pass and seldom fail. A sample is "
        "enough for a use when a faithful simulator passes, and one at twice the tolerance fails, "
        "at least 80% of the time."
    )
    return Page(
        "How often the verdict is wrong",
        "reasonpath calibrate",
        _enough(tables["summary"]),
        [Section("How to read this", [reading]), *sections],
        [_SETTING.format(**about)],
    )


def _traps_section(traps: pd.DataFrame) -> Section:
    table = _right_by_size(traps)
    said = Text(
        "An average would misjudge each of these scripted simulators. The table gives how often "
        "each got the verdict that it should. A clean pass is one with no caution in the headline."
    )
    return Section("Traps", [said, *tidy(table, "", percent=list(table.columns[3:]))])


def _right_by_size(traps: pd.DataFrame) -> pd.DataFrame:
    table = traps.pivot_table("right", ["simulator", "use", "should"], "respondents", sort=False)
    return table.add_suffix(" respondents").rename_axis(columns=None).reset_index()


def calibration_text(tables: dict[str, pd.DataFrame], about: dict[str, Any]) -> str:
    summary = tables["summary"]
    shown = [summary[["form", "use", "respondents", *_RATES]]]
    shown += [_right_by_size(tables["traps"])] if "traps" in tables else []
    parts = [x.to_string(index=False, float_format="{:.1%}".format, na_rep="-") for x in shown]
    return "\n\n".join([_SETTING.format(**about), *parts, "\n".join(_enough(summary))])


def _enough(summary: pd.DataFrame) -> list[str]:
    said = []
    for form, rows in summary.groupby("form"):
        least = rows[rows["enough_respondents"]].groupby("use")["respondents"].min()
        sizes = {
            use: f"{least[use]:,}" if use in least else f"over {rows['respondents'].max():,}"
            for use in rows["use"].unique()
        }
        listed = "; ".join(f"{use} {size}" for use, size in sizes.items())
        said.append(
            f"Respondents needed for a {spoken(str(form))} panel, of the sizes tried: {listed}."
        )
    return said
