"""What every use asks before a pass: enough answers, and none left out."""

import math
from collections.abc import Iterator

from reasonpath.audit.verdict.evidence import Evidence
from reasonpath.audit.verdict.finding import (
    Guard,
    NotAssessedError,
    TooThinError,
    Trial,
    VerdictSettings,
)
from reasonpath.audit.verdict.sides import MIN_CELLS, Pair

_JOINED = "likes and dislikes are read as one text (give each its own question, with a `side`)"


def pair_of(evidence: Evidence, kind: str, concepts: int = 1) -> Pair:
    """The ratings or the reasons, on the concepts that both sides answered often enough."""
    whole: Pair | None = getattr(evidence, kind)
    if whole is None:
        raise NotAssessedError(f"it gives no {kind}")
    if not len(whole.simulated) or not len(whole.people):
        unusable = "none of the replies could be used"
        raise NotAssessedError(
            unusable if whole.failed >= 1 else f"it has no {kind} where people have them"
        )
    if concepts > 1 and len(set(whole.concepts) & set(whole.simulated.concepts)) < concepts:
        raise NotAssessedError("there are not two concepts to choose between")
    pair = whole.comparable()
    if len(pair.concepts) < concepts:
        raise TooThinError(Guard(f"too few concepts have {MIN_CELLS} answers on both sides"))
    return pair


def shortfalls(pair: Pair, settings: VerdictSettings, counted: str = "") -> Iterator[Guard]:
    """`counted` names what people must have given enough of."""
    if (respondents := pair.effective) < settings.min_respondents:
        cause = f"it rests on {int(respondents)} respondents, fewer than {settings.min_respondents}"
        if respondents < min(pair.people.respondents, pair.simulated.respondents):
            cause += " (allowing for their weights)"
        yield Guard(cause, settings.min_respondents / respondents)
    if counted and (said := int(pair.people.values.sum())) < settings.min_mentions:
        cause = f"people gave {said} coded {counted}, fewer than {settings.min_mentions}"
        yield Guard(cause, settings.min_mentions / said if said else math.inf)


def failures(pair: Pair, settings: VerdictSettings) -> Iterator[Guard]:
    if pair.failed <= settings.max_failed:
        return
    if pair.omitted > settings.max_failed:
        cause = f"it has no rows for {pair.omitted:.0%} of people's answers"
        cause += " (if it covers a random sample, say `drawn: true`)"
    else:
        how = "failed or were left out" if pair.omitted else "failed or could not be coded"
        cause = f"up to {pair.failed:.0%} of a concept's answers {how}"
    yield Guard(cause, fault=True)


def left_out(trial: Trial, pair: Pair) -> Iterator[Guard]:
    if pair.skipped:
        yield Guard(f"it leaves out {trial.names.several(pair.skipped)}", fault=True)
    yield from failures(pair, trial.settings)


def coding(trial: Trial, cause: str) -> Iterator[Guard]:
    """Faults in how words became reasons. `cause` is what the coder's measured errors say."""
    if trial.evidence.setting.sides_joined:
        yield Guard(_JOINED, fault=True)
    if cause:
        yield Guard(cause, fault=True)
