"""`ratings`: the root mean square gap in cumulative rating shares.

It is absolute: relative to people's own shares, uniform ratings would pass.
"""

from collections.abc import Iterator

from reasonpath.audit.verdict import guards
from reasonpath.audit.verdict.contrast import contrast
from reasonpath.audit.verdict.distance import Distance, distance
from reasonpath.audit.verdict.finding import FAIL, PASS, Claims, Guard, Measured, Use
from reasonpath.audit.verdict.hidden import Closer, faults


def in_points(estimate: float, tolerance: float) -> str:
    points = f"{100 * estimate:.1f} percentage points"
    return f"shares are off by {points} on average (tolerance {100 * tolerance:.3g})"


def _guards(found: Measured[Distance]) -> Iterator[Guard]:
    trial, pair = found.trial, found.pair
    yield from guards.left_out(trial, pair)
    yield from faults(pair, trial.evidence.setting, lambda x: x.wrong_ratings(found.tolerance))
    yield from guards.shortfalls(pair, trial.settings)


def _words(found: Measured[Distance]) -> str:
    said = [in_points(found.interval.estimate, found.tolerance)]
    if found.verdict() == FAIL or not any(guard.fault for guard in found.guards):
        worst = Closer(found.pair, found.trial.evidence.setting).largest_share()
        said.append(f"at worst, {worst}")
    if found.verdict() == PASS:
        said.append(contrast(found.pair).words)
    return "; ".join(filter(None, said))


def _caution(found: Measured[Distance]) -> str:
    if found.verdict() != PASS or not (apart := contrast(found.pair)).blind:
        return ""
    return f"Its ratings miss what sets the concepts apart (a gap of {apart.gap:.2f})."


USE = Use(
    name="ratings",
    question="Does each concept get the right spread of ratings?",
    claims=Claims(
        "Its ratings are spread like people's",
        "Its ratings are not spread like people's",
        "its ratings are spread like people's",
    ),
    tolerance=lambda limits: limits.ratings,
    pair=lambda evidence: guards.pair_of(evidence, "ratings"),
    statistic=lambda _, pair: distance(pair, relative=False),
    guards=_guards,
    words=_words,
    caution=_caution,
    coded=False,
)
