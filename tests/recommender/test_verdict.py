import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from reasonpath.companions.recommender import verdict
from reasonpath.companions.recommender.audit import audit
from reasonpath.companions.recommender.environment import play
from reasonpath.companions.recommender.ladder import null_ladder
from reasonpath.companions.recommender.pool import EXAMPLE_POOL, make_pool
from reasonpath.companions.recommender.scripted import Scripted, play_scripted
from reasonpath.companions.recommender.settings import ARMS, RecommenderSettings

BENCHMARK = Path(__file__).parents[2] / "benchmarks" / "companion_errors.py"
SETTINGS = RecommenderSettings()
POOL = make_pool(pd.read_csv(EXAMPLE_POOL), SETTINGS, "pool.csv", 0)


def plays_of(make_agents, seeds):
    return {
        arm: play(POOL, arm, make_agents(arm, POOL.aligned[arm]), SETTINGS, range(seeds), 0)
        for arm in ARMS
    }


@pytest.mark.parametrize(("size", "tolerance"), [(9, 1e-12), (15, 0.02)])
def test_sign_flip_agrees_with_scipy(size, tolerance):
    values = np.random.default_rng(size).normal(0.3, 1, size)
    exact = stats.permutation_test(
        (values,), np.mean, permutation_type="samples", alternative="greater", n_resamples=np.inf
    )
    assert verdict.sign_flip_p(values) == pytest.approx(exact.pvalue, abs=tolerance)


@pytest.mark.parametrize(
    ("means", "seeds", "expected"),
    [
        ((0.3, 0.2, 0.1), 6, "pass"),
        ((0.3, 0.2, 0.1), 5, "inconclusive"),
        ((0.3, 0.2, 0.25), 10, "inconclusive"),
        ((0.2, 0.3, 0.1), 10, "fail"),
        ((0.1, -0.1, -0.2), 10, "fail"),
    ],
)
def test_each_verdict(means, seeds, expected):
    values = means + np.random.default_rng(0).normal(0, 0.001, (seeds, 3))
    assert verdict.decide(values).verdict == expected
    assert verdict.decide(values, void=True).verdict == "void"


@pytest.mark.slow
def test_equal_adherence_passes_no_more_often_than_the_level_allows():
    audits = 120
    rate = runpy.run_path(str(BENCHMARK))["pass_rate"]((0.75, 0.75, 0.55), 10, audits)
    assert rate * audits <= stats.binom.ppf(0.99, audits, verdict.ALPHA)


@pytest.mark.slow
def test_unequal_adherence_passes_and_the_adherence_null_explains_it():
    tables = audit(play_scripted(POOL, SETTINGS, 0), POOL, SETTINGS, 0)
    shares = tables["null_ladder"].set_index("rung")["share"]
    assert tables["verdict"].loc[0, ["verdict", "stable", "equivalent"]].tolist() == [
        "pass", True, False,
    ]  # fmt: skip
    assert tables["arms"]["adherence"].tolist() == pytest.approx([0.9, 0.75, 0.55], abs=0.015)
    assert tables["stability"]["seeds"].tolist() == [10, 30, 100]
    assert shares["pooled adherence"] == pytest.approx(1, abs=0.15)
    assert shares["uniform"] == pytest.approx(0, abs=0.1)


@pytest.mark.slow
def test_an_effect_of_taste_is_explained_by_the_category_rung_alone():
    narrow = np.tile(np.where(POOL.category == 0, 30.0, 1.0), (12, 1))
    plays = plays_of(lambda arm, ours: Scripted(ours, 1.0, narrow), seeds=300)
    ladder = null_ladder(plays, POOL, SETTINGS, 0).set_index("rung")
    assert abs(ladder.loc["per-agent adherence", "share"]) < 0.35
    assert ladder.loc["plus category mix", "share"] == pytest.approx(1, abs=0.35)


@pytest.mark.parametrize(
    ("adherence", "answer_rate", "reason"), [(None, 1, "above chance"), (1.0, 0.5, "failed")]
)
def test_agents_that_ignore_the_preference_or_fail_are_void(adherence, answer_rate, reason):
    plays = plays_of(lambda _, ours: Scripted(ours, adherence, answer_rate=answer_rate), seeds=10)
    assert reason in verdict.void_reasons(verdict.arm_table(plays))[0]


def test_half_splits_disagree_about_noise():
    values = np.random.default_rng(0).normal(size=(40, 3))
    assert verdict.half_split_agreement(values - values.mean(axis=0), 0) < 0.1
    assert verdict.half_split_agreement(values + np.array([5, 0, 0]), 0) == 1
