"""`themes`: the reason gap, once the simulator's shares are divided by its volume."""

import math
from collections.abc import Iterator

from reasonpath.audit.verdict import guards, mentions
from reasonpath.audit.verdict.contrast import Contrast, contrast
from reasonpath.audit.verdict.distance import Distance
from reasonpath.audit.verdict.finding import PASS, Claims, Guard, Measured, Use
from reasonpath.audit.verdict.sides import Pair, once


@once
def _contrast(pair: Pair) -> Contrast:
    return contrast(mentions.levelled(pair))


def blindness(pair: Pair) -> str:
    """What a pass does not show about the differences between concepts, whatever its volume."""
    apart = _contrast(pair)
    if math.isnan(apart.gap) and len(pair.concepts) > 1:
        return "People's reasons differ too little by concept to show that it reads the concept."
    return (
        f"Its reasons miss what sets the concepts apart (a gap of {apart.gap:.2f})." * apart.blind
    )


def _guards(found: Measured[Distance]) -> Iterator[Guard]:
    yield from mentions.gap_guards(found, mentions.mix_gap, found.trial.evidence.coder, "reasons")
    yield from mentions.hidden_faults(found, mentions.levelled(found.pair), "themes")


def _words(found: Measured[Distance]) -> str:
    times = mentions.volume(found.pair)
    said = [mentions.gap_words(found, "reasons")]
    if times == 0:
        return "it gives no reason at all"
    if math.isfinite(times):
        said.insert(0, mentions.volume_words(found.pair))
        said[1] = f"with that taken out, {said[1]}"
    if found.verdict() == PASS:
        said.append(_contrast(found.pair).words)
    return "; ".join(filter(None, said))


USE = Use(
    name="themes",
    question="Does it raise people's reasons in people's proportions, however much it writes?",
    claims=Claims(
        "It raises people's reasons in about their proportions",
        "It does not raise people's reasons in their proportions",
        "it raises people's reasons in their proportions",
    ),
    tolerance=lambda limits: limits.themes,
    pair=lambda evidence: guards.pair_of(evidence, "reasons"),
    statistic=lambda _, pair: mentions.mix_gap(pair),
    guards=_guards,
    words=_words,
    excuse=lambda x: mentions.coder_excuse(x, mentions.mix_gap, x.trial.evidence.coder),
    caution=lambda found: blindness(found.pair) if found.verdict() == PASS else "",
)
