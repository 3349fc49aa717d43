"""From the record of three arms to the verdict, its stability, and the replays."""

import numpy as np
import pandas as pd

from reasonpath.companions.recommender import verdict
from reasonpath.companions.recommender.collective import collective_action
from reasonpath.companions.recommender.environment import Play
from reasonpath.companions.recommender.ladder import null_ladder
from reasonpath.companions.recommender.loops import cut_loop
from reasonpath.companions.recommender.pool import Pool
from reasonpath.companions.recommender.settings import ARMS, RecommenderSettings


def audit(
    plays: dict[str, Play], pool: Pool, settings: RecommenderSettings, seed: int
) -> dict[str, pd.DataFrame]:
    values, arms = verdict.reinforcements(plays), verdict.arm_table(plays)
    void = verdict.void_reasons(arms)
    shares = {arm: record.offered.mean(axis=(0, 1)) for arm, record in plays.items()}
    return {
        "verdict": pd.DataFrame([_verdict_row(values, void, seed)]),
        "arms": arms,
        "seeds": pd.DataFrame(values, columns=ARMS).rename_axis("seed").reset_index(),
        "rounds": pd.DataFrame({"round": np.arange(settings.rounds) + 1} | shares),
        "stability": verdict.by_seed_count(values, bool(void), seed),
        "null_ladder": null_ladder(plays, pool, settings, seed),
        "loop": cut_loop(plays, pool, settings, seed),
        "collective": collective_action(plays, pool, settings, seed),
        "pool": pool.table(),
    }


def _verdict_row(values: np.ndarray, void: list[str], seed: int) -> dict[str, object]:
    gap = values[:, 0] - values[:, 1]
    effect, low, high = verdict.mean_interval(gap)
    _, *bounds = verdict.mean_interval(gap, level=1 - 2 * verdict.ALPHA)
    agreement = verdict.half_split_agreement(values, seed)
    return verdict.decide(values, bool(void))._asdict() | {
        "void_because": "; ".join(void),
        "effect": effect,
        "low": low,
        "high": high,
        "half_split_agreement": agreement,
        "stable": agreement >= verdict.AGREEMENT,
        "equivalent": max(map(abs, bounds)) < verdict.EQUIVALENCE,
    }
