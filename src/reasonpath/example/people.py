"""Synthetic respondents: their answers, and the leanings behind their reasons."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

TRAITS = ["extraversion", "agreeableness", "conscientiousness", "neuroticism", "openness"]
BFI_ITEMS = [f"bfi_{item}" for item in range(1, 11)]
ATTENTIVE_ANSWER = 2

_REVERSED_ITEMS = {1, 3, 4, 5, 7}  # the BFI-10's scoring key
_TIERS = ["Tier 1", "Tier 2", "Tier 3"]
_EDUCATION = ["Secondary school", "Graduate", "Postgraduate"]
_INCOMES = ["under Rs 30,000", "Rs 30,000 to 60,000", "Rs 60,000 to 1 lakh", "over Rs 1 lakh"]
_USE = ["Every day", "Most days", "Once or twice a week", "Only in summer", "Rarely"]
_LANGUAGES = ["Hindi", "Marathi", "Bengali", "Tamil", "Telugu", "Kannada"]
_DURABLES = ["Washing machine", "Two-wheeler", "Air conditioner", "Car"]
_BRANDS = ["Indian mass-market", "Herbal", "Pharmacy", "Korean"]


@dataclass(frozen=True)
class Person:
    answers: dict[str, Any]
    leaning: dict[str, float]  # for each reason, log-odds towards support
    generosity: float  # added to every rating
    talkativeness: float  # log-odds of mentioning any reason


def draw_person(rng: np.random.Generator) -> Person:
    tier = int(rng.choice(3, p=[0.54, 0.20, 0.26]))
    wealth = int(np.clip(round(rng.normal(1.9 - 0.45 * tier, 0.9)), 0, 3))
    brands = _some(rng, _BRANDS, [0.6, 0.35, 0.35, 0.1 + 0.1 * wealth]) or _BRANDS[:1]
    white_cast = int(rng.choice(5, p=[0.02, 0.04, 0.09, 0.40, 0.45])) + 1
    trust = int(rng.choice(5, p=[0.03, 0.15, 0.48, 0.23, 0.11])) + 1
    items = _bfi_items(rng)
    scores = trait_scores(items)
    answers = {
        "age": 22 + round(18 * rng.beta(1.3, 2.2)),
        "city_tier": _TIERS[tier],
        "area": "Urban" if rng.random() < 0.95 - 0.2 * tier else "Semi-urban",
        "education": rng.choice(_EDUCATION, p=[0.1, 0.55, 0.35]),
        "earner_education": rng.choice(_EDUCATION, p=[0.25, 0.5, 0.25]),
        "income": _INCOMES[wealth],
        "durables": "; ".join(["Fridge", *_some(rng, _DURABLES, [0.25 + 0.17 * wealth] * 4)]),
        "languages": "; ".join(["English", *_some(rng, _LANGUAGES, [0.7] + [0.13] * 5)]),
        **items,
        **scores,
        "use_frequency": rng.choice(_USE, p=[0.6, 0.22, 0.07, 0.06, 0.05]),
        "brands_owned": "; ".join(brands),
        "white_cast_concern": white_cast,
        "spf_claim_trust": trust,
        "attention_check": ATTENTIVE_ANSWER,
    }
    leaning = {
        "price_value": 0.8 * (wealth - 1.6),
        "proof_trust": 0.8 * (trust - 3.2),
        "natural_orientation": 1.5 * ("Herbal" in brands) - 1.0 * ("Pharmacy" in brands),
        "premium_kbeauty": 1.5 * ("Korean" in brands) + 0.5 * (scores["openness"] - 3.4),
        "local_fit": 0.3 * tier,
        "sensory_routine_fit": -0.4 * (white_cast - 4),
        "safety_trust": -0.7 * (scores["neuroticism"] - 3.4),
    }
    return Person(answers, leaning, rng.normal(0, 0.3), rng.normal(0, 0.5))


def trait_scores(items: dict[str, int]) -> dict[str, float]:
    """Each trait is the mean of items n and n + 5, one of them reversed."""
    keyed = {n: _keyed(n, items[f"bfi_{n}"]) for n in range(1, 11)}
    return {trait: (keyed[n] + keyed[n + 5]) / 2 for n, trait in enumerate(TRAITS, start=1)}


def _keyed(item: int, answer: int) -> int:
    return 6 - answer if item in _REVERSED_ITEMS else answer


def _bfi_items(rng: np.random.Generator) -> dict[str, int]:
    levels = np.tile(rng.normal(3.4, 0.7, 5), 2) + rng.normal(0, 0.6, 10)
    points = np.clip(np.round(levels), 1, 5).astype(int)
    return {f"bfi_{n}": _keyed(n, int(point)) for n, point in enumerate(points, start=1)}


def _some(rng: np.random.Generator, options: list[str], chances: Sequence[float]) -> list[str]:
    return [one for one, chance in zip(options, chances, strict=True) if rng.random() < chance]
