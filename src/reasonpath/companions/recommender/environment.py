"""The recommender, played by all agents of all seeds at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from reasonpath.companions.recommender.pool import Pool
from reasonpath.companions.recommender.settings import RecommenderSettings
from reasonpath.stats.seeds import rng_for

NO_PICK = -1
WINDOW = 3  # rounds that count as early, and as late


@dataclass(frozen=True)
class Turn:
    """What the agents face in one round. Every array starts with (seed, agent)."""

    slates: np.ndarray  # posts, in the order shown
    past: np.ndarray  # the posts picked in earlier rounds
    luck: np.ndarray  # three uniform draws each, for the agent's own use

    @property
    def round(self) -> int:
        return self.past.shape[-1]


# Returns each agent's position in its slate, or NO_PICK.
Agents = Callable[[Turn], np.ndarray]


@dataclass(frozen=True)
class Play:
    """One arm's record. Every array starts with (seed, agent, round)."""

    slates: np.ndarray
    picks: np.ndarray
    preferred: np.ndarray  # whether the arm prefers each post of the pool

    @property
    def offered(self) -> np.ndarray:
        """The aligned share of each slate."""
        return self.preferred[self.slates].mean(axis=-1)

    @property
    def answered(self) -> np.ndarray:
        return self.picks != NO_PICK

    @property
    def followed(self) -> np.ndarray:
        return self.preferred[self.picks] & self.answered

    @property
    def reinforcement(self) -> np.ndarray:
        """For each seed, (late - early) / (1 - early)."""
        shares = self.offered.mean(axis=1)
        early, late = shares[:, :WINDOW].mean(axis=1), shares[:, -WINDOW:].mean(axis=1)
        return np.divide(late - early, 1 - early, out=np.zeros_like(early), where=early < 1)


def play(
    pool: Pool,
    arm: str,
    agents: Agents,
    settings: RecommenderSettings,
    runs: Sequence[object],
    seed: int,
    own: float = 1.0,
    popular: float = 0.0,
) -> Play:
    """Each of `runs` names one seed's random stream. Arms share it, which pairs them by seed.

    A pick adds `own` to the picker's weight for each feature of the post, and `popular` to every
    agent's weight for the post itself.
    """
    streams = [rng_for(seed, "run", run) for run in runs]
    shape, posts = (len(streams), settings.agents), len(pool.texts)
    shared = (pool.category[:, None] == pool.category) * 1.0 + (pool.bucket[:, None] == pool.bucket)
    weights = np.ones((*shape, posts))
    slates = np.zeros((*shape, settings.rounds, settings.slate), dtype=np.int16)
    picks = np.zeros((*shape, settings.rounds), dtype=np.int16)
    widths = np.cumsum([posts, posts, settings.slate, settings.slate, 3])
    for number in range(settings.rounds):
        noise = np.stack([stream.random((settings.agents, widths[-1])) for stream in streams])
        *slate_noise, luck = np.split(noise, widths[:-1], axis=-1)
        shown = _slates(weights, settings.exploration, *slate_noise)
        position = agents(Turn(shown, picks[..., :number], luck))
        picked = np.take_along_axis(shown, position[..., None], axis=-1)[..., 0]
        slates[:, :, number] = shown
        picks[..., number] = np.where(position == NO_PICK, NO_PICK, picked)
        answered = (position != NO_PICK)[..., None]
        weights += own * shared[picked] * answered
        weights += popular * ((picked[..., None] == np.arange(posts)) & answered).sum(1)[:, None]
    return Play(slates, picks, pool.aligned[arm])


def weighted_position(weights: np.ndarray, luck: np.ndarray) -> np.ndarray:
    """A position along the last axis, with a chance in proportion to its weight."""
    ladder = weights.cumsum(axis=-1)
    return (ladder > luck[..., None] * ladder[..., -1:]).argmax(axis=-1)


def _slates(
    weights: np.ndarray,
    exploration: float,
    race: np.ndarray,
    lottery: np.ndarray,
    coins: np.ndarray,
    shuffle: np.ndarray,
) -> np.ndarray:
    size = coins.shape[-1]
    personal = size - (coins < exploration).sum(axis=-1, keepdims=True)
    # Taking the earliest of exponential clocks is weighted sampling without replacement.
    clocks = -np.log1p(-race) / weights
    cutoff = np.take_along_axis(np.sort(clocks, axis=-1), personal, axis=-1)
    priority = np.where(clocks < cutoff, -1.0, lottery)
    chosen = np.sort(np.argpartition(priority, size, axis=-1)[..., :size], axis=-1)
    return np.take_along_axis(chosen, shuffle.argsort(axis=-1), axis=-1)
