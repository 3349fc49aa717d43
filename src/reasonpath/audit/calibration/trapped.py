"""Judging the traps, with the pairing that an audit uses."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from reasonpath.audit.calibration.designs import Fielding, groups_in, recruited, weights
from reasonpath.audit.calibration.traps import NO_CLEAN_PASS, NO_FAIL, TRAPS, Dice, Given, Trap
from reasonpath.audit.verdict.evidence import Evidence
from reasonpath.audit.verdict.finding import FAIL, PASS, Trial, VerdictSettings
from reasonpath.audit.verdict.links import linked
from reasonpath.audit.verdict.pairing import Answers, Placed
from reasonpath.audit.verdict.sides import Group, Side, cumulative, mentions
from reasonpath.audit.verdict.uses import USES
from reasonpath.audit.verdict.wording import cautions
from reasonpath.study.tolerances import Tolerances

_POINTS = [1, 2, 3, 4, 5]
_TOLERANCES = Tolerances().on_scale((1, 5))


def trap_rows(design: Fielding, size: int, rng: np.random.Generator) -> Iterator[dict[str, Any]]:
    """One study of each trap, at the default tolerances. A clean pass has no caution beside it."""
    for make, concepts in TRAPS.items():
        group = np.arange(recruited(design, size, concepts)) // concepts % groups_in(design)
        weight = weights(design, len(group), concepts, rng)
        for trap in make(Dice(group, concepts, rng)):
            trial = Trial(_evidence(trap, weight, group), _TOLERANCES, VerdictSettings())
            card = {use: trial.finding(USES[use]) for use in trap.should}
            warned = bool(cautions(card.values()))
            for use, should in trap.should.items():
                verdict = card[use].verdict()
                right = {NO_CLEAN_PASS: verdict != PASS or warned, NO_FAIL: verdict != FAIL}
                yield {
                    "simulator": trap.simulator,
                    "use": use,
                    "should": should,
                    "right": float(right.get(should, verdict == should)),
                    "pass": float(verdict == PASS),
                    "fail": float(verdict == FAIL),
                    "warned": float(warned),
                }


def _evidence(trap: Trap, weight: np.ndarray, group: np.ndarray) -> Evidence:
    unit, concept = seen = np.nonzero(weight)
    member, ones = group[unit, None] == np.unique(group), np.ones(len(unit))
    people = Side(unit, concept, weight[seen], ones[:, None], member, ones)
    kept = np.flatnonzero(np.broadcast_to(trap.kept, weight.shape)[seen])
    ours, theirs = (
        _answers(trap.people, unit, concept),
        _answers(trap.answers, unit[kept], concept[kept]),
    )
    cell = np.resize(kept, len(next(iter(theirs.values())).values))
    groups = tuple(Group("group", str(k), share) for k, share in enumerate(member.mean(axis=0)))
    placed = Placed(people, people.take(cell), cell, groups)
    if trap.panel_weights is not None:
        own = {"unit": unit[cell] + len(group), "weight": trap.panel_weights[unit[cell], 0]}
        placed = Placed(people, replace(placed.rows, **own), None, groups)
    pairs = {kind: placed.pair(kind, ours[kind], given) for kind, given in theirs.items()}
    if "path" in trap.should:
        links = linked(people, ours["ratings"].values, ours["reasons"].values)
        pairs["links"] = placed.links(links, theirs["ratings"], theirs["reasons"])
    return Evidence(pairs.get("ratings"), pairs.get("reasons"), pairs.get("links"))


def _answers(given: Given, unit: np.ndarray, concept: np.ndarray) -> dict[str, Answers]:
    """By kind, one sample after another."""
    values = {}
    if given.ratings is not None:
        values["ratings"] = cumulative(given.ratings[:, unit, concept].ravel(), _POINTS)
    if given.signs is not None:
        values["reasons"] = mentions(np.concatenate(given.signs[:, unit, concept]))
    return {
        kind: Answers(x, np.ones(len(x), dtype=bool), np.zeros(len(x), dtype=bool))
        for kind, x in values.items()
    }
