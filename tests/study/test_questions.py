import pandas as pd
import pytest
from support.questionnaire import QUESTIONS, interviews, write_questionnaire
from support.studies import refusal

from reasonpath.cli import main
from reasonpath.study.load import open_study, split_roles

PEOPLE = interviews(6)


@pytest.fixture
def read(tmp_path):
    def read(table=PEOPLE, changed=None, **keys):
        questions = {name: one | (changed or {}).get(name, {}) for name, one in QUESTIONS.items()}
        files = {"responses.csv": table}
        return split_roles(
            open_study(write_questionnaire(tmp_path, files, questions=questions, **keys))
        )

    return read


def given(roles, question, field="chosen"):
    return roles.answers.loc[roles.answers["question"] == question, field].tolist()


def test_every_kind_is_read_as_the_file_gives_it(read):
    roles, once = read(), PEOPLE.drop_duplicates("id")
    for name in ("intent", "unique", "pay"):
        assert given(roles, name, "number") == PEOPLE[name].tolist()
    assert given(roles, "size") == PEOPLE["size"].tolist()
    assert given(roles, "shops") == PEOPLE["shops"].str.replace("; ", " | ").tolist()
    assert given(roles, "best") == once["best"].tolist()
    assert given(roles, "needs") == once["needs"].str.replace(", ", " | ").tolist()
    assert set(given(roles, "best", "concept")) == {""}
    dislikes = roles.rationales.query("question == 'dislikes'")
    assert dislikes["text"].tolist() == PEOPLE["dislikes"].tolist()


def test_codes_boxes_places_and_flags_mean_the_same_as_words(read):
    shops, needs = QUESTIONS["shops"]["options"], QUESTIONS["needs"]["options"]
    coded = PEOPLE.assign(
        size=PEOPLE["size"].map({"small": 1, "large": 2}),
        best=(PEOPLE["best"] == PEOPLE["concept"]).astype(int),
        **{shop: PEOPLE["shops"].str.contains(shop).astype(int) for shop in shops},
        **{n: [order.split(", ").index(n) + 1 for order in PEOPLE["needs"]] for n in needs},
    )
    changed = {
        "size": {"options": {1: "small", 2: "large"}},
        "shops": {"column": shops},
        "needs": {"column": needs},
    }
    pd.testing.assert_frame_equal(read(coded, changed).answers, read().answers)


def test_slots_that_name_their_concept_equal_the_long_file(read):
    repeated = ["concept", "intent", "unique", "likes", "dislikes", "size", "shops", "pay"]
    slot = 1 + ((PEOPLE["concept"] == "A") ^ (PEOPLE["tier"] == "x"))
    blocks = PEOPLE.assign(slot=slot).pivot(index="id", columns="slot", values=repeated)
    blocks.columns = [f"{name} {number}" for name, number in blocks.columns]
    wide = PEOPLE.drop(columns=repeated).drop_duplicates().join(blocks, on="id")
    roles = read(wide, slots=2, wide={name: f"{name} {{slot}}" for name in repeated})
    pd.testing.assert_frame_equal(roles.answers, read().answers)
    pd.testing.assert_frame_equal(roles.rationales, read().rationales)


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("size", "medium", "'medium' is not an option"),
        ("shops", "web; bazaar", "is not a list of options"),
        ("pay", "a lot", "'a lot' is not a number"),
        ("needs", "cost, cost, feel", "with no tie"),
        ("unique", 8, "8"),
    ],
)
def test_a_wrong_answer_names_its_place(read, column, value, message):
    wrong = PEOPLE.astype({column: object})
    wrong.loc[2, column] = value
    said = refusal(read, wrong)
    assert message in said
    assert f"row 4, column '{column}'" in said


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"size": {"kind": "choise"}}, "choice"),
        ({"pay": {"side": "for"}}, "`side` does not apply"),
        ({"likes": {"explains": "intnet"}}, "intent"),
        ({"size": {"options": ["small"]}}, "at least two"),
    ],
)
def test_a_wrong_question_says_how_to_mend_it(read, changed, message):
    assert message in refusal(read, PEOPLE, changed)


def test_check_warns_of_likes_and_dislikes_that_are_joined(workspace, capsys):
    outcome = {"column": "intent", "scale": [1, 5], "question": "Would you buy it?"}
    keys = {"questions": None, "outcome": outcome, "rationale": ["likes", "dislikes"]}
    assert main(["check", str(write_questionnaire(workspace / "study", **keys))]) == 0
    assert "side: against" in "".join(capsys.readouterr())
