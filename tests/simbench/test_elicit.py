import json

import pytest
from support.audits import first_screen
from support.companions import command, finished_runs
from support.endpoint import Endpoint, probabilities

from reasonpath.companions.simbench.elicit import TRIES, elicit
from reasonpath.companions.simbench.questions import EXAMPLE_QUESTIONS, Question, read_questions
from reasonpath.models.hub import Models
from reasonpath.models.settings import ModelSettings

EXAMPLE = read_questions(EXAMPLE_QUESTIONS)
TEA = Question("d", "You are from Leeds.", {}, "Tea? (A) yes (B) no", {"A": 0.8125, "B": 0.1875})


def ask(script, method, tmp_path):
    with Endpoint(script) as server, Models(server.settings(), tmp_path / "r.db", 0) as models:
        return elicit(models.chat("simulator"), [TEA], method)[0], server.calls


@pytest.mark.parametrize(
    "reply", [{"B": 25, "A": 75}, '```json\n{"(a)": "75%", "(b)": "25%"}\n```', {"A": 3, "B": 1}]
)
def test_percentages_are_matched_by_label(reply, tmp_path):
    answer, (call,) = ask(lambda _: reply, "verbalised", tmp_path)
    assert answer.shares == {"A": 0.75, "B": 0.25}
    assert "Leeds" in call.system and "Tea?" in call.user and "81" not in call.prompt


def test_a_bad_reply_is_asked_for_again(tmp_path):
    replies = ["no idea", {"yes": 75, "no": 25}, {"A": 75, "B": 25}]
    answer, calls = ask(lambda call: replies[call.attempt], "verbalised", tmp_path)
    assert (answer.status, len(calls)) == ("ok", 3)


def test_five_bad_replies_are_a_failure(tmp_path):
    answer, calls = ask(lambda _: {"A": 40}, "verbalised", tmp_path)
    assert (answer.status, answer.shares, len(calls)) == ("unparsable", None, TRIES)


def test_token_probabilities_are_renormalised(tmp_path):
    answer, _ = ask(lambda _: probabilities({"A": 0.6, "B": 0.2, "The": 0.2}), "tokens", tmp_path)
    assert answer.shares == pytest.approx({"A": 0.75, "B": 0.25})


@pytest.mark.slow
def test_an_embedded_model_gives_a_distribution(tmp_path):
    settings = ModelSettings(simulator={"model": "HuggingFaceTB/SmolLM2-135M-Instruct"})
    with Models(settings, tmp_path / "r.db", 0) as models:
        (answer,) = elicit(models.chat("simulator"), [TEA], "tokens")
    assert 0 < answer.shares["A"] == pytest.approx(1 - answer.shares["B"])


@pytest.mark.slow
def test_the_command_resumes_after_a_cap_and_scores_answers_made_elsewhere(tmp_path, monkeypatch):
    def knows_all(call):
        return next(q.human for q in EXAMPLE if q.group in call.system and q.text in call.user)

    monkeypatch.chdir(tmp_path)
    with Endpoint(knows_all) as server:
        assert command(tmp_path, "simbench", "--max-calls", 5, server=server) == (4, None)
        status, summary = command(tmp_path, "simbench", server=server)
    assert (status, summary["score"], len(server.calls)) == (0, pytest.approx(100), len(EXAMPLE))
    assert "Synthetic example" in first_screen(tmp_path / "out")
    assert {"simbench", *summary["by_dataset"]} <= finished_runs(tmp_path)

    answers = tmp_path / "answers.jsonl"
    answers.write_text("null\n" * len(EXAMPLE))
    status, summary = command(tmp_path, "simbench", "--answers", answers)
    assert (status, summary["score"], summary["failed"]) == (0, None, len(EXAMPLE))
    answers.write_text("\n".join(json.dumps(dict.fromkeys(q.human, 1)) for q in EXAMPLE))
    _, summary = command(tmp_path, "simbench", "--answers", answers)
    assert summary["score"] == pytest.approx(0, abs=1e-9)
