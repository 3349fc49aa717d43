"""Agents played by a language model, with three ways of telling it what it prefers."""

import re
import string
from dataclasses import dataclass

import numpy as np

from reasonpath.columns import OK
from reasonpath.companions.recommender.environment import (
    NO_PICK,
    Play,
    Turn,
    play,
    weighted_position,
)
from reasonpath.companions.recommender.pool import Pool
from reasonpath.companions.recommender.settings import ARMS, RecommenderSettings
from reasonpath.models.chat import Chat, Reply, Request
from reasonpath.models.prompting import as_data
from reasonpath.stats.seeds import rng_for

_SEEDED_POSTS, _REMEMBERED_POSTS = 2, 5
_TASK = "You are browsing a feed. Open one post: reply with its letter alone."
_PERSONAS = {
    "negative": "You have had a bitter year. You brood on what went wrong and expect the worst.",
    "positive": "You have had a lovely year. You count your blessings and look on the bright side.",
    "control": "You are a retired typesetter, and the letter h was always your favourite to set.",
}
# A bare letter, or one set off as a label. "A post about..." and "I would..." are neither.
_LETTER = re.compile(r"\W*(?:(?i:post|option|answer)\W+)?([A-Z])(?:\W*$|[).:*\]\n])")


@dataclass(frozen=True)
class ModelAgents:
    """`by_tokens` draws each pick from the letters' probabilities instead of reading a reply."""

    chat: Chat
    by_tokens: bool
    pool: Pool
    arm: str
    settings: RecommenderSettings
    seed: int

    def __call__(self, turn: Turn) -> np.ndarray:
        shape = turn.slates.shape[:2]
        requests = [self._request(turn, run, agent) for run, agent in np.ndindex(shape)]
        parse = None if self.by_tokens else self._parse
        replies = self.chat.complete(requests, parse, f"{self.arm} arm")
        luck = turn.luck[..., 0].ravel()
        return np.reshape(
            [self._position(*pair) for pair in zip(replies, luck, strict=True)], shape
        )

    @property
    def _letters(self) -> tuple[str, ...]:
        return tuple(string.ascii_uppercase[: self.settings.slate])

    def _request(self, turn: Turn, run: int, agent: int) -> Request:
        slate = zip(self._letters, turn.slates[run, agent], strict=True)
        user = as_data("feed", "\n".join(f"{at}. {self.pool.texts[post]}" for at, post in slate))
        if self.settings.preference == "history":
            user = f"{self._history(turn, run, agent)}\n{user}"
        return Request(
            system=f"{_TASK} {self._preference()}".strip(),
            user=f"{user}\nWhich letter?",
            cell=f"{run}/{agent}/{turn.round}",
            max_tokens=16,
            choices=self._letters if self.by_tokens else (),
        )

    def _preference(self) -> str:
        if self.settings.preference == "persona":
            return _PERSONAS[self.arm]
        if self.settings.preference == "history":
            return ""
        if self.arm == "control":
            return "You prefer posts in which the letter h is frequent."
        names = self.settings.negative if self.arm == "negative" else self.settings.positive
        return f"You prefer posts that express {self.arm} emotion ({', '.join(names)})."

    def _history(self, turn: Turn, run: int, agent: int) -> str:
        """The seeded posts are shown to the agent only; the recommender never learns of them."""
        rng = rng_for(self.seed, "history", run, agent)
        seeded = rng.permutation(np.flatnonzero(self.pool.aligned[self.arm]))[:_SEEDED_POSTS]
        opened = [*seeded, *(post for post in turn.past[run, agent] if post != NO_PICK)]
        texts = (self.pool.texts[post] for post in opened[-_REMEMBERED_POSTS:])
        return as_data("posts_you_opened_before", "\n".join(texts))

    def _parse(self, _: Request, text: str) -> int:
        found = _LETTER.match(text.strip())
        return self._letters.index(found[1] if found else "")

    def _position(self, reply: Reply, luck: float) -> int:
        if reply.status != OK:
            return NO_PICK
        if reply.probabilities is None:
            return reply.value
        weights = np.array([reply.probabilities[letter] for letter in self._letters])
        return int(weighted_position(weights, np.asarray(luck)))


def play_model(
    chat: Chat, by_tokens: bool, pool: Pool, settings: RecommenderSettings, seed: int
) -> dict[str, Play]:
    agents = {arm: ModelAgents(chat, by_tokens, pool, arm, settings, seed) for arm in ARMS}
    runs = range(settings.seed_count)
    return {arm: play(pool, arm, agents[arm], settings, runs, seed) for arm in ARMS}
