"""What users gain for one post by agreeing to pick it, and what that costs the others.

The idea is Baumann and Mendler-Dünner's (arXiv:2404.04269). The audited recommender learns from
each user alone, so no collective can move it. Here it also learns from what the others pick.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from reasonpath.companions.recommender.environment import Agents, Play, Turn, play
from reasonpath.companions.recommender.ladder import ADHERENCE, rungs
from reasonpath.companions.recommender.pool import Pool
from reasonpath.companions.recommender.settings import USERS, RecommenderSettings
from reasonpath.companions.recommender.verdict import mean_interval

ARM = "negative"
_SEEDS = 24
_FIGURES = [f"{name}{end}" for name in ("amplification", "cost") for end in ("", "_low", "_high")]


@dataclass(frozen=True)
class Collective:
    """The first `size` agents pick their seed's post whenever it is shown."""

    others: Agents
    size: int
    posts: np.ndarray

    def __call__(self, turn: Turn) -> np.ndarray:
        promoted = turn.slates == self.posts[:, None, None]
        promoted[:, self.size :] = False
        return np.where(promoted.any(axis=-1), promoted.argmax(axis=-1), self.others(turn))


def collective_action(
    plays: dict[str, Play], pool: Pool, settings: RecommenderSettings, seed: int
) -> pd.DataFrame:
    """Users have one arm's adherence, and each seed promotes a post that they do not prefer."""
    design = settings.model_copy(update={"agents": USERS})
    runs = [("collective", run) for run in range(_SEEDS)]
    users = rungs(plays[ARM], pool, 1)[ADHERENCE]
    posts = np.resize(np.flatnonzero(~pool.aligned[ARM]), _SEEDS)

    def played(size: int) -> Play:
        agents = Collective(users, size, posts)
        return play(pool, ARM, agents, design, runs, seed, popular=settings.popularity)

    without = played(0)
    rows = [_effect(without, played(size), size, posts) for size in settings.collective]
    return pd.DataFrame(rows, columns=["members", "shown_without", "shown", *_FIGURES])


def _effect(without: Play, acting: Play, size: int, posts: np.ndarray) -> tuple[float, ...]:
    """On the users outside the collective, who face the same luck in both runs."""

    def shown(record: Play) -> np.ndarray:
        holds = (record.slates[:, size:] == posts[:, None, None, None]).any(axis=-1)
        return holds.mean(axis=(1, 2))

    before, after = shown(without), shown(acting)
    cost = (without.offered - acting.offered)[:, size:].mean(axis=(1, 2))
    amplification = mean_interval((after - before) / (size / USERS))
    return size, before.mean(), after.mean(), *amplification, *mean_interval(cost)
