"""The planted truth: reasons arise from the person and the concept, and move the rating."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reasonpath.example.people import BFI_ITEMS, Person, draw_person, trait_scores
from reasonpath.example.wording import write_rationale
from reasonpath.stats.seeds import rng_for

# Rating points for a support; an objection costs as much. Rounding and clipping shrink them a bit.
EFFECTS = {
    "price_value": 0.70,
    "proof_trust": 0.65,
    "natural_orientation": 0.60,
    "premium_kbeauty": 0.50,
    "local_fit": 0.45,
    "sensory_routine_fit": 0.50,
    "safety_trust": 0.55,
}
CORE_REASONS = list(EFFECTS)
OUTCOME_NEAR = ["purchase_intention", "general_liking"]
CONCEPTS = ["A", "B", "C"]

# For concepts A, B and C: the chance that a reason comes up, and the log-odds that it supports.
_PROFILE = {
    "price_value": [(0.30, 1.2), (0.28, 0.0), (0.58, -1.8)],
    "proof_trust": [(0.25, -0.5), (0.52, 1.4), (0.20, 0.0)],
    "natural_orientation": [(0.58, 0.7), (0.0, 0.0), (0.0, 0.0)],
    "premium_kbeauty": [(0.0, 0.0), (0.0, 0.0), (0.48, 0.3)],
    "local_fit": [(0.24, 1.2), (0.30, 1.4), (0.22, -0.7)],
    "sensory_routine_fit": [(0.30, 0.0), (0.34, 0.7), (0.36, 1.2)],
    "safety_trust": [(0.24, 0.4), (0.30, 0.6), (0.12, -0.3)],
}
_BASE_RATING, _NOISE = 3.1, 0.55
_FAULTS = ["inattentive"] * 2 + ["rural"] * 2 + ["straight_line"] * 2
_RATINGS = ["intent", "believability", "differentiation"]


@dataclass(frozen=True)
class Generated:
    responses: pd.DataFrame  # the survey export, with the six people to exclude
    truth: pd.DataFrame  # respondent, concept and Z:* of the usable cells, in the audit's order


def generate(seed: int = 0, recruited: int = 100) -> Generated:
    """A concept test in which six of those recruited fail the quality rules."""
    faulty = rng_for(seed, "sunscreen", "faults").choice(recruited, len(_FAULTS), replace=False)
    faults = dict(zip(faulty.tolist(), _FAULTS, strict=True))
    width = max(3, len(str(recruited)))
    rows, truth = [], []
    for number in range(recruited):
        respondent = f"S{number + 1:0{width}d}"
        cells, signs = _interview(rng_for(seed, "sunscreen", number))
        for concept, cell, reasons in zip(CONCEPTS, cells, signs, strict=True):
            fault = _spoiled(faults.get(number))
            rows.append({"id": respondent, "concept": concept} | cell | fault)
            if not fault:
                coded = {f"Z:{name}": float(sign) for name, sign in reasons.items()}
                truth.append({"respondent": respondent, "concept": concept} | coded)
    return Generated(pd.DataFrame(rows), pd.DataFrame(truth))


def recruit(rng: np.random.Generator) -> tuple[Person, list[dict[str, int]]]:
    """A person, and their reasons on each concept."""
    person = draw_person(rng)
    return person, [draw_reasons(person, concept, rng) for concept in range(len(CONCEPTS))]


def draw_appeal(
    person: Person, signs: list[dict[str, int]], rng: np.random.Generator
) -> np.ndarray:
    """Each concept's rating, before it is rounded to the scale."""
    pull = np.array([sum(EFFECTS[name] * sign for name, sign in one.items()) for one in signs])
    return _BASE_RATING + person.generosity + pull + rng.normal(0, _NOISE, len(CONCEPTS))


def _interview(rng: np.random.Generator) -> tuple[list[dict[str, Any]], list[dict[str, int]]]:
    person, signs = recruit(rng)
    appeal = draw_appeal(person, signs, rng)
    ranks = (-(appeal + rng.normal(0, 0.3, len(CONCEPTS)))).argsort().argsort() + 1
    closing = {
        "order": ",".join(rng.permutation(CONCEPTS)),
        "final_pick": CONCEPTS[ranks.argmin()] if appeal.max() >= 2.5 else "None of these",
    }
    cells = []
    for concept, reasons in enumerate(signs):
        ratings = _ratings(concept, float(appeal[concept]), reasons, rng)
        reasons |= outcome_near(ratings["intent"], any(reasons.values()), rng)
        said = {"why": write_rationale(reasons, rng), "rank": int(ranks[concept])}
        cells.append(person.answers | ratings | said | closing)
    return cells, signs


def draw_reasons(person: Person, concept: int, rng: np.random.Generator) -> dict[str, int]:
    signs = {}
    for name, profile in _PROFILE.items():
        chance, lean = profile[concept]
        odds = chance / (1 - chance) * np.exp(person.talkativeness)
        mentioned = rng.random() < odds / (1 + odds)
        supports = rng.logistic() < lean + person.leaning[name]
        signs[name] = (1 if supports else -1) if mentioned else 0
    return signs


def _ratings(
    concept: int, appeal: float, reasons: dict[str, int], rng: np.random.Generator
) -> dict[str, int]:
    halo = 0.3 * (appeal - _BASE_RATING)
    believability = 3.3 + halo + 0.6 * reasons["proof_trust"] + rng.normal(0, 0.7)
    differentiation = (3.1, 2.9, 3.4)[concept] + halo + rng.normal(0, 0.8)
    points = np.clip(np.round([appeal, believability, differentiation]), 1, 5).astype(int)
    return dict(zip(_RATINGS, points.tolist(), strict=True))


def outcome_near(intent: int, gave_reason: bool, rng: np.random.Generator) -> dict[str, int]:
    """These restate the rating and do not move it."""
    direction = int(np.sign(intent - 3))
    chances = (0.2, 0.15 if gave_reason else 0.7)
    return {
        name: direction * int(rng.random() < chance)
        for name, chance in zip(OUTCOME_NEAR, chances, strict=True)
    }


def _spoiled(fault: str | None) -> dict[str, Any]:
    if fault == "inattentive":
        return {"attention_check": 4}
    if fault == "rural":
        return {"area": "Rural", "city_tier": "Tier 3"}
    if fault == "straight_line":
        items = dict.fromkeys(BFI_ITEMS, 4)
        return items | trait_scores(items) | dict.fromkeys(_RATINGS, 4) | {"why": "good"}
    return {}
