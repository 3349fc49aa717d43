import sys

import numpy as np
import pytest
from support.planted import CODEBOOK, DESIGN, QUICK, planted

from reasonpath.errors import InputError
from reasonpath.readout import trees
from reasonpath.readout.encoding import encode_folds
from reasonpath.readout.fit import MAIN, fit_readouts, readout_columns
from reasonpath.readout.scoring import Scorer

TREES = QUICK.model_copy(update={"learners": ["random_forest", "xgboost"], "trials": 2, "folds": 2})


@pytest.fixture(autouse=True)
def small_ensembles(monkeypatch):
    monkeypatch.setattr(trees, "TREES", 25)


def main_lifts(strength):
    cells = planted(150, strength=strength).cells(TREES).drop(columns=["M:belief", "pick"])
    lifts = fit_readouts(cells, DESIGN, CODEBOOK, TREES, 0)["lifts"].query("readout == @MAIN")
    assert list(lifts["learner"]) == ["ridge", "random_forest", "xgboost"]
    return lifts


@pytest.mark.slow
def test_planted_reasons_give_a_lift_with_every_learner():
    assert (main_lifts(strength=1)["low"] > 0).all()


@pytest.mark.slow
def test_noise_reasons_give_no_lift_with_any_learner():
    assert (main_lifts(strength=0)["low"] <= 0).all()


def tuned(cells):
    readouts = {MAIN: readout_columns(cells, CODEBOOK)[MAIN]}
    folds = list(encode_folds(cells, readouts[MAIN], DESIGN.multi_select))
    return trees.tree_predictions(Scorer(cells, DESIGN, TREES, 0), folds, readouts)


def test_tuning_is_seeded_and_never_sees_the_held_out_ratings():
    cells = planted(60).cells(TREES)
    own = (cells["fold"] == 0).to_numpy()
    before, tuning = tuned(cells)
    after, retuning = tuned(
        cells.assign(outcome=np.where(own, 6 - cells["outcome"], cells["outcome"]))
    )
    assert tuning.query("fold == 0").equals(retuning.query("fold == 0"))
    for learner in TREES.learners:
        assert np.array_equal(before[learner][MAIN][own], after[learner][MAIN][own])
        assert not np.allclose(before[learner][MAIN][~own], after[learner][MAIN][~own])


def test_one_training_respondent_is_fitted_untuned():
    predictions, tuning = tuned(planted(2).cells(TREES))
    assert tuning["inner_mae"].isna().all()
    assert np.isfinite(predictions["xgboost"][MAIN]).all()


@pytest.mark.slow
def test_on_macos_xgboost_stays_out_of_this_process_and_gives_the_same(monkeypatch):
    monkeypatch.setattr(trees, "TREES", 100)  # as in the other process
    cells = planted(2).cells(TREES)
    here, _ = tuned(cells)
    monkeypatch.setattr(trees, "XGBOOST_APART", True)
    monkeypatch.setitem(sys.modules, "xgboost", None)
    apart, _ = tuned(cells)
    assert np.array_equal(here["xgboost"][MAIN], apart["xgboost"][MAIN])


def test_an_xgboost_without_openmp_names_the_fix(monkeypatch, tmp_path):
    (tmp_path / "xgboost.py").write_text("raise ValueError('libomp.dylib could not be loaded')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "xgboost", raising=False)
    with pytest.raises(InputError, match="brew install libomp"):
        tuned(planted(2).cells(TREES))
