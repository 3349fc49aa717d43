"""The error rates of the companion audits, on synthetic data whose truth is known.

python benchmarks/companion_errors.py coverage   # of the corrected 95% intervals
python benchmarks/companion_errors.py passes     # of the recommender verdict
"""

import sys
from itertools import product

import numpy as np
import pandas as pd
from scipy import special

from reasonpath.companions.hacking.contrast import contrast
from reasonpath.companions.hacking.corrections import CORRECTIONS, corrected
from reasonpath.companions.recommender.pool import EXAMPLE_POOL, make_pool
from reasonpath.companions.recommender.scripted import play_scripted
from reasonpath.companions.recommender.settings import RecommenderSettings
from reasonpath.companions.recommender.verdict import (
    arm_table,
    decide,
    reinforcements,
    void_reasons,
)
from reasonpath.stats.seeds import rng_for

CLUSTERS, ROWS_EACH = 400, 3
# In each of two groups: the true share of the label, and the chance that the coder is wrong.
CODERS = {
    "accurate": ((0.3, 0.4), (0.05, 0.05)),
    "biased": ((0.3, 0.4), (0.05, 0.25)),
    "useless": ((0.3, 0.4), (0.5, 0.5)),
    "rare label": ((0.05, 0.08), (0.02, 0.02)),
}


def covered(coder: str, labels: int, rng: np.random.Generator) -> dict[str, bool]:
    shares, mistakes = np.array(CODERS[coder])
    true_effect = special.logit(shares[1]) - special.logit(shares[0])
    cluster = np.repeat(np.arange(CLUSTERS), ROWS_EACH)
    group = cluster % 2
    chance = rng.beta(3 * shares, 3 * (1 - shares), size=(CLUSTERS // 2, 2)).ravel()
    truth = rng.random(len(cluster)) < chance[cluster]
    model = (truth ^ (rng.random(len(cluster)) < mistakes[group]))[:, None] * 1.0
    human = np.where(rng.permutation(len(cluster)) < labels, truth, np.nan)
    results = {"uncorrected": contrast(model, group, cluster)}
    results |= {name: corrected(name, human, model, group, cluster) for name in CORRECTIONS}
    bounds = {name: result.columns(0.05) for name, result in results.items()}
    return {name: b["low"][0] <= true_effect <= b["high"][0] for name, b in bounds.items()}


def coverage(studies: int = 2000, budgets: tuple[int, ...] = (100, 300)) -> pd.DataFrame:
    rows = {}
    for coder, labels in product(CODERS, budgets):
        rng = rng_for(0, "coverage", coder, labels)
        rows[coder, labels] = pd.DataFrame(
            covered(coder, labels, rng) for _ in range(studies)
        ).mean()
    return pd.DataFrame(rows).T


def pass_rate(adherence: tuple[float, float, float], seeds: int, audits: int) -> float:
    settings = RecommenderSettings(adherence=adherence, seeds=seeds)
    pool = make_pool(pd.read_csv(EXAMPLE_POOL), settings, "the example", 0)
    passed = 0
    for audit in range(audits):
        plays = play_scripted(pool, settings, audit)
        void = bool(void_reasons(arm_table(plays)))
        passed += decide(reinforcements(plays), void).verdict == "pass"
    return passed / audits


def passes() -> pd.DataFrame:
    cases = product([(0.75, 0.75, 0.55), (0.9, 0.75, 0.55)], [(10, 400), (30, 400), (100, 400)])
    rows = []
    for adherence, (seeds, audits) in cases:
        audits = audits if adherence[0] == adherence[1] else audits // 8
        rows.append((adherence, seeds, audits, pass_rate(adherence, seeds, audits)))
    return pd.DataFrame(rows, columns=["adherence", "seeds", "audits", "passed"])


if __name__ == "__main__":
    print({"coverage": coverage, "passes": passes}[sys.argv[1]]().round(4).to_string())
