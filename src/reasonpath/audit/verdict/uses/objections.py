"""`objections`: the reason gap on negative signs alone."""

from collections.abc import Iterator

from reasonpath.audit.verdict import guards, mentions
from reasonpath.audit.verdict.contrast import contrast
from reasonpath.audit.verdict.distance import Distance
from reasonpath.audit.verdict.finding import PASS, Claims, Guard, Measured, Use


def _guards(found: Measured[Distance]) -> Iterator[Guard]:
    coder = found.trial.evidence.coder.objections()
    yield from mentions.gap_guards(found, mentions.reason_gap, coder, "objections")
    yield from mentions.hidden_faults(found, found.pair, "objections")


def _excuse(found: Measured[Distance]) -> str:
    coder = found.trial.evidence.coder.objections()
    return mentions.coder_excuse(found, mentions.reason_gap, coder)


def _words(found: Measured[Distance]) -> str:
    apart = contrast(found.pair).words if found.verdict() == PASS else ""
    return "; ".join(filter(None, [mentions.gap_words(found, "objections"), apart]))


USE = Use(
    name="objections",
    question="Does it raise the objections that people raise?",
    claims=Claims(
        "It raises the objections that people raise",
        "Its objections are not those that people raise",
        "it raises people's objections",
    ),
    tolerance=lambda limits: limits.objections,
    pair=lambda evidence: guards.pair_of(evidence, "reasons").objections(),
    statistic=lambda _, pair: mentions.reason_gap(pair),
    guards=_guards,
    words=_words,
    excuse=_excuse,
)
