"""Two-group splits of the rows: 1 in the group, 0 outside it, NaN where unknown."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from reasonpath.columns import MULTI_SELECT_SEPARATOR
from reasonpath.stats.seeds import rng_for

Groupings = dict[str, np.ndarray]

_MOST_GROUPS = 20
MOST_CODES = 7  # a number with more values than this is a quantity, not a code
_KEYWORD_SHARES = (0.05, 0.95)
_MARKS = {"an exclamation mark": "!", "a question mark": r"\?", "a digit": r"\d", "a comma": ","}


def splits(column: pd.Series) -> Groupings:
    """Each of the commonest values against the rest; a quantity at its median."""
    codes, values = pd.factorize(column.mask(column.eq("")), sort=True)
    numbers = pd.to_numeric(pd.Series(values), errors="coerce").to_numpy(dtype=float)
    if len(values) > MOST_CODES and not np.isnan(numbers).any():
        return _at_median(np.where(codes >= 0, numbers[codes], np.nan))
    names = [f"{value:g}" if isinstance(value, float) else str(value) for value in values]
    answers = [name.split(MULTI_SELECT_SEPARATOR) for name in names]
    sizes: Counter[str] = Counter()
    for options, size in zip(answers, np.bincount(codes[codes >= 0]), strict=True):
        sizes.update(dict.fromkeys(options, size))
    chosen = sorted(option for option, _ in sizes.most_common(_MOST_GROUPS))
    if len(values) == 2 and chosen == sorted(names):
        chosen = chosen[1:]  # the other is its mirror image
    return {
        option: np.array([*(option in options for options in answers), np.nan])[codes]
        for option in chosen
    }


def text_features(texts: pd.Series, keywords: int) -> Groupings:
    """Length, punctuation, and the words that split the texts most evenly."""
    unknown = np.where(texts.str.strip().eq(""), np.nan, 0.0)
    if np.isnan(unknown).all():
        return {}
    words = [re.findall(r"[^\W\d_]+", text.casefold()) for text in texts]
    lengths = _at_median(np.array([len(found) for found in words]) + unknown)
    features = {f"words: {name}": split for name, split in lengths.items()}
    for name, pattern in _MARKS.items():
        features[f"has {name}"] = texts.str.contains(pattern).to_numpy(dtype=float) + unknown
    total = np.isfinite(unknown).sum()
    counts = Counter(word for found in words for word in set(found))
    low, high = _KEYWORD_SHARES
    usable = [word for word, count in counts.items() if low <= count / total <= high]
    for word in sorted(usable, key=lambda word: (abs(counts[word] / total - 0.5), word))[:keywords]:
        features[f'has "{word}"'] = np.array([word in found for found in words]) + unknown
    return features


def random_splits(units: np.ndarray, count: int, seed: int) -> Groupings:
    """Random halves that keep each unit's rows together. `units` are integer codes from 0."""
    size = units.max() + 1
    return {
        f"random split {number}": rng_for(seed, "split", number).permutation(size)[units] % 2.0
        for number in range(1, count + 1)
    }


def smaller_side(group: np.ndarray, units: np.ndarray) -> int:
    """How many independent units the smaller of the two groups has."""
    return min(int(np.count_nonzero(np.bincount(units[group == side]))) for side in (0, 1))


def _at_median(numbers: np.ndarray) -> Groupings:
    median, unknown = np.nanmedian(numbers), numbers * 0
    if median == np.nanmax(numbers):
        return {f"{median:g} or more": (numbers >= median) + unknown}
    return {f"over {median:g}": (numbers > median) + unknown}
