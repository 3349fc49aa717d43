"""Sources that cost no model call, to stand beside every simulator."""

from dataclasses import replace

import numpy as np

from reasonpath.audit.verdict.evidence import Evidence
from reasonpath.audit.verdict.frames import People, Source
from reasonpath.audit.verdict.sides import Pair, Side, averaged, axis_of
from reasonpath.stats.seeds import rng_for

REFERENCES = ("another_person", "echo", "silence")
_DRAWS = 3


def reference_sources(people: People, promoted: np.ndarray | None, seed: int) -> list[Source]:
    def pair(ours: Side, theirs: Side) -> Pair:
        return Pair(ours, theirs, True, groups=people.subgroups.groups)

    def another(kind: str) -> Pair:
        side, donors = _donors(people.side(kind), rng)
        cell = np.repeat(np.arange(len(side)), _DRAWS)
        return pair(side, averaged(side, side.values[donors], cell, axis_of(side, kind)))

    def given(ours: Side, values: np.ndarray) -> Evidence:
        return Evidence(reasons=pair(ours, replace(ours, values=values)), setting=people.setting)

    rng = rng_for(seed, "another person")
    other = Evidence(another("ratings"), setting=people.setting)
    if not people.core:
        return [Source(REFERENCES[0], other)]
    other = replace(other, reasons=another("reasons"), links=_other_links(people.links, rng))
    coded, echo = people.side("reasons"), Evidence()
    if promoted is not None:
        known = coded.take(~np.isnan(promoted).any(axis=1)[coded.concept])
        echo = given(known, promoted[known.concept])
    silence = given(coded, np.zeros_like(coded.values))
    return [Source(*named) for named in zip(REFERENCES, (other, echo, silence), strict=True)]


def _other_links(links: Side, rng: np.random.Generator) -> Pair:
    side, donors = _donors(links, rng)
    rows = side.take(np.repeat(np.arange(len(side)), _DRAWS))
    return Pair(links, replace(rows, values=side.values[donors]), matched=False)


def _donors(side: Side, rng: np.random.Generator) -> tuple[Side, np.ndarray]:
    """The cells, and for each in turn some others who saw its concept, drawn by weight."""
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
    return side, donors.ravel()
