import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from support.planted import (
    CODEBOOK,
    CORE,
    DESIGN,
    EFFECTS,
    QUICK,
    plain_features,
    plain_ridge,
    planted,
)

from reasonpath.errors import InputError
from reasonpath.readout import ridge
from reasonpath.readout.encoding import MAX_LEVELS
from reasonpath.readout.fit import MAIN, fit_readouts, readout_columns
from reasonpath.readout.frozen import FrozenReadout
from reasonpath.stats.seeds import rng_for

CELLS = planted().cells()
READOUTS = readout_columns(CELLS, CODEBOOK)


def predict_from_coefficients(coefficients, cells):
    """As the docs describe: rate rows of concept, `D:*`, `K:*`, `X:*` and `Z:*`.

    Rows with a `fold` go through that fold's model. New respondents get the mean of all folds.
    """
    scale = coefficients.iloc[0][["scale_low", "scale_high"]]
    by_fold = {
        fold: np.clip(sum(t.coefficient * term_value(t, cells) for t in terms.itertuples()), *scale)
        for fold, terms in coefficients.groupby("fold")
    }
    predicted = np.mean(list(by_fold.values()), axis=0)
    if "fold" in cells:
        for fold, ratings in by_fold.items():
            predicted = np.where(cells["fold"] == fold, ratings, predicted)
    return predicted


def term_value(term, cells):
    if term.kind == "intercept":
        return np.ones(len(cells))
    values = cells[term.column]
    if term.kind == "number":
        return (values.astype(float).fillna(term.fill).to_numpy() - term.mean) / term.sd
    if term.kind == "category":
        return np.where(values.isna(), term.fill, values.astype("str") == term.level)
    answers = values.astype("str").fillna("")
    return np.array([term.level in answer.split(" | ") for answer in answers])


def fit(cells, settings=QUICK):
    return fit_readouts(cells, DESIGN, CODEBOOK, settings, 0)


def predicted(tables, readout=MAIN):
    return tables["predictions"].query("readout == @readout")["prediction"].to_numpy()


def assert_same(ours, plain):
    np.testing.assert_allclose(ours, plain, rtol=0, atol=1e-8)


@pytest.fixture(scope="module")
def tables():
    return fit(CELLS)


@pytest.mark.parametrize("readout", ["DKX", MAIN, "DKX+M", "DKX+M+Zcore", "DKX+M+Zall"])
def test_ridge_matches_a_plain_pipeline(tables, readout):
    assert_same(predicted(tables, readout), plain_ridge(CELLS, READOUTS[readout]))


def test_only_zall_sees_outcome_near_reasons_and_none_sees_other_outcomes():
    assert [name for name, columns in READOUTS.items() if "Z:liking" in columns] == ["DKX+M+Zall"]
    assert not {"outcome", "pick", "rank", "text", "position"} & set(READOUTS["DKX+M+Zall"])


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:Skipping features without any observed values")
@settings(max_examples=8)
@given(st.integers(0, 10_000), st.integers(6, 25), st.sampled_from([0.1, 1.0, 30.0]))
def test_ridge_matches_on_awkward_studies(seed, people, alpha):
    study, rng = planted(people, seed), np.random.default_rng(seed)
    size = 3 * people
    study.contexts["D:constant"] = 0.1
    study.contexts["D:no_numbers"] = np.nan
    study.contexts["D:no_words"] = pd.Series([None] * size, dtype="str")
    study.contexts["D:one_answer"] = np.where(np.arange(size) == 0, 7.0, np.nan)
    study.contexts["D:town"] = rng.integers(20, size=size).astype(str)
    study.outcomes["outcome"] = rng.uniform(1, 5, size)
    study.outcomes = study.outcomes[(rng.random(size) < 0.7) | (np.arange(size) % 3 == 0)]
    cells = study.cells()
    tables = fit(cells, QUICK.model_copy(update={"alpha": alpha}))
    plain = plain_ridge(cells, readout_columns(cells, CODEBOOK)[MAIN], alpha=alpha)
    assert_same(predicted(tables), plain)
    assert_same(FrozenReadout.from_tables(tables).predict(cells), plain)
    assert_same(predict_from_coefficients(tables["coefficients"], cells), plain)


def test_a_wide_matrix_gives_the_same_predictions(tables, monkeypatch):
    monkeypatch.setattr(ridge, "_DENSE_WIDTH", 0)
    assert_same(predicted(fit(CELLS)), predicted(tables))


def test_a_column_of_ids_keeps_only_its_commonest_levels():
    cells = planted(200).cells().drop(columns="pick")
    terms = fit(cells.assign(**{"D:postcode": cells["respondent"]}))["coefficients"]
    assert set(terms[terms["column"] == "D:postcode"].groupby("fold").size()) == {MAX_LEVELS}


def test_a_respondents_ratings_never_reach_their_own_predictions(tables):
    own = (CELLS["fold"] == 2).to_numpy()
    changed = predicted(fit(CELLS.assign(outcome=np.where(own, 5.0, CELLS["outcome"]))))
    assert np.array_equal(changed[own], predicted(tables)[own])
    assert not np.allclose(changed[~own], predicted(tables)[~own])


def test_a_bare_study_of_one_concept_with_no_reason_given():
    cells = CELLS.loc[CELLS["concept"] == "A", ["respondent", "concept", "outcome", "fold"]]
    cells = cells.assign(**dict.fromkeys([*CORE, "Z:liking"], 0.0))
    tables = fit(cells)
    assert list(tables["scores"]["readout"]) == ["DKX", MAIN, "DKX+Zall"]
    assert tables["scores"]["pick_auc"].isna().all()
    assert (tables["lifts"][["lift", "low", "high"]] == 0).all(axis=None)
    assert (tables["signed"]["shift"] == 0).all()
    others = [cells.loc[cells["fold"] != fold, "outcome"].mean() for fold in cells["fold"]]
    assert_same(FrozenReadout.from_tables(tables).predict(cells), others)


def test_the_interval_of_a_lift_matches_a_plain_respondent_bootstrap(tables):
    errors = [np.abs(CELLS["outcome"] - predicted(tables, name)) for name in ("DKX", MAIN)]
    people = [own.to_numpy() for _, own in (errors[0] - errors[1]).groupby(CELLS["respondent"])]
    draws = rng_for(0, "bootstrap").integers(len(people), size=(QUICK.bootstrap, len(people)))
    means = [np.concatenate([people[i] for i in draw]).mean() for draw in draws]
    lift = tables["lifts"].iloc[0]
    assert (lift["baseline"], lift["readout"]) == ("DKX", MAIN)
    assert_same([lift["low"], lift["high"]], np.quantile(means, [0.025, 0.975]))
    assert lift["low"] > 0


def test_pick_auc_matches_plain_balanced_logistic_regression(tables):
    table, transformer = plain_features(CELLS, READOUTS[MAIN])
    model = make_pipeline(transformer, LogisticRegression(class_weight="balanced"))
    folds = PredefinedSplit(CELLS["fold"])
    chances = cross_val_predict(model, table, CELLS["pick"], cv=folds, method="predict_proba")
    ours = tables["scores"].set_index("readout").at[MAIN, "pick_auc"]
    assert ours == pytest.approx(roc_auc_score(CELLS["pick"], chances[:, 1]), abs=1e-3)


@pytest.mark.parametrize("pick", [0.0, np.nan])
def test_pick_auc_is_nan_where_nobody_picked(pick):
    assert fit(CELLS.assign(pick=pick))["scores"]["pick_auc"].isna().all()


def test_the_signed_check_recovers_the_planted_effects(tables):
    signed = tables["signed"].set_index("reason")
    assert signed["shift"].to_dict() == pytest.approx(
        {k: 2 * v for k, v in EFFECTS.items()}, abs=0.25
    )
    assert signed.loc[["price", "backwards"], "folds_positive"].tolist() == [5, 0]
    assert signed.at["price", "cells_blocks"] == (CELLS["Z:price"] == -1).sum()
    forced = plain_ridge(CELLS, READOUTS[MAIN], CELLS.assign(**{"Z:price": -1.0}))
    assert_same(signed.at["price", "rating_if_blocks"], forced.mean())


def test_survey_weights_reach_the_fit_and_its_score():
    cells = CELLS.assign(weight=np.where(CELLS["D:tier"] == "one", 40.0, 5.0))
    weighted = fit_readouts(cells, DESIGN, CODEBOOK, QUICK, 0)
    plain = plain_ridge(cells, READOUTS[MAIN])
    assert np.abs(plain - plain_ridge(CELLS, READOUTS[MAIN])).max() > 0.05
    assert_same(FrozenReadout.from_tables(weighted).predict(cells), plain)
    error = np.average(np.abs(cells["outcome"] - plain), weights=cells["weight"])
    assert_same(weighted["scores"].set_index("readout").at[MAIN, "mae"], error)


def test_ablation_refits_by_family(tables):
    ablation = tables["ablation"].set_index("readout")
    plain = plain_ridge(CELLS, [*READOUTS["DKX"], "Z:proof", "Z:safety"])
    assert_same(ablation.at["only trust", "mae"], np.abs(CELLS["outcome"] - plain).mean())
    alone = plain_ridge(CELLS, [*READOUTS["DKX"], "Z:proof"])
    assert_same(ablation.at["proof alone", "mae"], np.abs(CELLS["outcome"] - alone).mean())
    assert ablation.at["without price", "loss_low"] > 0
    assert ablation.at["without noise", "loss_low"] < 0


def test_the_frozen_readout_survives_parquet_and_takes_any_reasons(tables, tmp_path):
    stored = {}
    for name, table in tables.items():
        table.to_parquet(tmp_path / name)
        stored[name] = pd.read_parquet(tmp_path / name)
    swapped = CELLS.copy()
    swapped[CORE] = np.random.default_rng(0).uniform(-1, 1, (len(CELLS), len(CORE)))
    some = swapped.sample(50, random_state=0)
    plain = plain_ridge(CELLS, READOUTS[MAIN], swapped)[some.index]
    assert_same(FrozenReadout.from_tables(stored).predict(some), plain)


def test_coefficients_rate_a_new_respondent_by_the_mean_of_the_folds(tables):
    new = CELLS.head(3).assign(**{"D:tier": "never seen"}).drop(columns="fold")
    each = [predict_from_coefficients(tables["coefficients"], new.assign(fold=k)) for k in range(5)]
    assert_same(predict_from_coefficients(tables["coefficients"], new), np.mean(each, axis=0))


def test_the_frozen_readout_refuses_a_stranger_and_a_newer_format(tables):
    with pytest.raises(InputError, match="without respondent 'nobody'"):
        FrozenReadout.from_tables(tables).predict(CELLS.head(1).assign(respondent="nobody"))
    with pytest.raises(InputError, match="format 2"):
        FrozenReadout.from_tables(
            tables | {"coefficients": tables["coefficients"].assign(format=2)}
        )
