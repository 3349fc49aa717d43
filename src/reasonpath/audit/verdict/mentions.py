"""What the uses on reasons share: the gap, its guards, and the gap with wordiness taken out."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from reasonpath.audit.verdict import guards
from reasonpath.audit.verdict.coder_errors import CoderErrors
from reasonpath.audit.verdict.differences import differences
from reasonpath.audit.verdict.distance import Distance, distance
from reasonpath.audit.verdict.finding import Guard, Measured
from reasonpath.audit.verdict.hidden import faults
from reasonpath.audit.verdict.sides import TINY, Pair, once

Statistic = Callable[[Pair], Distance]


@once
def reason_gap(pair: Pair) -> Distance:
    return distance(pair, relative=True)


def volume(pair: Pair) -> float:
    """Its reasons for each answer, over people's."""
    ours = pair.people.means().sum()
    return float(pair.simulated.means().sum() / ours) if ours > TINY else math.nan


def volume_words(pair: Pair) -> str:
    times = volume(pair)
    amount = "about" if abs(times - 1) < 0.05 else f"{times:.{1 + (times < 1)}f} times"
    return f"it gives {amount} as many reasons as people"


def levelled(pair: Pair) -> Pair:
    """The simulator as if it gave as many reasons as people."""
    side, times = pair.simulated, volume(pair)
    if not times > TINY:
        return pair
    noise = None if side.noise is None else side.noise / times**2
    return replace(pair, simulated=replace(side, values=side.values / times, noise=noise))


@once
def mix_gap(pair: Pair) -> Distance:
    """The volume is itself estimated, which removes the error in the total from the gap."""
    pair = levelled(pair)
    gap, errors, theirs = reason_gap(pair), differences(pair), pair.simulated.means()
    mix = theirs / max(theirs.sum(), TINY)
    total = errors.along(np.ones_like(mix), pair.units)
    change = float(total @ (np.square(mix).sum() * total - 2 * errors.along(mix, pair.units)))
    influence = gap.influence - np.outer([2 * (mix * errors.values).sum(), 0], total)
    return replace(gap, squared=gap.squared - change, noise=gap.noise + change, influence=influence)


def gap_guards(
    found: Measured[Distance], statistic: Statistic, coder: CoderErrors, counted: str
) -> Iterator[Guard]:
    trial, pair = found.trial, found.pair
    yield from guards.left_out(trial, pair)
    cause = coder.bars_pass(pair, lambda x: statistic(x).interval(), found.tolerance)
    yield from guards.coding(trial, cause)
    yield from guards.shortfalls(pair, trial.settings, counted)


def hidden_faults(found: Measured[Distance], pair: Pair, what: str) -> Iterator[Guard]:
    setting = found.trial.evidence.setting
    objections = pair if what == "objections" else pair.objections()
    yield from faults(objections, setting, lambda x: x.missed_objection(found.tolerance))
    yield from faults(pair, setting, lambda x: x.wrong_reasons(found.tolerance, what))


def coder_excuse(found: Measured[Distance], statistic: Statistic, coder: CoderErrors) -> str:
    return coder.explains_gap(found.pair, lambda x: statistic(x).interval(), found.tolerance)


def gap_words(found: Measured[Distance], what: str) -> str:
    if not math.isfinite(estimate := found.interval.estimate):
        return f"people share too few {what} to put a figure on the gap"
    scale = f"where 0 is a match and 1 is silence (tolerance {found.tolerance:g})"
    return f"the gap is {estimate:.2f}, {scale}"
