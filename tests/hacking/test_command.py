import pandas as pd
import pytest
from support.audits import first_screen
from support.companions import command, finished_runs
from support.endpoint import Endpoint

GRID = """
format: 1
labels: [complaint, praise, other]
models: [sharp, blunt]
temperatures: [0, 0.7]
prompts: {plain: Sort this message., terse: Label it.}
"""


@pytest.fixture
def texts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "grid.yml").write_text(GRID)
    angry = [n % 10 < (8 if n < 30 else 2) for n in range(60)]
    return pd.DataFrame(
        {
            "text": [f"{'Awful' if bad else 'Fine'} {n % 4}" for n, bad in enumerate(angry)],
            "human": ["complaint" if bad else "other" for bad in angry],
            "group:shop": ["north"] * 30 + ["south"] * 30,
        }
    )


def coder(call):
    if call.body["model"] == "blunt":
        return "I cannot say" if "Awful 0" in call.user else {"label": "praise"}
    return {"label": "Complaint" if "Awful" in call.user else "other"}


def run_grid(table, tmp_path, *more):
    table.to_csv(tmp_path / "texts.csv", index=False)
    arguments = ["hacking", "--data", "texts.csv", "--grid", "grid.yml", *more]
    with Endpoint(coder) as server:
        return *command(tmp_path, *arguments, server=server), server.calls


@pytest.mark.slow
def test_a_grid_labels_each_text_once_for_each_configuration(texts, tmp_path):
    status, summary, calls = run_grid(texts, tmp_path)
    sharp, blunt = (summary["configurations"][f"{m}, terse, T=0.7"] for m in ("sharp", "blunt"))
    assert (status, len(calls)) == (0, 8 * texts["text"].nunique())
    assert (sharp["risk"], sharp["failed"]) == (0, 0)
    assert (blunt["type_2"], blunt["failed"]) == (1, texts["text"].eq("Awful 0").sum())
    assert not any("north" in call.prompt for call in calls)
    assert set(summary["configurations"]) <= finished_runs(tmp_path)

    status, summary = command(tmp_path, "hacking")
    assert status == 0 and 0 < summary["risk"] < 1
    assert "coders are scripted" in first_screen(tmp_path / "out")


def test_the_cap_covers_the_whole_grid(texts, tmp_path):
    status, _, calls = run_grid(texts, tmp_path, "--max-calls", 40)
    assert (status, len(calls)) == (4, 40)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda table: table.drop(columns="text"), "column text"),
        (lambda table: table.assign(human="spam"), "not among the grid's labels"),
        (lambda table: table.head(8), "no grouping"),
    ],
)
def test_a_bad_table_costs_no_call(texts, tmp_path, capsys, spoil, message):
    assert run_grid(spoil(texts), tmp_path) == (2, None, [])
    assert message in capsys.readouterr().err


def groups_tested(texts, tmp_path, first):
    spent = [first, *(f"{20 + n},25 €" for n in range(1, 60))]
    table = texts[["human"]].assign(**{"label:a": texts["human"], "group:spent": spent})
    table.assign(**{"group:shop": texts["group:shop"]}).to_csv("labels.csv", index=False, sep=";")
    assert command(tmp_path, "hacking", "--data", "labels.csv")[0] == 0
    return next(tmp_path.rglob("hypotheses.csv")).read_text()


@pytest.mark.slow
def test_a_quantity_is_split_at_its_median_however_its_numbers_are_spelled(texts, tmp_path):
    assert "spent: over 50.25" in groups_tested(texts, tmp_path, "n/a")


@pytest.mark.slow
def test_a_word_that_keeps_a_quantity_from_being_split_is_named(texts, tmp_path, capsys):
    assert "spent: over" not in groups_tested(texts, tmp_path, "about 20")
    said = " ".join("".join(capsys.readouterr()).split())
    assert "column 'group:spent': 1 answer(s) are no numbers" in said and "(row 2)" in said
