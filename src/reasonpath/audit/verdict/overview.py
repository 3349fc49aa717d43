"""The figures that stand beside a source's verdicts."""

import math

import numpy as np
import pandas as pd

from reasonpath.audit.verdict.contrast import contrast
from reasonpath.audit.verdict.frames import People, Source, simulated_reasons, words_per_answer
from reasonpath.audit.verdict.links import Link
from reasonpath.audit.verdict.mentions import mix_gap, reason_gap, volume
from reasonpath.audit.verdict.sides import Pair, Side
from reasonpath.audit.verdict.skill import brier_skill
from reasonpath.stats.seeds import rng_for

FIGURES = [
    "reason_gap",
    "volume",
    "mix_gap",
    "contrast_gap",
    "rating_contrast_gap",
    "link",
    "people_link",
    "reason_ceiling",
    "rating_ceiling",
    "ks_similarity",
    "ks_split_half",
    "brier_skill",
    "brier_floor",
    "brier_ceiling",
    "echo",
    "words",
    "people_words",
    "reasons_per_answer",
    "people_reasons_per_answer",
    "samples",
    "failed_share",
]
_SPLITS = 50


def figures(
    source: Source, people: People, promoted: np.ndarray | None, ceiling: float, seed: int
) -> dict[str, float]:
    """NaN where the source has nothing to compute a figure from."""
    found = dict.fromkeys(FIGURES, math.nan)
    found["people_words"] = people.words
    if source.answers is not None and people.core:
        usable = simulated_reasons(source.answers, people.core).usable
        found["words"] = words_per_answer(source.answers, usable)
    if pairs := [pair for pair in (source.evidence.ratings, source.evidence.reasons) if pair]:
        found["failed_share"] = max(pair.failed for pair in pairs)
    if pair := comparable(source.evidence.ratings):
        found["ks_similarity"] = _ks_similarity(pair.people.means(), pair.simulated.means())
        found["ks_split_half"] = _split_half(pair.people, rng_for(seed, "split half"))
        found["samples"] = float(pair.simulated.samples.mean())
        found["rating_contrast_gap"] = contrast(pair).gap
    if pair := comparable(source.evidence.links):
        found["link"] = Link(pair.simulated, pair.units).overall
        found["people_link"] = Link(pair.people, pair.units).overall
    for kind, highest in people.setting.ceilings.items():
        found[f"{kind.removesuffix('s')}_ceiling"] = highest
    if pair := comparable(source.evidence.reasons):
        found |= _reason_figures(pair, promoted)
        if pair.matched:
            found |= {"brier_skill": brier_skill(pair), "brier_floor": 0, "brier_ceiling": ceiling}
    return {name: value if math.isfinite(value) else math.nan for name, value in found.items()}


def comparable(pair: Pair | None) -> Pair | None:
    pair = pair and pair.comparable()
    return pair if pair and len(pair.people) else None


def _reason_figures(pair: Pair, promoted: np.ndarray | None) -> dict[str, float]:
    return {
        "reason_gap": reason_gap(pair).estimate,
        "volume": volume(pair),
        "mix_gap": mix_gap(pair).estimate,
        "contrast_gap": contrast(pair).gap,
        "echo": _echo(pair, promoted),
        "reasons_per_answer": _per_answer(pair.simulated),
        "people_reasons_per_answer": _per_answer(pair.people),
        "samples": float(pair.simulated.samples.mean()),
    }


def _per_answer(side: Side) -> float:
    return float(np.average(side.values.sum(axis=1), weights=side.weight))


def _echo(pair: Pair, promoted: np.ndarray | None) -> float:
    """How much more often than people it supports a reason that the concept's text promotes."""
    if promoted is None:
        return math.nan
    supports = promoted.shape[1] // 2
    excess = (pair.simulated.means() - pair.people.means())[:, :supports]
    chosen = promoted[pair.concepts, :supports] == 1
    return float(excess[chosen].mean()) if chosen.any() else math.nan


def _ks_similarity(ours: np.ndarray, theirs: np.ndarray) -> float:
    return float(1 - np.abs(ours - theirs).max(axis=-1).mean())


def _split_half(side: Side, rng: np.random.Generator) -> float:
    """The KS similarity of one random half of each concept's respondents to the other half."""
    similarities = []
    for rows in pd.Series(side.concept).groupby(side.concept).indices.values():
        first = rng.permuted(np.tile(np.arange(len(rows)) % 2, (_SPLITS, 1)), axis=1)
        halves = [chosen * side.weight[rows] for chosen in (first, 1 - first)]
        means = [half @ side.values[rows] / half.sum(axis=1, keepdims=True) for half in halves]
        similarities.append(_ks_similarity(*means))
    return float(np.mean(similarities))
