"""Which of two sources is closer to the same people: a paired test for each use."""

import math
from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtr

from reasonpath.audit.verdict.finding import Finding, Measured, Trial
from reasonpath.audit.verdict.names import listed
from reasonpath.audit.verdict.sides import ALPHA, TINY, Score

BEATS, LOSES, LEVEL = "beats", "loses", "level"
COMPARISONS = {
    **dict.fromkeys(["use", "first", "second"], "str"),
    **dict.fromkeys(["first_estimate", "second_estimate", "p", "p_adjusted"], "float"),
    "better": "str",
    "sentence": "str",
}

Card = Mapping[str, Finding]  # one source's findings, by use


class Contest(NamedTuple):
    estimates: tuple[float, float]
    leader: int  # 0 or 1
    p: float  # two-sided


def contest(first: Finding, second: Finding) -> Contest | None:
    """On the concepts that both answered. A source cannot lead by leaving answers out."""
    if not (isinstance(first, Measured) and isinstance(second, Measured)):
        return None
    if not np.array_equal(first.pair.concepts, second.pair.concepts):
        shared = np.intersect1d(first.pair.concepts, second.pair.concepts)
        first, second = (_on(found, shared) for found in (first, second))
        if not (isinstance(first, Measured) and isinstance(second, Measured)):
            return None
    parts = first.measure.scores(), second.measure.scores()
    if not (common := [key for key in parts[0] if key in parts[1]]):
        return None
    scores = [max((own[key] for key in common), key=lambda x: x.loss) for own in parts]
    leader = int(scores[1].loss < scores[0].loss)
    people = int(max(x.pair.all_people.unit.max() for x in (first, second))) + 1
    respondents = min(first.pair.effective, second.pair.effective)
    p = _p_value(scores[leader], scores[1 - leader], people, respondents)
    if _leaves_out((first, second)[leader]):
        p = 1.0
    return Contest((first.interval.estimate, second.interval.estimate), leader, p)


def _on(found: Measured[Any], concepts: np.ndarray) -> Finding:
    if np.array_equal(found.pair.concepts, concepts):
        return found
    trial = found.trial
    return Trial(trial.evidence.on(concepts), trial.tolerances, trial.settings).finding(found.use)


def _leaves_out(found: Measured[Any]) -> bool:
    pairs = found.trial.evidence.given.values()
    return any(pair.skipped or pair.failed > found.trial.settings.max_failed for pair in pairs)


def _p_value(ahead: Score, behind: Score, people: int, respondents: float) -> float:
    """People's part in both errors is paired. The members of two unmatched panels are not."""
    lead = (behind.loss - behind.doubt[0]) - (ahead.loss + ahead.doubt[1])
    if lead <= TINY:
        return 1.0
    one, other = (
        np.pad(x.influence, (0, max(people - len(x.influence), 0))) for x in (ahead, behind)
    )
    errors = np.concatenate([one[:people] - other[:people], one[people:], other[people:]])
    deviate = lead / max(math.sqrt(errors @ errors), TINY)
    return float(2 * stdtr(max(respondents - 1, 1), -deviate))


def holm(p_values: Iterable[float]) -> np.ndarray:
    p = np.fromiter(p_values, float)
    order, adjusted = np.argsort(p, kind="stable"), np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)


def comparison_rows(cards: Mapping[str, Card]) -> list[dict[str, Any]]:
    """Every pair of simulators on every use, with Holm's correction over them all."""
    held = [
        (use, names, found)
        for names in combinations(cards, 2)
        for use in cards[names[0]]
        if (found := contest(*(cards[name][use] for name in names)))
    ]
    adjusted = holm(found.p for *_, found in held)
    return [_row(*each, p) for each, p in zip(held, adjusted, strict=True)]


def _row(use: str, names: tuple[str, str], found: Contest, adjusted: float) -> dict[str, Any]:
    estimates = [x if math.isfinite(x) else math.nan for x in found.estimates]
    better = names[found.leader] if adjusted < ALPHA else ""
    said = f"this study does not separate {names[0]} and {names[1]}"
    if better:
        said = f"{better} is closer to people than {names[1 - found.leader]}"
    row = [use, *names, *estimates, found.p, adjusted, better, f"On {use}, {said}."]
    return dict(zip(COMPARISONS, row, strict=True))


def against_rivals(card: Card, rivals: Mapping[str, Card]) -> dict[str, dict[str, Any]]:
    """By use: `rival`, `rival_estimate` and `against_rival`, with Holm's correction over uses."""
    held = [
        (use, name, found)
        for name, theirs in rivals.items()
        for use in card
        if (found := contest(card[use], theirs[use]))
    ]
    return {
        use: {
            "rival": name,
            "rival_estimate": found.estimates[1] if math.isfinite(found.estimates[1]) else math.nan,
            "against_rival": (BEATS, LOSES)[found.leader] if p < ALPHA else LEVEL,
        }
        for (use, name, found), p in zip(held, holm(x.p for *_, x in held), strict=True)
    }


def rival_sentence(outcomes: Mapping[str, str]) -> str:
    beats, loses = ([use for use in outcomes if outcomes[use] == x] for x in (BEATS, LOSES))
    if beats:
        closer = f", but that rival is closer on {listed(loses, 9)}" if loses else ""
        return f"It beats a rival with no LLM on {listed(beats, 9)}{closer}."
    if loses:
        return f"A rival with no LLM is closer on {listed(loses, 9)}, and is beaten on nothing."
    return "It does not clearly beat a rival with no LLM." if outcomes else ""
