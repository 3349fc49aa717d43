"""`reasons`: the reason gap, on supports and objections together."""

import math
from collections.abc import Iterator

from reasonpath.audit.verdict import guards, mentions
from reasonpath.audit.verdict.contrast import contrast
from reasonpath.audit.verdict.distance import Distance
from reasonpath.audit.verdict.finding import FAIL, PASS, Claims, Guard, Measured, Use
from reasonpath.audit.verdict.uses import themes


def _guards(found: Measured[Distance]) -> Iterator[Guard]:
    coder = found.trial.evidence.coder
    yield from mentions.gap_guards(found, mentions.reason_gap, coder, "reasons")
    yield from mentions.hidden_faults(found, found.pair, "reasons")


def _mostly_length(found: Measured[Distance]) -> str:
    """Where taking the volume out at least halves a gap that fails."""
    if found.verdict() != FAIL:
        return ""
    mix = found.trial.finding(themes.USE).interval.estimate
    if not mix <= found.interval.estimate / 2 < math.inf:
        return ""
    times = mentions.volume_words(found.pair)
    return f"mostly a matter of length: {times}, and with that taken out the gap is {mix:.2f}"


def _words(found: Measured[Distance]) -> str:
    said = [mentions.gap_words(found, "reasons")]
    if length := _mostly_length(found):
        said.append(f"this is {length}")
    if found.verdict() == PASS:
        said.append(contrast(found.pair).words)
    return "; ".join(filter(None, said))


def _caution(found: Measured[Distance]) -> str:
    if length := _mostly_length(found):
        return f"The fail on reasons is {length}."
    return themes.blindness(found.pair) if found.verdict() == PASS else ""


USE = Use(
    name="reasons",
    question="Are the supports and objections right?",
    claims=Claims(
        "It gives each reason about as often as people do",
        "It does not give people's reasons as often as they do",
        "it gives people's reasons",
    ),
    tolerance=lambda limits: limits.reasons,
    pair=lambda evidence: guards.pair_of(evidence, "reasons"),
    statistic=lambda _, pair: mentions.reason_gap(pair),
    guards=_guards,
    words=_words,
    excuse=lambda x: mentions.coder_excuse(x, mentions.reason_gap, x.trial.evidence.coder),
    caution=_caution,
)
