"""Which uncoded texts would teach a learner the most."""

import numpy as np

from reasonpath.reasons.learner import Learner
from reasonpath.reasons.reading import Reading


def most_instructive(reading: Reading, learner: Learner, count: int) -> np.ndarray:
    """The texts that it doubts most, each unlike those chosen before it."""
    chances = learner.chances(reading)
    given, supports = chances.given, chances.supports
    doubt = (given * (1 - given) + given * supports * (1 - supports)).sum(axis=1)
    # A long text holds more doubts, but takes longer to code and blurs which words mattered.
    doubt /= np.sqrt(reading.counts)
    vectors = reading.pool(np.zeros(len(reading.clauses))) @ reading.vectors
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
    novelty, chosen = np.ones(len(reading)), []
    for _ in range(min(count, len(reading))):
        chosen.append(best := int(np.argmax(doubt * novelty)))
        novelty = np.minimum(novelty, 1 - (vectors @ vectors[best]).clip(0, 1) ** 2)
        novelty[best] = -1
    return np.array(chosen, dtype=int)
