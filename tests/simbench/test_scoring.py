import gzip
import json
import pickle
from collections import Counter
from dataclasses import replace

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reasonpath.companions.simbench.questions import (
    EXAMPLE_QUESTIONS,
    Answer,
    Question,
    read_answers,
    read_questions,
    stratified_sample,
)
from reasonpath.companions.simbench.scoring import score
from reasonpath.errors import InputError

EXAMPLE = read_questions(EXAMPLE_QUESTIONS)
RECORD = {"input_template": "Tea? (A) yes (B) no", "human_answer": {"A": 30, "B": 10}}


def question(first, dataset="d", text="q"):
    return Question(dataset, "", {}, text, {"A": first, "B": 1 - first})


def answer(first):
    return Answer("ok", {"B": 1 - first, "A": first})


def overall(questions, shares_of):
    answers = {index: Answer("ok", shares_of(asked)) for index, asked in enumerate(questions)}
    return score(questions, answers, 0)["score"].iloc[0]


def uniform(asked):
    return dict.fromkeys(asked.human, 1 / len(asked.human))


def lines(path, *records):
    path.write_text("\n".join(map(json.dumps, records)) + "\n")
    return path


@pytest.mark.parametrize(("split", "size"), [("Pop", 7167), ("Grouped", 6343)])
def test_on_the_real_splits_uniform_scores_0_and_people_100(public_data, split, size):
    questions = read_questions(public_data / "simbench" / f"SimBench{split}.jsonl.gz")
    assert len(questions) == size
    assert not any("cntry" in asked.traits for asked in questions)
    assert overall(questions, uniform)["score"] == pytest.approx(0, abs=1e-9)
    assert overall(questions, lambda asked: asked.human)["score"] == 100


def test_the_publishers_pickle_reads_as_its_json_lines_do(public_data):
    pickled, plain = (
        read_questions(public_data / "simbench" / f"SimBenchGrouped.{kind}")
        for kind in ("pkl", "jsonl.gz")
    )
    for one, other in zip(pickled, plain, strict=True):
        assert replace(one, human={}) == replace(other, human={})
        assert one.human == pytest.approx(other.human)


@given(st.lists(st.tuples(st.floats(0.55, 1), st.sampled_from("xy")), min_size=1, max_size=8))
def test_uniform_scores_0_on_any_data(rows):
    assert overall([question(*row) for row in rows], uniform)["score"] == pytest.approx(0, abs=1e-9)


def test_a_sample_is_scaled_by_its_whole_data_set():
    questions = [question(0.9), question(0.7), question(1.0, "other")]
    rows = score(questions, {0: answer(0.75), 2: answer(0.0)}, 0)["questions"]
    assert rows["score"].tolist() == pytest.approx([100 * (1 - 0.15 / 0.3), -100])


def test_a_failure_is_counted_and_never_scored():
    tables = score([question(0.9), question(0.9)], {0: answer(0.9), 1: Answer("refused")}, 0)
    row = tables["score"].iloc[0]
    assert row[["score", "failed", "failures_as_uniform"]].tolist() == pytest.approx([100, 1, 50])
    assert tables["failures"].to_dict("records") == [{"status": "refused", "count": 1}]


def test_asking_the_same_questions_of_more_groups_does_not_narrow_the_interval():
    questions = [question(0.5 + n / 25, text=str(n)) for n in range(10)]
    once, often = overall(questions, uniform), overall(questions * 20, uniform)
    assert once["low"] < 0 < once["high"]
    assert often[["low", "high"]].tolist() == pytest.approx(once[["low", "high"]].tolist())


def test_breakdowns_cover_every_question():
    tables = score(EXAMPLE, {n: Answer("ok", uniform(q)) for n, q in enumerate(EXAMPLE)}, 0)
    for name in ("by_dataset", "by_trait", "by_group", "by_entropy"):
        assert tables[name]["questions"].sum() == len(EXAMPLE)
    consensus, *_, divided = tables["by_entropy"]["score"]
    assert consensus < 0 < divided
    assert EXAMPLE[0].group.endswith("Your age is 18 to 29.")


@given(st.integers(1, 100), st.integers(0, 50))
def test_samples_are_proportional_and_seeded(size, seed):
    questions = [question(0.9, name) for name in "aabbbbbbbc" * 10]
    chosen = stratified_sample(questions, size, seed)
    counts = Counter(questions[index].dataset for index in chosen)
    assert len(set(chosen)) == size and chosen == stratified_sample(questions, size, seed)
    assert all(abs(counts[name] - size * p) < 1 for name, p in {"a": 0.2, "b": 0.7}.items())


def test_every_format_reads_alike(tmp_path):
    plain = lines(tmp_path / "own.jsonl", RECORD)
    (tmp_path / "own.jsonl.gz").write_bytes(gzip.compress(plain.read_bytes()))
    spelled = RECORD | {"human_answer": "{'A': np.float64(75.0), 'B': 25}"}
    pd.DataFrame([spelled]).to_csv(tmp_path / "own.csv")
    frame = pd.DataFrame([RECORD], dtype=object)
    frame.set_axis(frame.columns.astype(object), axis=1).to_pickle(tmp_path / "own.pkl")
    for path in tmp_path.iterdir():
        assert read_questions(path) == [
            Question("own", "", {}, RECORD["input_template"], {"A": 0.75, "B": 0.25})
        ]


def test_line_ends_and_spaces_around_a_data_sets_name_do_not_count(tmp_path):
    path = tmp_path / "own.jsonl"
    path.write_text("\r".join(json.dumps(RECORD | {"dataset_name": name}) for name in ("a", " a ")))
    assert [asked.dataset for asked in read_questions(path)] == ["a", "a"]


def test_a_pickle_that_calls_anything_else_is_refused(tmp_path):
    class Touch:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    (tmp_path / "data.pkl").write_bytes(pickle.dumps(Touch()))
    with pytest.raises(InputError, match="not allowed"):
        read_questions(tmp_path / "data.pkl")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no questions"),
        (b"{}\n{", "line 2: not valid JSON"),
        (b"[1]", "line 1: it is no object"),
        (b'{"input_template": "q", "human_answer": {"A": 1}}', "two labels"),
        (b'{"input_template": "q", "human_answer": {"A": NaN, "B": 1}}', "A is 'nan'"),
        (b"\x1f\x8b\x08", "damaged gzip"),
        (b"\x80\x04", "was not loaded"),
        (b"\xff\xfe{", "not UTF-8"),
    ],
)
def test_bad_data_is_explained(tmp_path, content, message):
    (tmp_path / "data").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_questions(tmp_path / "data")


def test_a_data_set_with_no_scale_is_explained():
    with pytest.raises(InputError, match="split evenly"):
        overall([question(0.5)], uniform)


def test_answers_match_by_label_in_shares_or_percent(tmp_path):
    path = lines(tmp_path / "a.jsonl", {"B": 25, "A": 75}, {"A": 1}, None)
    assert read_answers(path, [question(0.9)] * 3) == [answer(0.75), answer(1), Answer("empty")]


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([{"A": 1}, {"A": 1}], "2 answers for 1 questions"),
        ([{"A": 0.5, "C": 0.5}], "'C' is no label"),
        ([{"A": 0.5}], "no share for B"),
        ([{"A": -1, "B": 2}], "0 or more"),
        ([{"A": "0.5", "B": 0.5}], "without quotes"),
        ([{"A": 0, "B": 0}], "every share is 0"),
        ([[0.5, 0.5]], "no object"),
    ],
)
def test_bad_answers_are_explained(tmp_path, records, message):
    with pytest.raises(InputError, match=message):
        read_answers(lines(tmp_path / "a.jsonl", *records), [question(0.9)])
