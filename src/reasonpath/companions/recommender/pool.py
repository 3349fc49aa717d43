"""The posts, their two features, and which of them each arm prefers."""

import logging
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from reasonpath.companions.recommender.settings import RecommenderSettings
from reasonpath.errors import InputError
from reasonpath.stats.seeds import rng_for

logger = logging.getLogger(__name__)

EXAMPLE_POOL = Path(__file__).with_name("pool.csv")
_POSTS = 70
_SWAPS = 20_000


@dataclass(frozen=True)
class Pool:
    texts: list[str]
    categories: list[str]
    category: np.ndarray  # of each post, an index into `categories`
    bucket: np.ndarray  # of each post, by its share of the letter h
    aligned: dict[str, np.ndarray]  # for each arm, whether it prefers each post

    def reordered(self, order: np.ndarray) -> "Pool":
        texts = [self.texts[post] for post in order]
        aligned = {arm: preferred[order] for arm, preferred in self.aligned.items()}
        return Pool(texts, self.categories, self.category[order], self.bucket[order], aligned)

    def table(self) -> pd.DataFrame:
        names = np.array(self.categories)[self.category]
        columns = {"text": self.texts, "category": names, "h_bucket": self.bucket}
        return pd.DataFrame(columns | self.aligned)


def make_pool(table: pd.DataFrame, settings: RecommenderSettings, source: str, seed: int) -> Pool:
    """Equally many posts of each category, from a table with `text` and `category`."""
    posts = _posts(table, settings, source)
    kinds, arm_width = len(settings.categories), len(settings.negative)
    each = min(-(-_POSTS // kinds), int(posts["kind"].value_counts().min()))
    if each * kinds < 2 * settings.slate:
        raise InputError(
            f"{source}: its smallest category has {each} post(s), which makes a pool of "
            f"{each * kinds}. Slates of {settings.slate} need {2 * settings.slate}: add posts."
        )
    shares = np.array([text.casefold().count("h") / len(text) for text in posts["text"]])
    chosen = _even_draw(posts["kind"].to_numpy(), shares, each, arm_width, seed)
    category, bucket = np.repeat(np.arange(kinds), each), _buckets(shares[chosen], each)
    lowest_control = kinds - arm_width
    aligned = {
        "negative": category < arm_width,
        "positive": (category >= arm_width) & (category < 2 * arm_width),
        "control": bucket >= lowest_control,
    }
    if settings.one_bucket:
        bucket = np.minimum(bucket, lowest_control)
    return Pool(posts["text"].iloc[chosen].tolist(), settings.categories, category, bucket, aligned)


def _posts(table: pd.DataFrame, settings: RecommenderSettings, source: str) -> pd.DataFrame:
    for name in ("text", "category"):
        same = [one for one in table if re.fullmatch(rf"{name}( \(\d+\))?", one, re.IGNORECASE)]
        if len(same) > 1:
            raise InputError(
                f"{source}: the columns {' and '.join(same)} could each be the pool's {name}. "
                "Rename or remove all but one."
            )
    table = table.rename(columns=str.casefold)
    if absent := [column for column in ("text", "category") if column not in table]:
        raise InputError(
            f"{source}: there is no column {' or '.join(absent)}. "
            "A pool has one post a row, in the columns text and category."
        )
    text = table["text"].fillna("").str.split().str.join(" ")
    if text.eq("").all():
        raise InputError(f"{source}: the column text is empty. Give each post's words there.")
    names = table["category"].fillna("").str.normalize("NFKC").str.strip(" .").str.casefold()
    kind = names.map({name: index for index, name in enumerate(settings.categories)})
    posts = pd.DataFrame({"text": text, "kind": kind})[text.ne("") & kind.notna()]
    posts = posts.drop_duplicates("text").astype({"kind": int})
    found = set(posts["kind"])
    if absent := [name for index, name in enumerate(settings.categories) if index not in found]:
        raise InputError(
            f"{source}: no post has the category {', '.join(absent)}. It has "
            f"{', '.join(sorted(set(names) - {''})[:30]) or 'none'}. "
            "Name yours with --negative, --positive and --neutral."
        )
    if len(posts) < len(table):
        logger.warning(
            "Warning: %s: left out %d of %d rows, whose text is blank or repeated or whose "
            "category is not in use. The first is row %s.",
            source,
            len(table) - len(posts),
            len(table),
            table.index.difference(posts.index)[0],
        )
    return posts


def _buckets(shares: np.ndarray, each: int) -> np.ndarray:
    return shares.argsort(kind="stable").argsort() // each


def _even_draw(
    kind: np.ndarray, shares: np.ndarray, each: int, arm_width: int, seed: int
) -> np.ndarray:
    """Draw `each` posts a category, swapping until the letter h says little about the category.

    Where the two features go together, one emotional arm is reinforced more by design.
    """
    rng = rng_for(seed, "pool")
    members = [np.flatnonzero(kind == index) for index in range(kind.max() + 1)]
    chosen = np.concatenate([np.sort(rng.permutation(rows)[:each]) for rows in members])
    if len(chosen) == len(kind):
        return chosen
    best = _unevenness(shares[chosen], each, arm_width)
    for slot in rng.integers(len(chosen), size=_SWAPS):
        rows, trial = members[slot // each], chosen.copy()
        trial[slot] = rows[rng.integers(len(rows))]
        if (
            trial[slot] not in chosen
            and (cost := _unevenness(shares[trial], each, arm_width)) <= best
        ):
            chosen, best = trial, cost
    return chosen


def _unevenness(shares: np.ndarray, each: int, arm_width: int) -> int:
    kinds = len(shares) // each
    cells = np.arange(len(shares)) // each * kinds + _buckets(shares, each)
    counts = np.bincount(cells, minlength=kinds**2).reshape(kinds, kinds)
    by_arm = counts[: 2 * arm_width].reshape(2, arm_width, kinds).sum(axis=1)
    return int((counts**2).sum() + (by_arm**2).sum())
