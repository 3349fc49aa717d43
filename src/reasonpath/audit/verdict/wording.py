"""Verdicts in a researcher's words. Each use words its own estimate."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from reasonpath.audit.verdict.finding import (
    FAIL,
    NOT_ASSESSED,
    PASS,
    UNDECIDED,
    Finding,
    Measured,
)
from reasonpath.audit.verdict.names import listed
from reasonpath.audit.verdict.planning import MAX_GROWTH

_MOST_CAUTIONS = 3


def sentence(finding: Finding, respondents: float, samples: float) -> str:
    """`respondents` and `samples` are how many more would decide it."""
    claims, verdict = finding.use.claims, finding.verdict()
    doubt = f"This study cannot tell whether {claims.doubt}"
    if not isinstance(finding, Measured):
        causes = [guard.cause for guard in finding.guards[:1]]
        return f"Not assessed: {finding.missing}." if finding.missing else _said(doubt, causes)
    parts = [finding.use.words(finding), _coverage(finding)]
    if verdict != UNDECIDED:
        return _said(claims.passed if verdict == PASS else claims.failed, parts)
    if finding.excuse:
        return _said(doubt, [*parts, f"that is no fail, because {finding.excuse}"])
    if faults := _faults(finding):
        return _said(f"No pass, because {faults[0]}. Overall", parts)
    parts += [f"no pass is possible while {guard.cause}" for guard in finding.guards[:1]]
    return _said(doubt, [*parts, _remedy(finding, respondents, samples)])


def _said(claim: str, parts: list[str]) -> str:
    return f"{claim}: {'; '.join(filter(None, parts))}."


def _faults(finding: Finding) -> list[str]:
    undecided = finding.verdict() == UNDECIDED
    return [guard.cause for guard in finding.guards if guard.fault] if undecided else []


def right_ratings_wrong_reasons(verdicts: Mapping[str, str]) -> bool:
    """A wordy simulator that passes `themes` has the right reasons, only more of them."""
    wrong = FAIL in (verdicts.get("reasons"), verdicts.get("objections"))
    return verdicts.get("ratings") == PASS and wrong and verdicts.get("themes") != PASS


def cautions(findings: Iterable[Finding]) -> list[str]:
    """What the list of passes and fails would hide."""
    said, barred = [], defaultdict(list)
    for finding in findings:
        said.append(finding.use.caution(finding) if isinstance(finding, Measured) else "")
        for cause in _faults(finding)[:1]:
            barred[cause].append(finding.use.name)
    bars = [f"No pass on {listed(uses, 9)}: {cause}." for cause, uses in barred.items()]
    return list(dict.fromkeys(filter(None, [*said, *bars])))


def headline(verdicts: Mapping[str, str], warnings: Iterable[str] = (), rival: str = "") -> str:
    """Supports dominate the reason gap, so its pass never stands without the objections'."""
    rest = dict(verdicts)
    parts = []
    if right_ratings_wrong_reasons(verdicts):
        parts.append("Right ratings, wrong reasons.")
    objections = verdicts.get("objections", NOT_ASSESSED)
    if verdicts.get("reasons") == PASS and objections != PASS:
        state = {FAIL: "fails", UNDECIDED: "is undecided on", NOT_ASSESSED: "was not assessed on"}
        parts.append(f"It passes reasons but {state[objections]} objections.")
        rest = {use: rest[use] for use in rest if use not in ("reasons", "objections")}
    for verdict, opening in ((PASS, "Passes"), (FAIL, "Fails"), (UNDECIDED, "Undecided on")):
        if uses := [use for use in rest if rest[use] == verdict]:
            parts.append(f"{opening} {listed(uses, len(uses))}.")
    parts += [*warnings][:_MOST_CAUTIONS]
    return " ".join(filter(None, [*parts, rival])) or "Nothing could be assessed."


def _coverage(finding: Measured[Any]) -> str:
    covered, shown = len(finding.pair.concepts), len(finding.pair.all_people.concepts)
    return f"this covers {covered} of the {shown} concepts" if covered < shown else ""


def _remedy(finding: Measured[Any], respondents: float, samples: float) -> str:
    if math.isnan(respondents):
        if any(math.isinf(guard.growth) for guard in finding.guards):
            return ""
        return f"even {MAX_GROWTH:g} times the respondents might not decide it"
    pair, who = finding.pair, f"{respondents:,.0f} more respondent{'s' * (respondents != 1)}"
    if not all(each.matched for each in finding.trial.evidence.given.values()):
        who = f"about {who}, with the panel grown in step,"
    elif pair.people.respondents + respondents <= pair.all_people.respondents:
        who = f"simulating about {who} of this study"
    else:
        who = f"about {who}"
    if not math.isnan(samples):
        who += f" or {samples:.0f} more sample{'s' * (samples != 1)} an answer"
    return f"{who} should decide it, if the estimate holds"
