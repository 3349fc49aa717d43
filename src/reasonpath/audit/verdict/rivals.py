"""The two rivals that use no LLM. A simulator is worth paying for only where it beats them."""

from dataclasses import replace

import numpy as np

from reasonpath.audit.rival import RIVAL, departures
from reasonpath.audit.verdict.evidence import Evidence
from reasonpath.audit.verdict.frames import People, Source
from reasonpath.audit.verdict.sides import Pair, Side

NORM = "category_norm"
_BY_THE_NORM = ("ratings", "reasons", "themes", "objections", "subgroups")
_BY_A_TOSS = ("winner", "order")


def rival_sources(people: People, taken: set[str], individuals: bool = True) -> list[Source]:
    """A rival gives way to a simulator of its name."""
    rivals = [_category_norm(people)] if len(people.everyone.concepts) > 1 else []
    rivals += [_descriptor_model(people)] if individuals else []
    return [replace(x, name=f"{x.name} (reference)") if x.name in taken else x for x in rivals]


def _category_norm(people: People) -> Source:
    """Each concept gets the mean answer to the others. It cannot rank, so there it ties all."""

    def evidence(own_weight: int) -> Evidence:
        sides = (people.side(kind) for kind in ("ratings", "reasons"))
        ratings, reasons = (
            _beside(people, x, _norm(x, own_weight)) if len(x.concepts) > 1 else None for x in sides
        )
        return Evidence(ratings, reasons, setting=people.setting)

    norm, toss = evidence(0), evidence(1)
    return Source(
        NORM, norm, only=dict.fromkeys(_BY_THE_NORM, norm) | dict.fromkeys(_BY_A_TOSS, toss)
    )


def _norm(side: Side, own_weight: int) -> np.ndarray:
    means = side.means()
    others = means.sum(axis=0) - (1 - own_weight) * means
    return others[side.place] / (len(means) - 1 + own_weight)


def _descriptor_model(people: People) -> Source:
    def foretold(kind: str) -> Pair | None:
        side, cells = people.side(kind), people.cells[getattr(people, kind).usable]
        if not len(side):
            return None
        wanted = side.values.mean(axis=1, keepdims=True) if kind == "ratings" else side.values
        apart = departures(cells, wanted, people.design.multi_select)
        return _beside(people, side, side.means()[side.place] + apart)

    evidence = Evidence(foretold("ratings"), foretold("reasons"), setting=people.setting)
    return Source(RIVAL, Evidence(), only={"people": evidence})


def _beside(people: People, side: Side, values: np.ndarray) -> Pair:
    """Expected answers are the mean of endless samples, and have no noise."""
    none = np.zeros(len(side))
    expected = replace(
        side, values=values, samples=none + np.inf, noise=none[:, None], noise_along=none
    )
    return Pair(side, expected, True, groups=people.subgroups.groups)
