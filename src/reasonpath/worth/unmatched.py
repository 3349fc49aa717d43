"""The blend of people with an unmatched panel, for many concepts with few people each."""

import numpy as np

from reasonpath.audit.verdict.frames import People
from reasonpath.audit.verdict.sides import MIN_CELLS
from reasonpath.stats.means import TINY, Interval, Mean
from reasonpath.worth.cells import MEASURES, Cells, Simulator
from reasonpath.worth.estimates import Rows, concept_rows
from reasonpath.worth.notes import Note
from reasonpath.worth.shrink import MAX_OVERLAP, MAX_PEOPLE, MIN_CONCEPTS, shrunk


def shrinkage_rows(ours: Cells, simulator: Simulator, people: People) -> tuple[Rows, Note]:
    """The mean only: with so few people, a share's noise is too far from normal."""
    theirs = simulator.cells.means
    shared = {
        concept: mean
        for concept, mean in ours.means.items()
        if mean.count[0] >= MIN_CELLS and concept in theirs and theirs[concept].count[0]
    }
    if not _is_sound(list(shared.values()), ours):
        sentence = (
            f"{simulator.name} is not blended with people: its answers are not matched to your "
            f"respondents. An unmatched panel helps only with {MIN_CONCEPTS} concepts or more, "
            f"each rated by its own sample of {MAX_PEOPLE} people or fewer."
        )
        return {}, Note("blend", "unmatched", sentence)
    simulated = np.array([theirs[concept].value[0] for concept in shared])
    ends, worth = shrunk_means(list(shared.values()), simulated)
    limits = np.clip(ends, *people.design.scale)
    found = {
        concept: Interval(*limits[:, place, None])._asdict()
        | {"base": mean.count[0], "worth": worth[place]}
        for place, (concept, mean) in enumerate(shared.items())
    }
    sentence = (
        f"The blend draws each concept's {MEASURES[0]} towards what {simulator.name} suggests. Its "
        "intervals hold on average, and less often for a concept that would surprise the simulator."
    )
    rows = concept_rows(found, people, method="blend", basis="shrinkage")
    return rows, Note("blend", "shrinkage", sentence, warning=True)


def shrunk_means(means: list[Mean], simulated: np.ndarray) -> tuple[Interval, np.ndarray]:
    """The estimates and their worth. A small sample's spread is a poor guide, so all are used."""
    value, variance, count, effective = (
        np.array([getattr(mean, name)[0] for mean in means])
        for name in ("value", "variance", "count", "effective")
    )
    noise = max(np.average(variance * effective, weights=count - 1), TINY) / effective
    ends, after = shrunk(value, noise, simulated, (effective - 1).sum())
    return ends, count * noise / after


def _is_sound(means: list[Mean], ours: Cells) -> bool:
    if len(means) < MIN_CONCEPTS:
        return False
    each_rates = len(ours.unit) / len(np.unique(ours.unit))
    few = np.median([mean.count[0] for mean in means]) <= MAX_PEOPLE
    return bool(few and each_rates <= MAX_OVERLAP * len(means))
