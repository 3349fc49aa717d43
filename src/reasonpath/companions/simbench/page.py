"""The SimBench report."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from reasonpath.report.page import Block, Facts, Page, Picture, Section, Table, Text
from reasonpath.report.style import BLUE, GREY, drawing
from reasonpath.report.tidy import tidy

_PUBLISHED = {"Claude-3.7-Sonnet": "40.80", "GPT-4.1": "34.55", "Qwen2.5-0.5B": "-3.00"}
_MOST_BARS = 30
_SYNTHETIC = (
    "Synthetic example: the questions are model-written and their distributions are invented. "
    "The score says nothing about real people. Pass --data for SimBench or your own survey."
)


def summarise(tables: Mapping[str, pd.DataFrame], about: dict[str, Any]) -> dict[str, Any]:
    overall = tables["score"].to_dict("records")[0]
    return about | {
        "score": overall["score"],
        "ci": [overall["low"], overall["high"]],
        **{key: overall[key] for key in ("questions", "failed", "uniform", "failures_as_uniform")},
        "failures": tables["failures"].set_index("status")["count"].to_dict(),
        **{
            f"by_{key}": tables[f"by_{key}"].set_index(key).to_dict("index")
            for key in ("dataset", "trait", "entropy")
        },
        "by_group": tables["by_group"].to_dict("records"),
    }


def simbench_page(tables: Mapping[str, pd.DataFrame], about: dict[str, Any]) -> Page:
    groups = [
        *_scores(tables["by_trait"], "By the trait that defines the group"),
        *_scores(tables["by_group"], "By group", folded=True),
    ]
    entropy = Text("An entropy of 0 is full agreement among people, and 1 is an even split.")
    return Page(
        "Does it match group distributions?",
        f"SimBench: {about['model']} on {about['data']}",
        _conclusion(tables["score"].iloc[0]),
        [
            Section("By data set", _breakdown(tables["by_dataset"], "dataset")),
            Section("By entropy", [entropy, *_breakdown(tables["by_entropy"], "entropy")]),
            Section("By demographic group", groups),
            Section("Failures", tidy(tables["failures"], "Questions without a usable answer")),
            Section("Method", _method(about)),
        ],
        [_SYNTHETIC] if about["synthetic"] else [],
    )


def _conclusion(overall: pd.Series) -> list[str]:
    asked, failed = overall["questions"], overall["failed"]
    if failed == asked:
        return [f"There is no score: all {asked:,} answers failed."]
    score, low, high = (_tenths(overall[key]) for key in ("score", "low", "high"))
    interval = "" if pd.isna(overall["low"]) else f" (95% interval {low} to {high})"
    said = [
        f"The score is {score}{interval} on {asked - failed:,} questions.",
        "People's own distributions score 100, and an even split over the options scores "
        f"{_tenths(overall['uniform'])} on these questions.",
    ]
    if failed:
        said.append(
            f"{failed:,} more failed and are left out. With an even split in their place, the "
            f"score would be {_tenths(overall['failures_as_uniform'])}."
        )
    return said


def _tenths(value: float) -> str:
    return "–" if pd.isna(value) else f"{round(value, 1) + 0.0:.1f}"


def _scores(table: pd.DataFrame, caption: str, folded: bool = False) -> list[Table]:
    ends = zip(table["low"], table["high"], strict=True)
    shown = table.drop(columns=["low", "high", "uniform", "failures_as_uniform"]).assign(
        score=table["score"].map(_tenths),
        interval=["–" if pd.isna(a) else f"[{_tenths(a)}, {_tenths(b)}]" for a, b in ends],
        even_split=table["uniform"].map(_tenths),
    )
    headers = {"dataset": "Data set", "interval": "95% interval"}
    return tidy(shown, caption, headers=headers, folded=folded)


def _breakdown(table: pd.DataFrame, key: str) -> list[Block]:
    shown = table.head(_MOST_BARS)
    places = range(len(shown))
    with drawing(height=1.2 + 0.26 * len(shown)) as figure:
        axes = figure.subplots()
        axes.axvline(0, color=GREY, linewidth=0.8)
        axes.hlines(places, shown["low"], shown["high"], color=BLUE)
        axes.plot(shown["score"], places, "o", color=BLUE, label="Simulator")
        axes.plot(shown["uniform"], places, "x", color=GREY, label="Even split")
        axes.set_yticks(places, shown[key].str.slice(0, 40))
        axes.set(xlabel="Score", ylim=(len(shown) - 0.5, -0.5))
        figure.legend(loc="outside upper right", ncols=2)
    return [Picture(f"by_{key}", figure, "Scores with 95% intervals."), *_scores(table, "")]


def _method(about: dict[str, Any]) -> list[Block]:
    published = "; ".join(f"{model} {score}" for model, score in _PUBLISHED.items())
    return [
        Text(
            "A question scores 100 × (1 − distance / N). The distance is the total variation "
            "between people and the simulator, and N is the mean distance between people and an "
            "even split over that question's whole data set. Intervals resample questions; one "
            "question put to many groups counts once."
        ),
        Text(
            f"Hu et al. (2025, arXiv:2510.17516) report, on all of SimBench: {published}. "
            "The prompts here are worded differently, so the comparison is rough."
        ),
        Facts({name.capitalize(): about[name] for name in ("model", "elicitation", "seed")}),
    ]
