import pandas as pd

from reasonpath.companions.hacking.labels import prepare
from reasonpath.companions.hacking.settings import HackingSettings


def test_a_group_or_a_label_typed_another_way_is_the_same_one():
    table = pd.DataFrame({"human": ["1", "0"] * 15, "group:age": ["old"] * 12 + ["young"] * 18})
    table["label:a"] = table["human"]
    table.loc[0, "human"] = "１"
    table.loc[[0, 1, 2], "group:age"] = ["OLD", "old.", "ｏｌｄ"]
    data = prepare(table, HackingSettings(), "t.csv", 0)
    assert [group.sum() for group in data.groupings.values()] == [18]
    assert data.accuracy.tolist() == [1]


def test_a_human_label_that_no_model_gave_is_named(caplog):
    table = pd.DataFrame({"label:a": ["1", "0"] * 15, "group:age": ["old"] * 12 + ["young"] * 18})
    table["human"] = ["1E+00", "0", "#REF!", *table["label:a"][3:]]
    prepare(table, HackingSettings(), "t.csv", 0)
    assert "row 2: no model gave the label '#ref!', which" in caplog.text
