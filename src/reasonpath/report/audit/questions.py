"""Every question's verdicts, side by side."""

from typing import Any

import pandas as pd

from reasonpath.report.audit.results import Results
from reasonpath.study.answers import STATED

_SCORECARD = ["verdict", "estimate", "low", "high", "tolerance", "sentence"]
_OF_RATINGS = ["ratings", "winner", "order"]
_UNANSWERED = {"verdict": "not_assessed", "sentence": "It gave no answers to this question."}


def verdicts_by_question(results: Results) -> pd.DataFrame:
    """A row for each simulator, question and use. An open end has its rating's uses of reasons."""
    judged, parts = results.tables["verdicts"], []
    for name, coding in results.codings.by_question.items():
        own = coding.rows(judged)
        parts.append(own.assign(question=name))
        of_reasons = own[~own["use"].isin(_OF_RATINGS)]
        parts += [of_reasons.assign(question=end) for end in results.design.on(name).open_ends]
    if "question_verdicts" in results:
        parts.append(results["question_verdicts"])
    table = pd.concat(parts, ignore_index=True)
    table["barred"] = table.reindex(columns=["barred"])["barred"].eq(True)  # old layers lack it
    columns = ["source", "question", "use", "barred", *_SCORECARD]
    return table.loc[table["source"].isin(results.simulators), columns]


def closed_verdicts(results: Results) -> pd.DataFrame:
    """The same, without the open ends that only repeat their rating's verdicts."""
    rows, design = verdicts_by_question(results), results.design
    repeats = [name for name, one in design.questions.items() if one.explains in design.rated]
    return rows[~rows["question"].isin(repeats)]


def question_entries(results: Results) -> dict[str, dict[str, Any]]:
    """For summary.json: each simulator's verdicts on each question."""
    scorecards: dict[tuple[str, str], dict[str, Any]] = {}
    for row in verdicts_by_question(results).to_dict("records"):
        scorecard = scorecards.setdefault((row["source"], row["question"]), {})
        scorecard[row["use"]] = {key: row[key] for key in _SCORECARD}
    answers = results["all_answers"]
    unstated = answers.loc[answers["rated_by"] != STATED, ["source", "question", "rated_by"]]
    rated_by = unstated.drop_duplicates().set_index(["source", "question"])["rated_by"].to_dict()

    def entry(source: str, name: str) -> dict[str, Any]:
        kind = results.design.questions[name].kind
        unjudged = {"reasons" if kind == "open" else "ratings": _UNANSWERED}
        scorecard = scorecards.get((source, name), unjudged)
        how = {"rated_by": rated_by[source, name]} if (source, name) in rated_by else {}
        verdicts = {use: row["verdict"] for use, row in scorecard.items()}
        return {"kind": kind, **how, "verdicts": verdicts, "scorecard": scorecard}

    names = results.design.questions
    return {source: {name: entry(source, name) for name in names} for source in results.simulators}
