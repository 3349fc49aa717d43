import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from reasonpath.companions.hacking import risk
from reasonpath.companions.hacking.audit import audit
from reasonpath.companions.hacking.example import example_table
from reasonpath.companions.hacking.groupings import random_splits, splits, text_features
from reasonpath.companions.hacking.labels import prepare, standard_names
from reasonpath.companions.hacking.settings import HackingSettings
from reasonpath.errors import InputError

CONVERTER = Path(__file__).parents[2] / "benchmarks" / "companion_data.py"


def run(table, **options):
    settings = HackingSettings(subsets=2, subset_shares=[0.2], **options)
    return audit(prepare(table, settings, "labels.csv", 0), settings, 0)


def copied():
    table = example_table().filter(regex="^(human|cluster|group)")
    return table.assign(**{"label:copy": table["human"]})


def test_rates_on_a_table_worked_out_on_paper():
    truth = np.array([0, 0, 0, 0, 1, 1, -1, -1, np.nan])
    found = np.array([0, 0, 0, 1, 1, 0, 1, -1, 1])
    differences = np.array([0, 0, 0, 0, 0.2, 0.2, -0.2, -0.1, 0.1])
    compared = pd.DataFrame(risk.errors(truth, found, differences, found * 0.3))
    row = risk.rates(compared.assign(scope="all"), ["scope"]).iloc[0]
    assert row[["type_1", "type_2", "type_s", "risk"]].tolist() == [0.25, 0.25, 0.25, 0.375]
    assert row["type_m"] == pytest.approx((0.5 + 2) / 2)
    assert (row["null_tests"], row["significant_tests"]) == (4, 4)


@pytest.mark.parametrize("human_rows", [1200, 400])
def test_no_risk_when_the_labels_equal_the_human_ones(human_rows):
    table = copied()
    table.loc[human_rows:, "human"] = ""
    tables = run(table)
    assert tables["risk"].loc[0, ["risk", "type_1", "type_2", "type_s", "type_m"]].eq(0).all()
    assert tables["feasibility"]["feasibility"].eq(0).all()
    assert ("tuned" in set(tables["tests"]["method"])) == (human_rows < 1200)


def test_one_inverted_coder_makes_every_finding_reversible():
    table = copied()
    table["label:inverted"] = table["human"].map({"complaint": "other", "other": "complaint"})
    tables = run(table)
    assert tables["configurations"]["type_s"].tolist() == [0, 1]
    assert tables["configurations"]["accuracy"].tolist() == [1, 0]
    assert tables["feasibility"].set_index("error").loc["type_s", "feasibility"] == 1


def test_the_swayed_coder_moves_its_own_hypothesis_furthest():
    errors = run(example_table())["errors"].set_index(["grouping", "configuration"])
    shift = errors["z"] - errors["human_z"]
    assert shift["long_ticket: yes"].idxmax() == "swayed_by_length"
    assert shift["second_language: yes"].idxmax() == "swayed_by_language"


def test_a_failed_label_is_left_out_and_counted():
    table = copied()
    table.loc[table["group:on_mobile"].eq("yes") & (table.index % 2 == 0), "label:copy"] = ""
    tables = run(table)
    assert tables["risk"].loc[0, "risk"] == 0
    assert tables["configurations"].loc[0, "failed"] == table["label:copy"].eq("").sum()


def test_without_human_labels_there_is_agreement_but_no_risk():
    tables = run(example_table().drop(columns="human"))
    assert "risk" not in tables
    assert set(tables["hypotheses"]["agreed"]) == {True, False}


def test_spellings_of_a_label_are_one_label():
    table = copied()
    yes = table["human"].eq("complaint")
    table["human"], table["label:copy"] = np.where(yes, "1.0", "0.0"), np.where(yes, "TRUE", "0")
    tables = run(table)
    assert set(tables["tests"]["label"]) == {"1"}
    assert tables["risk"].loc[0, "risk"] == 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.drop(columns="label:copy"), "label:NAME"),
        (lambda t: t.assign(**{"label:copy": "error"}), "column label:copy, row 0: no human gave"),
        (lambda t: t.assign(cluster=""), "column cluster"),
        (lambda t: t.head(12), "no grouping has 10"),
        (lambda t: t.assign(human="a", **{"label:copy": "a"}), "1 different label"),
    ],
)
def test_bad_tables_are_explained(change, message):
    with pytest.raises(InputError, match=message):
        run(change(copied()))


def test_column_roles_are_read_in_any_letter_case():
    table = pd.DataFrame(columns=["Human", "CLUSTER", "Label: GPT", "Group:Age", "Textual"])
    assert list(standard_names(table)) == ["human", "cluster", "label:GPT", "group:Age", "Textual"]


def test_two_columns_with_one_role_are_refused():
    for names in (["Human", "human"], ["human (1)", "human (2)"]):
        with pytest.raises(InputError, match="have the same role"):
            standard_names(pd.DataFrame(columns=[*names, "label:a"]))


def test_a_second_header_row_is_not_read_as_labels():
    table = copied()
    table.loc[table.index[0], ["human", "label:copy"]] = "one of three"
    with pytest.raises(InputError, match="looks like a row of units"):
        run(table)


def test_splits_of_each_kind_of_column():
    assert list(splits(pd.Series(["a", "b", "a"]))) == ["b"]
    assert list(splits(pd.Series(np.arange(11.0)))) == ["over 5"]
    several = splits(pd.Series(["a | b", "b", None, "c"]))
    np.testing.assert_array_equal(several["b"], [1, 1, np.nan, 0])
    assert splits(pd.Series([None, None])) == {}


def test_made_groupings_keep_clusters_whole_and_skip_missing_text():
    units = np.repeat(np.arange(10), 2)
    for split in random_splits(units, 3, 0).values():
        assert (split[::2] == split[1::2]).all() and split.sum() == 10
    features = text_features(pd.Series(["Good food!", "bad food here", ""]), keywords=5)
    np.testing.assert_array_equal(features['has "good"'], [1, 0, np.nan])
    assert 'has "food"' not in features


def test_six_real_models_on_cebab(public_data):
    table = runpy.run_path(str(CONVERTER))["cebab"](public_data / "cebab").astype(str)
    tables = run(table, labels=["Positive", "Negative"])
    models = tables["configurations"]
    assert len(models) == 6 and models["accuracy"].between(0.7, 0.99).all()
    assert 0 < tables["risk"].loc[0, "risk"] < 0.5
