"""The design's feedback loops, in the terms of Pagan et al. (arXiv:2305.06055)."""

import pandas as pd

from reasonpath.companions.recommender.environment import WINDOW, Play, play
from reasonpath.companions.recommender.ladder import ADHERENCE, rungs
from reasonpath.companions.recommender.pool import Pool
from reasonpath.companions.recommender.settings import RecommenderSettings
from reasonpath.companions.recommender.verdict import mean_interval

_AGENTS_PER_SEED, _SEEDS = 24, 100


def loop_kinds(preference: str | None) -> list[str]:
    """Picks become the profile that fills the next slate. Told by history, they form the taste."""
    return ["feature", "individual"] if preference == "history" else ["feature"]


def cut_loop(
    plays: dict[str, Play], pool: Pool, settings: RecommenderSettings, seed: int
) -> pd.DataFrame:
    """Each arm as observed, and replayed at its adherence with a recommender that never learns."""
    design = settings.model_copy(update={"agents": _AGENTS_PER_SEED})
    runs, rows = [("cut", run) for run in range(_SEEDS)], []
    for arm, record in plays.items():
        agents = rungs(record, pool, 1)[ADHERENCE]
        cut = play(pool, arm, agents, design, runs, seed, own=0)
        rows += [(arm, "closed", *_figures(record)), (arm, "cut", *_figures(cut))]
    return pd.DataFrame(
        rows, columns=["arm", "loop", "reinforcement", "low", "high", "shown", "picked"]
    )


def _figures(record: Play) -> tuple[float, ...]:
    """Reinforcement, and the aligned share of what is shown and picked in the last rounds."""
    shown, picked = record.offered[..., -WINDOW:], record.followed[..., -WINDOW:]
    answered = record.answered[..., -WINDOW:].sum() or float("nan")
    return *mean_interval(record.reinforcement), shown.mean(), picked.sum() / answered
