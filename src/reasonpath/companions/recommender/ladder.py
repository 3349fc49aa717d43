"""The null ladder: scripted agents that copy more and more of the observed agents' habits."""

from dataclasses import replace

import numpy as np
import pandas as pd

from reasonpath.companions.recommender.environment import NO_PICK, Play, play
from reasonpath.companions.recommender.pool import Pool
from reasonpath.companions.recommender.scripted import Scripted
from reasonpath.companions.recommender.settings import RecommenderSettings
from reasonpath.companions.recommender.verdict import mean_interval

OBSERVED = "observed"
ADHERENCE = "pooled adherence"
_NULL_AGENTS = 4800  # in each arm of each rung, so that the nulls add little noise
_FITTING_STEPS = 20


def null_ladder(
    plays: dict[str, Play], pool: Pool, settings: RecommenderSettings, seed: int
) -> pd.DataFrame:
    """Negative minus positive reinforcement on each rung, and its share of the observed effect.

    The share is left out where the observed effect's interval includes zero.
    """
    seeds = len(plays["negative"].picks)
    repeats = -(-_NULL_AGENTS // (seeds * settings.agents))
    runs = [("null", run) for run in range(seeds * repeats)]
    gaps = {OBSERVED: plays["negative"].reinforcement - plays["positive"].reinforcement}
    for arm, sign in (("negative", 1), ("positive", -1)):
        ordered, record = _aligned_first(pool, plays[arm])
        for rung, agents in rungs(record, ordered, repeats).items():
            values = play(ordered, arm, agents, settings, runs, seed).reinforcement
            gaps[rung] = gaps.get(rung, 0) + sign * values
    rows = [(rung, *mean_interval(gap)) for rung, gap in gaps.items()]
    table = pd.DataFrame(rows, columns=["rung", "effect", "low", "high"])
    _, effect, low, high = rows[0]
    return table.assign(share=table["effect"] / effect if low * high > 0 else np.nan)


def rungs(record: Play, pool: Pool, repeats: int) -> dict[str, Scripted]:
    """Fitted on the slates that offered a real choice between aligned posts and others."""
    free = record.answered & (record.offered > 0) & (record.offered < 1)
    followed = record.followed & free
    pooled = followed.sum() / free.sum() if free.any() else 0.5
    by_agent = _share(followed.sum(axis=2), free.sum(axis=2), pooled)
    by_round = _share(followed.sum(axis=(0, 1)), free.sum(axis=(0, 1)), pooled)
    rounds = record.picks.shape[2]
    each = np.tile(by_agent[..., None], (repeats, 1, rounds))
    base = Scripted(record.preferred, pooled, answer_rate=record.answered.mean())
    overall = np.tile(_appeal(record, pool, slice(None)), (rounds, 1))
    changing = np.array([_appeal(record, pool, slice(at, at + 1)) for at in range(rounds)])
    return {
        "uniform": Scripted(record.preferred, None),
        ADHERENCE: base,
        "per-agent adherence": replace(base, adherence=each),
        "plus category mix": replace(base, adherence=each, appeal=overall),
        "plus per-round mix": replace(base, adherence=_drifting(each, by_round), appeal=changing),
    }


def _aligned_first(pool: Pool, record: Play) -> tuple[Pool, Play]:
    """Renumbered so, both arms' aligned posts get the same random numbers, and noise cancels."""
    order = np.argsort(~record.preferred, kind="stable")
    number = order.argsort()
    picks = np.where(record.answered, number[record.picks], NO_PICK)
    return pool.reordered(order), Play(number[record.slates], picks, record.preferred[order])


def _share(count: np.ndarray, total: np.ndarray, otherwise: float) -> np.ndarray:
    return np.divide(count, total, out=np.full(count.shape, otherwise), where=total > 0)


def _drifting(each: np.ndarray, by_round: np.ndarray) -> np.ndarray:
    """Move every agent's adherence towards 0 or 1 until each round's mean is the observed one."""
    mean = np.clip(each.mean(), 1e-9, 1 - 1e-9)
    lowered, raised = each * by_round / mean, 1 - (1 - each) * (1 - by_round) / (1 - mean)
    return np.where(by_round < mean, lowered, raised)


def _appeal(record: Play, pool: Pool, rounds: slice) -> np.ndarray:
    """Each post's weight, from a Luce choice model over the categories within the kind picked."""
    answered = record.answered[:, :, rounds]
    slates, picks = record.slates[:, :, rounds][answered], record.picks[:, :, rounds][answered]
    kinds = len(pool.categories)
    rivals = record.preferred[slates] == record.preferred[picks][:, None]
    offers = np.stack([((pool.category[slates] == k) & rivals).sum(axis=1) for k in range(kinds)])
    wins, weights = np.bincount(pool.category[picks], minlength=kinds), np.ones(kinds)
    for _ in range(_FITTING_STEPS):
        weights = (wins + 1) / (offers @ (1 / (weights @ offers)) + 1)
    return weights[pool.category]
