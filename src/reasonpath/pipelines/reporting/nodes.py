from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import pandas as pd

from reasonpath.files import jsonable
from reasonpath.models.settings import ChatRole
from reasonpath.pipelines.datasets import Tables
from reasonpath.pipelines.runs import run_params
from reasonpath.reasons.codings import Codebooks, Codings
from reasonpath.report.audit.advice import advise
from reasonpath.report.audit.disclosure import disclosure
from reasonpath.report.audit.document import audit_page
from reasonpath.report.audit.exports import csv_tables
from reasonpath.report.audit.opening import conclusion, notices, people_said
from reasonpath.report.audit.reason_views import reason_views
from reasonpath.report.audit.results import Results
from reasonpath.report.audit.summary import summarise
from reasonpath.report.audit.terminal import scorecard_text
from reasonpath.report.audit.toplines import topline_table
from reasonpath.report.audit.verbatims import without_verbatims
from reasonpath.report.handout.brief import brief
from reasonpath.report.handout.sheets import results_workbook
from reasonpath.report.publish import publish
from reasonpath.report.settings import ReportSettings
from reasonpath.study.design import Design
from reasonpath.tracking import Tracker

_USAGE_TOTALS = ["calls", "reused", "input_tokens", "output_tokens", "reasoning_tokens"]


def total_usage(*snapshots: pd.DataFrame) -> pd.DataFrame:
    """Each snapshot holds its process's counts so far, so the fullest row of each is the total."""
    rows = pd.concat(snapshots, ignore_index=True).sort_values(["replies", "calls"], kind="stable")
    return rows.drop_duplicates(["role", "label", "model"], keep="last").sort_index()


def gather_results(
    design: Design,
    codings: Codings,
    codebooks: Codebooks,
    seed: int,
    settings: ReportSettings,
    checks: Tables,
    plan: Tables,
    **found: pd.DataFrame | Tables,
) -> Results:
    tables: Tables = {}
    for name, value in found.items():
        tables |= value if isinstance(value, dict) else {name: value}
    if not settings.verbatims:
        tables, checks = without_verbatims(tables), without_verbatims(checks)
    results = Results(design, codings, seed, tables, checks, plan, codebooks, settings.verbatims)
    return replace(results, tables=tables | {"toplines": topline_table(results)})


def write_report(results: Results, folder: Path, settings: ReportSettings) -> dict[str, Any]:
    views, summary = reason_views(results), summarise(results)
    for name, advice in advise(results, summary).items():
        summary["simulators"][name]["advice"] = advice
    summary = {
        "conclusion": conclusion(results, summary),
        "notices": notices(results, summary),
        "people_said": people_said(results, views),
        "disclosure": disclosure(results, summary),
        **summary,
    }
    page = audit_page(results, summary, views)
    if not settings.figures:
        page = page.without_pictures()
    handout = {
        "results.xlsx": results_workbook(results, summary, views),
        "brief.pptx": brief(results, summary, views),
    }
    publish(folder, page, summary, csv_tables(results), handout)
    return jsonable(summary)


def log_report(results: Results, summary: dict[str, Any], folder: Path, tracker: Tracker) -> str:
    models = ", ".join(results.plan["sources"]["model"].unique()) or results.coding.coder_model
    params = run_params(
        results.design, results.coding, results.seed, summary["cells"], model=models
    )
    lift, usage = summary["reason_lift"], results["usage"]
    # An embedded encoder counts each text as a call, which would swamp the calls that are paid for.
    usage = usage[(usage["backend"] == "endpoint") | usage["role"].isin(get_args(ChatRole))]
    metrics = {"lift": lift["mae"], "lift_low": lift["ci"][0], "lift_high": lift["ci"][1]}
    metrics |= summary["readouts"]["DKX+Zcore"] | usage[_USAGE_TOTALS].sum().to_dict()
    metrics |= usage[["cost", "total_cost"]].sum(skipna=False).to_dict()
    tracker.describe(params, metrics)
    tracker.artifacts(folder)
    handout = f"Hand-out: {folder / 'brief.pptx'} and results.xlsx beside it"
    return f"{scorecard_text(summary)}\n\n{handout}\nReport: {folder / 'report.html'}"
