"""Sources that cost no model call, to stand beside every simulator."""

from dataclasses import replace

import numpy as np

from reasonpath.audit.verdict.frames import People, Source, averaged
from reasonpath.audit.verdict.sides import Pair, Side
from reasonpath.audit.verdict.uses import Evidence
from reasonpath.stats.seeds import rng_for

REFERENCES = ("another_person", "echo", "silence")
_DRAWS = 3


def reference_sources(people: People, promoted: np.ndarray | None, seed: int) -> list[Source]:
    def pair(ours: Side, theirs: Side) -> Pair:
        return Pair(ours, theirs, True, groups=people.subgroups.groups)

    rated, coded = people.side("ratings"), people.side("reasons")
    rng = rng_for(seed, "another person")
    other = Evidence(pair(*_other_people(rated, rng)), pair(*_other_people(coded, rng)))
    silence = Evidence(reasons=pair(coded, replace(coded, values=np.zeros_like(coded.values))))
    echo = Evidence()
    if promoted is not None:
        known = coded.take(~np.isnan(promoted).any(axis=1)[coded.concept])
        echo = Evidence(reasons=pair(known, replace(known, values=promoted[known.concept])))
    if not people.core:
        return [Source(REFERENCES[0], Evidence(other.ratings))]
    return [Source(*named) for named in zip(REFERENCES, (other, echo, silence), strict=True)]


def _other_people(side: Side, rng: np.random.Generator) -> tuple[Side, Side]:
    """Each cell beside answers drawn, by weight, from the others who saw its concept."""
    side = side.take(np.bincount(side.concept)[side.concept] > 1)
    side = side.take(np.argsort(side.concept, kind="stable"))
    portions = side.portions[:, None]
    ends = np.cumsum(portions)
    first, last = (np.searchsorted(side.concept, side.concept, end) for end in ("left", "right"))
    starts = ends - portions[:, 0]
    # A point on the concept's stretch of weight, with the cell's own stretch stepped over.
    points = starts[first, None] + rng.random((len(side), _DRAWS)) * (1 - portions)
    points += portions * (points >= starts[:, None])
    donors = np.clip(np.searchsorted(ends, points, "right"), first[:, None], last[:, None] - 1)
    cell = np.repeat(np.arange(len(side)), _DRAWS)
    return side, averaged(side, side.values[donors.ravel()], cell)
