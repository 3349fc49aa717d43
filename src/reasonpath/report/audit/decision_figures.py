"""The frontier between the total and another rule, after Hertweck et al. (arXiv:2206.02891)."""

import pandas as pd
from matplotlib.axes import Axes

from reasonpath.columns import HUMAN
from reasonpath.report.audit.results import Results
from reasonpath.report.page import Picture
from reasonpath.report.style import BLUE, GREY, INK, drawing

_SCORES = {
    "worst_off": "Mean rating in the worst-off segment",
    "priority": "Mean rating, with extra weight on the worst-off",
    "threshold": "Share of segments at the threshold",
    "equal": "Lowest segment's rating less the highest's",
}
_ACROSS, _MOST_LABELS = 3, 6


def frontier_picture(results: Results, rule: str, aim: str) -> Picture:
    table = results["decision_frontier"]
    sources = list(table[table["rule"] == rule].groupby("source", sort=False))
    rows, across = -(-len(sources) // _ACROSS), min(len(sources), _ACROSS)
    with drawing(height=0.9 + 2.6 * rows) as figure:
        grid = figure.subplots(rows, across, sharex=True, sharey=True, squeeze=False).ravel()
        for axes, (source, options) in zip(grid, sources, strict=False):
            choice = results.of("decisions", str(source)).set_index("rule").loc[rule, "choice"]
            _frontier(axes, options, str(choice))
            axes.set_title("People" if source == HUMAN else str(source)[:34])
        for axes in grid[len(sources) :]:
            axes.remove()
        figure.supxlabel("Mean rating overall", fontsize="medium")
        figure.supylabel(_SCORES[rule], fontsize="medium")
    caption = (
        f"The overall rating against {aim}, as each source sees it. No concept beats a filled one "
        "on both counts, and the ring marks the source's choice."
    )
    return Picture(f"frontier_{rule}", figure, caption)


def _frontier(axes: Axes, options: pd.DataFrame, choice: str) -> None:
    best = options[options["on_frontier"]].sort_values("total")
    chosen = options[options["concept"] == choice]
    axes.plot(options["total"], options["score"], "o", color=GREY, markerfacecolor="none")
    axes.plot(best["total"], best["score"], "o-", color=BLUE)
    axes.plot(chosen["total"], chosen["score"], "o", color=INK, markersize=13, fillstyle="none")
    named = options if len(options) <= _MOST_LABELS else best.head(_MOST_LABELS)
    for name, total, score in named[["concept", "total", "score"]].itertuples(index=False):
        label = name if len(name) <= 16 else f"{name[:15]}…"
        axes.annotate(label, (total, score), (-8, 5), textcoords="offset points", ha="right")
    axes.margins(0.18)
    axes.tick_params(labelbottom=True)
