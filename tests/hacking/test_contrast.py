import runpy
from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import special

from reasonpath.companions.hacking.contrast import contrast
from reasonpath.companions.hacking.corrections import CORRECTIONS, corrected

BENCHMARK = Path(__file__).parents[2] / "benchmarks" / "companion_errors.py"


def sample(seed, rows=300):
    rng = np.random.default_rng(seed)
    group = rng.integers(2, size=rows).astype(float)
    truth = (rng.random(rows) < 0.3 + 0.15 * group).astype(float)
    model = np.abs(truth[:, None] - (rng.random((rows, 3)) < [0.05, 0.2, 0.4]))
    return truth, model, group, rng.integers(60, size=rows), rng


@pytest.mark.parametrize("clustered", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_agrees_with_statsmodels(seed, clustered):
    _, model, group, clusters, rng = sample(seed)
    model[rng.random(model.shape) < 0.1] = np.nan
    group[rng.random(len(group)) < 0.1] = np.nan
    ours = contrast(model, group, clusters if clustered else None)
    for column, labels in enumerate(model.T):
        rows = ~np.isnan(labels + group)
        options = {"cov_type": "cluster", "cov_kwds": {"groups": clusters[rows]}}
        logit = sm.Logit(labels[rows], sm.add_constant(group[rows]))
        fit = logit.fit(disp=0, **(options if clustered else {}))
        assert ours.effect[column] == pytest.approx(fit.params[1], abs=1e-8)
        assert ours.error[column] == pytest.approx(fit.bse[1], abs=1e-8)
        assert ours.p[column] == pytest.approx(fit.pvalues[1], abs=1e-8)


@given(st.lists(st.tuples(st.booleans(), st.booleans(), st.integers(0, 5)), min_size=1))
def test_swapping_the_groups_flips_the_effect_on_any_table(rows):
    labels, group, clusters = np.array(rows, dtype=float).T
    one, other = (contrast(labels[:, None], g, clusters.astype(int)) for g in (group, 1 - group))
    np.testing.assert_allclose(one.effect, -other.effect, atol=1e-9)
    np.testing.assert_allclose(one.p, other.p, atol=1e-9)
    assert np.isfinite(one.p[0]) == (len(set(group)) == 2)


def test_a_label_that_one_group_never_gets_is_still_tested():
    group = np.repeat([1.0, 0.0], [10, 2000])
    labels = np.zeros((2010, 2))
    labels[:6, 0] = 1
    assert contrast(labels, group).finding(0.05).tolist() == [1, 0]


def test_design_based_estimate_is_the_mean_pseudo_outcome():
    truth, model, group, clusters, rng = sample(1)
    known = rng.random(len(truth)) < 0.4
    shares = []
    for side in (group == 1, group == 0):
        pseudo = model[:, 1] + known / known[side].mean() * (truth - model[:, 1])
        shares.append(pseudo[side].mean())
    result = corrected("design_based", np.where(known, truth, np.nan), model, group, clusters)
    assert result.effect[1] == pytest.approx(special.logit(shares[0]) - special.logit(shares[1]))


@pytest.mark.parametrize("method", CORRECTIONS)
def test_with_every_row_labelled_a_correction_is_the_human_test(method):
    truth, model, group, clusters, _ = sample(2)
    human = contrast(truth[:, None], group, clusters)
    np.testing.assert_allclose(corrected(method, truth, model, group, clusters).z, human.z[0])


def test_tuning_gains_from_a_good_coder_and_loses_nothing_to_a_bad_one():
    truth, model, group, _, rng = sample(3, rows=3000)
    human = np.where(rng.random(len(truth)) < 0.1, truth, np.nan)
    error = {name: corrected(name, human, model, group, None).error for name in CORRECTIONS}
    assert error["tuned"][0] < 0.7 * error["human_only"][0]
    assert error["tuned"][2] < 1.02 * error["human_only"][2] < error["design_based"][2]


@pytest.mark.slow
def test_corrected_intervals_cover_a_known_truth():
    table = runpy.run_path(str(BENCHMARK))["coverage"](studies=600, budgets=(200,))
    assert table[list(CORRECTIONS)].stack().between(0.92, 0.98).all()
    assert table.loc[("useless", 200), "uncorrected"] < 0.2
