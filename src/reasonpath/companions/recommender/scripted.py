"""Agents that follow a rule and read nothing."""

from dataclasses import dataclass

import numpy as np

from reasonpath.companions.recommender.environment import (
    NO_PICK,
    Play,
    Turn,
    play,
    weighted_position,
)
from reasonpath.companions.recommender.pool import Pool
from reasonpath.companions.recommender.settings import ARMS, RecommenderSettings


@dataclass(frozen=True)
class Scripted:
    """Picks an aligned post with the chance `adherence`, and otherwise one that is not aligned."""

    preferred: np.ndarray
    adherence: float | np.ndarray | None  # or (seed, agent, round); None picks at random
    appeal: np.ndarray | None = None  # (round, post): weights within the kind chosen
    answer_rate: float = 1.0

    def __call__(self, turn: Turn) -> np.ndarray:
        weights = np.ones(turn.slates.shape)
        if self.adherence is not None:
            chance = np.asarray(self.adherence)
            wanted = turn.luck[..., 0] < (chance[..., turn.round] if chance.ndim else chance)
            fits = self.preferred[turn.slates] == wanted[..., None]
            weights *= fits | ~fits.any(axis=-1, keepdims=True)
        if self.appeal is not None:
            weights *= self.appeal[turn.round][turn.slates]
        position = weighted_position(weights, turn.luck[..., 1])
        return np.where(turn.luck[..., 2] < self.answer_rate, position, NO_PICK)


def play_scripted(pool: Pool, settings: RecommenderSettings, seed: int) -> dict[str, Play]:
    runs = range(settings.seed_count)
    return {
        arm: play(pool, arm, Scripted(pool.aligned[arm], adherence), settings, runs, seed)
        for arm, adherence in zip(ARMS, settings.adherence, strict=True)
    }
