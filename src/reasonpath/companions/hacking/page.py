"""The hacking report."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from reasonpath.columns import HUMAN
from reasonpath.companions.hacking.audit import UNCORRECTED
from reasonpath.companions.hacking.corrections import CORRECTIONS
from reasonpath.companions.hacking.labels import FEWEST_UNITS
from reasonpath.report.page import Block, Page, Picture, Section, Text
from reasonpath.report.style import BLUE, GREEN, GREY, INK, ORANGE, drawing
from reasonpath.report.tidy import tidy

Tables = Mapping[str, pd.DataFrame]

_ERRORS = {"type_1": "Type I", "type_2": "Type II", "type_s": "Type S", "type_m": "Type M"}
_RATES = ["risk", *_ERRORS]
_FINDINGS = {1: "higher", 0: "no difference", -1: "lower"}
_METHODS = {UNCORRECTED: "Uncorrected", **CORRECTIONS}
_CURVES, _NAMED_CONFIGURATIONS = 4, 15
_NOTICES = {
    "synthetic": "Synthetic example: the rows and their reference labels are generated, and the "
    "coders are scripted. No model or person labelled anything. Pass --data for your own.",
    "made_groupings": "The table names no groups, so the hypotheses are probes: text features and "
    "random splits. Add group:NAME columns to test your own.",
    "too_small": f"Groupings with under {FEWEST_UNITS} rows or clusters on one side were left "
    "out; summary.json lists them.",
}
_DEFINITIONS = (
    "Type I: significant with the model's labels only. Type II: with the human labels only. "
    "Type S: with both, in opposite directions. Type M: how far off the size of a rightly found "
    "difference is. Risk is (I + II + S) / 2."
)


def summarise(tables: Tables, about: dict[str, Any]) -> dict[str, Any]:
    hypotheses = tables["hypotheses"]
    summary = about | {
        "hypotheses": len(hypotheses),
        "disputed": int((~hypotheses["agreed"]).sum()),
    }
    summary["configurations"] = tables["configurations"].set_index("configuration").to_dict("index")
    if "risk" not in tables:
        return summary | dict.fromkeys(_RATES)
    return summary | {
        **tables["risk"].drop(columns="scope").to_dict("records")[0],
        "feasibility": tables["feasibility"].set_index("error")["feasibility"].to_dict(),
        "by_distance": tables["by_distance"].to_dict("records"),
        "trade_off": tables["trade_off"].to_dict("records"),
    }


def hacking_page(tables: Tables, summary: dict[str, Any]) -> Page:
    note = _DEFINITIONS if "risk" in tables else ""
    rates = tidy(tables["configurations"], "", note, headers=_ERRORS, percent=[*_RATES, "accuracy"])
    sections = [Section("By configuration", rates), Section("Specification curve", _curves(tables))]
    if "risk" in tables:
        sections.append(Section("Where findings go wrong", _exposure(tables)))
        sections.append(Section("Corrections", _corrections(tables)))
    return Page(
        "Would another model or prompt have changed the finding?",
        f"LLM hacking (Baumann et al., 2025) on {summary['data']}: {summary['rows']:,} rows, "
        f"{summary['human_labels']:,} with a reference label, tested at α = {summary['alpha']:g}"
        + (" and clustered" if summary["clustered"] else ""),
        _conclusion(summary),
        sections,
        _notices(summary),
    )


def _notices(summary: dict[str, Any]) -> list[str]:
    return [notice for key, notice in _NOTICES.items() if summary[key]]


def _percent(share: float) -> str:
    return "not assessed" if pd.isna(share) else f"{share:.1%}"


def _conclusion(summary: dict[str, Any]) -> list[str]:
    disputed = (
        f"The configurations disagree on "
        f"{summary['disputed']:,} of {summary['hypotheses']:,} hypotheses."
    )
    if len(summary["configurations"]) == 1:
        disputed = "There is one configuration, so what another would find is not assessed."
    if summary["risk"] is None:
        return [disputed, "Without human labels, which of them is right is not assessed."]
    rates = ", ".join(f"{name} {_percent(summary[key])}" for key, name in _ERRORS.items())
    reach = {key: _percent(share) for key, share in summary["feasibility"].items()}
    return [
        f"The risk of a wrong conclusion is {summary['risk']:.1%} ({rates}).",
        f"That rests on {summary['null_tests']:,} tests that are null with the reference labels "
        f"and {summary['significant_tests']:,} that are significant, and holds for these "
        "hypotheses only.",
        disputed,
        f"Open to someone who picks the configuration: false findings {reach['type_1']}, hidden "
        f"findings {reach['type_2']}, reversed findings {reach['type_s']}.",
    ]


def _curves(tables: Tables) -> list[Block]:
    hypotheses = tables["hypotheses"]
    largest_camp = hypotheses[["higher", "no_difference", "lower"]].max(axis=1)
    ranked = hypotheses.loc[largest_camp.sort_values(kind="stable").index]
    tests = tables["tests"].dropna(subset="effect")
    shown = ranked.head(_CURVES)
    named = len(tables["configurations"]) <= _NAMED_CONFIGURATIONS
    rows = -(-len(shown) // 2)
    with drawing(
        height=rows * (1.2 + 0.2 * len(tables["configurations"]) if named else 3)
    ) as figure:
        for place, (label, grouping) in enumerate(shown[["label", "grouping"]].to_numpy(), 1):
            axes = figure.add_subplot(rows, min(2, len(shown)), place)
            _curve(axes, tests[(tests["label"] == label) & (tests["grouping"] == grouping)], named)
            axes.set(title=f"{label[:20]} | {grouping[:30]}", xlabel="Log odds ratio")
    caption = "The most disputed hypotheses. Orange is significant and grey is not."
    if "risk" in tables:
        caption += " The green line and band are the estimate and interval from human labels."
    listed = ranked.assign(human_finding=ranked["human_finding"].map(_FINDINGS))
    return [
        Picture("specification_curve", figure, caption),
        *tidy(listed, "Configurations that find each result", folded=True),
    ]


def _curve(axes: Any, tests: pd.DataFrame, named: bool) -> None:
    for human in tests[tests["method"] == HUMAN].itertuples():
        axes.axvspan(human.low, human.high, color=GREEN, alpha=0.12, linewidth=0)
        axes.axvline(human.effect, color=GREEN)
    models = tests[tests["method"] == UNCORRECTED].sort_values("effect")
    places, colours = np.arange(len(models)), np.where(models["finding"] == 0, GREY, ORANGE)
    axes.axvline(0, color=INK, linewidth=0.8)
    axes.hlines(places, models["low"], models["high"], colors=colours)
    axes.scatter(models["effect"], places, c=colours, s=18, zorder=3)
    names = [name if len(name) < 32 else f"…{name[-30:]}" for name in models["configuration"]]
    axes.set_yticks(*((places, names) if named else ([],)))


def _exposure(tables: Tables) -> list[Block]:
    bands, feasibility = tables["by_distance"], tables["feasibility"]
    with drawing(height=2.8) as figure:
        axes = figure.subplots()
        bars = axes.bar(bands["distance"], 100 * bands["wrong"], color=BLUE)
        axes.bar_label(bars, [f"{tests:,} tests" for tests in bands["tests"]])
        axes.set(xlabel="The human test's |z| against the threshold", ylabel="Wrong findings (%)")
        axes.margins(y=0.15)
    return [
        Picture("by_distance", figure, "Wrong findings by distance from the threshold."),
        *tidy(
            feasibility.assign(error=feasibility["error"].map(_ERRORS)),
            "Feasibility of deliberate hacking",
            "The share of hypotheses for which at least one configuration gives the error.",
            percent=["feasibility"],
        ),
    ]


def _corrections(tables: Tables) -> list[Block]:
    trade_off = tables["trade_off"].assign(method=lambda table: table["method"].map(_METHODS))
    colours = dict(zip(_METHODS.values(), (INK, GREEN, ORANGE, BLUE), strict=True))
    with drawing() as figure:
        axes = figure.subplots()
        for method, rows in trade_off.groupby("method", sort=False):
            points = 100 * rows[["type_1", "type_2"]].to_numpy()
            axes.plot(*points.T, "o-", color=colours[method], label=method)
            for size, point in zip(rows["human_labels"], points, strict=True):
                axes.annotate(size or "", point, xytext=(5, 3), textcoords="offset points", size=8)
        axes.set(xlabel="Type I (%)", ylabel="Type II (%)")
        figure.legend(loc="outside upper right", ncols=4)
    tests = tables["tests"]
    mended = tests[tests["method"].isin(list(CORRECTIONS))].sort_values("p", kind="stable")
    return [
        Text(
            "Each correction is given a random subset of the human labels, and its finding is "
            "compared with the finding from all of them."
        ),
        Picture("trade_off", figure, "Each point is marked with its number of human labels."),
        *tidy(
            trade_off.drop(columns=["null_tests", "significant_tests"]),
            "",
            headers=_ERRORS,
            percent=_RATES,
        ),
        *tidy(
            mended.assign(method=mended["method"].map(_METHODS)),
            "Corrected estimates on all rows",
            "They hold only if the rows with a human label were drawn at random.",
            columns=["label", "grouping", "configuration", "method", "effect", "p"],
            interval_of="effect",
            folded=True,
        ),
    ]
