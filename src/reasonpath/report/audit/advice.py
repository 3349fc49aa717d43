"""What to do with each simulator, in the words of the first screen and the hand-out."""

import re
from collections import Counter
from typing import Any

import pandas as pd

from reasonpath.audit.verdict.comparisons import BEATS, LOSES
from reasonpath.audit.verdict.finding import FAIL, NOT_ASSESSED, PASS, UNDECIDED
from reasonpath.report.audit.decision import decision_sentences
from reasonpath.report.audit.labels import (
    BARRED,
    JOBS,
    job,
    jobs,
    model_of,
    shown_verdict,
    source_label,
)
from reasonpath.report.audit.results import Results
from reasonpath.report.audit.worth_words import worth_sentences

Entry = dict[str, Any]

_USE = "|".join(JOBS)
_NAMED_USES = re.compile(rf"\b(pass|fail) on ((?:{_USE})(?:(?:, | and )(?:{_USE}))*)\b")
_GAPS = re.compile(r", and with that taken out the gap is [\d.]*\d| \(a gap of [\d.]+\)")
_MOST_JOBS = 3
_WITHIN_REACH = 5  # times the study's respondents


def advise(results: Results, summary: Entry) -> dict[str, Entry]:
    decisions = decision_sentences(results)
    return {
        name: _advice(results, name, summary, decisions.get(name)) for name in results.simulators
    }


def ranked(summary: Entry) -> dict[str, Entry]:
    """Each simulator's advice, the most useful simulator first."""
    advice = {name: x["advice"] for name, x in summary["simulators"].items() if "advice" in x}
    order = sorted(advice, key=lambda x: (-len(advice[x]["use_for"]), len(advice[x]["not_for"])))
    return {name: advice[name] for name in order}


def advice_lines(advice: Entry) -> dict[str, str]:
    """For the outputs that have no cards."""
    lines = {
        "Use it for": _listed(advice["use_for"]) or "Nothing, so far",
        "Do not use it for": _listed(advice["not_for"]),
        "Not settled": _listed(advice["unsettled"]),
        "Worth": advice["worth"],
        "Better than no LLM?": advice["against_no_llm"],
        "Also": " ".join(advice["findings"]),
        "Take care": " ".join(advice["cautions"]),
        "Next step": advice["next_step"],
    }
    return {name: text for name, text in lines.items() if text}


def _listed(jobs: list[str]) -> str:
    return "; ".join(jobs).capitalize()


def plain(sentence: str) -> str:
    """With no symbol, no figure that lacks a unit, and with each use called by its job."""
    worded = _NAMED_USES.sub(lambda x: f"{x[1]} on {jobs(re.findall(_USE, x[2]))}", sentence)
    return _GAPS.sub("", worded).replace("±", "plus or minus ")


def _advice(results: Results, name: str, summary: Entry, decision: str | None) -> Entry:
    entry, worth = summary["simulators"][name], summary["worth"]["simulators"].get(name, {})
    rows = results.of("verdicts", name).to_dict("records")
    shown = {row["use"]: shown_verdict(row) for row in rows}
    of_new_concepts = worth.get("sentences", [])[len(worth_sentences(name, worth)) :]
    findings = [_other_questions(results, entry), *of_new_concepts, decision]
    return {
        "label": source_label(results, name),
        "model": model_of(results, name),
        "use_for": [job(use) for use in shown if shown[use] == PASS],
        "not_for": [job(use) for use in shown if shown[use] in (FAIL, BARRED)],
        "unsettled": [job(use) for use in shown if shown[use] == UNDECIDED],
        "worth": _worth(worth),
        "against_no_llm": _against_no_llm(rows),
        "findings": [plain(sentence) for sentence in findings if sentence],
        "cautions": [plain(line) for line in entry.get("cautions", "").splitlines()],
        "next_step": _next_step(rows, worth, summary["respondents"]),
    }


def _worth(worth: Entry) -> str:
    if not (alone := worth.get("alone")) or pd.isna(alone["worth"]):
        return "Not measured in this study."
    if alone["worth"] >= alone["people"]:
        size = f"At least {_interviews(alone['low'])}"
    elif alone["high"] < 1:
        size = "Less than one interview"
    else:
        size = f"About {_interviews(alone['worth'])} (likely {_range(alone)})"
    return (
        f"{size} for a concept's average rating.{_blended(worth.get('twins'), worth.get('no_llm'))}"
    )


def _blended(twins: Entry | None, rival: Entry | None) -> str:
    if not twins or pd.isna(twins["worth"]):
        return ""
    if round(twins["worth"]) == 0:
        return " Blended with your people, it adds none."
    count = f"{twins['extra_twins']:,.0f} extra simulated respondents"
    adds = f"{count} would add" if twins["supposed"] else f"its {count} add"
    said = f" Blended with your people, {adds} about {twins['worth']:,.0f} ({_range(twins)})."
    if rival and rival["worth"] >= twins["worth"]:
        said += f" A model with no LLM would add {rival['worth']:,.0f}."
    return said


def _interviews(count: float) -> str:
    return "1 interview" if round(count) <= 1 else f"{count:,.0f} interviews"


def _range(worth: Entry) -> str:
    return f"{worth['low']:,.0f} to {worth['high']:,.0f}"


def _against_no_llm(rows: list[dict[Any, Any]]) -> str:
    outcomes = {row["use"]: row["against_rival"] for row in rows if row.get("against_rival")}
    beats, loses = ([use for use in outcomes if outcomes[use] == x] for x in (BEATS, LOSES))

    def some(uses: list[str]) -> str:
        return jobs(uses) if len(uses) <= _MOST_JOBS else f"{len(uses)} of {len(outcomes)} jobs"

    if beats and loses:
        return f"Partly. It is better at {some(beats)}, and worse at {some(loses)}."
    if beats or loses:
        return f"Yes, at {some(beats)}." if beats else f"No. It is worse at {some(loses)}."
    return "Not clearly." if outcomes else "Not measured in this study."


def _other_questions(results: Results, entry: Entry) -> str:
    verdicts = Counter(
        question["verdicts"].get("ratings", NOT_ASSESSED)
        for name, question in entry["questions"].items()
        if name != results.design.asked
    )
    if not (judged := verdicts[PASS] + verdicts[FAIL] + verdicts[UNDECIDED]):
        return ""
    if judged == verdicts[UNDECIDED] > 1:
        return f"None of the {judged} other closed questions is settled."
    if judged == 1:
        how = "match" if verdicts[PASS] else "miss" if verdicts[FAIL] else "may or may not match"
        return f"On the one other closed question, its answers {how} people's."
    return (
        f"Of {judged} other closed questions, it matches people on {verdicts[PASS] or 'none'} and "
        f"misses on {verdicts[FAIL] or 'none'}."
    )


def _next_step(rows: list[dict[Any, Any]], worth: Entry, respondents: int) -> str:
    verdicts = {shown_verdict(row) for row in rows}
    settle = _to_settle(rows, respondents)
    if PASS in verdicts:
        twins = worth.get("twins", {})
        blends = twins and not twins["supposed"] and twins["low"] >= 1
        blend = " Quote the blended figures for this study." if blends else ""
        return f"Use it for the jobs that it passed, and keep people for the rest.{blend}{settle}"
    if verdicts == {NOT_ASSESSED}:
        return "Nothing could be checked. See why in the scorecard, mend that, and audit it again."
    if verdicts & {FAIL, BARRED}:
        return f"Keep asking people. Audit it again when its model or prompt changes.{settle}"
    return f"Keep asking people until a larger audit decides.{settle}"


def _to_settle(rows: list[dict[Any, Any]], respondents: int) -> str:
    near = [
        row
        for row in rows
        if shown_verdict(row) == UNDECIDED
        and row["more_respondents"] <= _WITHIN_REACH * respondents
    ]
    if not near:
        return ""
    row = min(near, key=lambda row: row["more_respondents"])
    count = row["more_respondents"]
    who = f"{count:,.0f} more respondent{'s' * (count != 1)}"
    return f" Auditing about {who} should settle {job(row['use'])}."
