"""Our own arms on a whole questionnaire, through the command and a server on loopback."""

import pandas as pd
import pytest
from PIL import Image
from support.audits import STUDY, audit, endpoint_flags, summary, table
from support.endpoint import Endpoint
from support.questionnaire import QUESTIONS, interviews, write_questionnaire

REPLIES = {
    "Would you buy it?": {"rating": 4},
    "How different is it?": {"rating": 7},
    "What do you like?": "The texture",
    "What do you dislike?": "The price",
    "Which size?": {"choice": "large"},
    "Where from?": {"web": True, "mall": False, "chemist": True},
    "What would you pay?": {"number": 450.5},
    "Which is best?": {"choice": "B"},
    "What matters most?": {"place 1": "smell", "place 2": "cost"},
}
ONE_QUESTION = {"questions": {"intent": QUESTIONS["intent"]}, "codebook": None}


def respondent(call):
    reply = next(reply for question, reply in REPLIES.items() if question in call.user)
    return "I would probably buy it." if call.schema is None and reply == {"rating": 4} else reply


def simulate(study, arms, script=respondent, **simulation):
    config = {"simulation": {"samples": 1} | simulation}
    with Endpoint(script) as server:
        assert audit(study, *endpoint_flags(server), "--arms", arms, config=config) == 0
    return server.chat_calls


@pytest.mark.slow
def test_every_kind_is_asked_stored_and_judged(workspace):
    calls = simulate(write_questionnaire(workspace / "study"), "demo_ssr")
    assert len(calls) == 20 * (2 * 7 + 2)
    answers = table("question_answers").groupby("question")
    assert (answers["status"].unique() == "ok").all()
    assert answers["number"].mean()[["unique", "pay"]].tolist() == [7, 450.5]
    assert answers["chosen"].first().dropna().to_dict() == {
        "best": "B",
        "needs": "smell | cost",
        "shops": "web | chemist",
        "size": "large",
    }
    coded = table("reasons").query("source == 'demo_ssr'")
    assert (set(coded["price"]), set(coded["texture"])) == ({-1}, {1})
    judged = summary()["simulators"]["demo_ssr"]["questions"]
    assert set(judged) == set(QUESTIONS)
    for name in ("unique", "size", "shops", "pay", "needs"):
        assert "fail" in judged[name]["verdicts"].values()
    choosing = next(call for call in calls if "Which is best?" in call.user)
    assert all(concept["text"] in choosing.system for concept in STUDY["concepts"].values())


@pytest.mark.slow
def test_a_board_goes_to_the_endpoint_and_into_the_report(workspace, capsys):
    concepts = {"A": {"text": "A cream.", "image": "a.png"}, "B": {"image": "b.png"}}
    study = write_questionnaire(workspace / "study", concepts=concepts, **ONE_QUESTION)
    for name, colour in {"a.png": "red", "b.png": "blue"}.items():
        Image.new("RGB", (8, 8), colour).save(study / name)
    calls = simulate(study, "demo_dlr", respondents=2)
    sent = {("A cream." in call.system, *call.images) for call in calls}
    assert sent == {(name == "a.png", (study / name).read_bytes()) for name in ("a.png", "b.png")}
    assert 'alt="Concept B' in (workspace / "out" / "report.html").read_text()
    assert audit(study, "--arms", "demo_dlr") == 2
    assert "image" in capsys.readouterr().err


@pytest.mark.slow
def test_extra_twins_and_new_concepts_are_simulated_too(workspace):
    others = interviews(5, prefix="t").drop_duplicates("id")[["id", "age", "tier", "use"]]
    concepts = STUDY["concepts"] | {"C": {"text": "A night balm."}}
    keys = ONE_QUESTION | {"concepts": concepts, "extra_twins": "others.csv"}
    simulate(write_questionnaire(workspace / "study", {"others.csv": others}, **keys), "demo_dlr")
    answers = table("answers")
    assert answers.groupby("concept").size().to_dict() == dict.fromkeys("ABC", 25)


@pytest.mark.slow
def test_a_reversed_scale_is_turned_back(workspace):
    def script(call):
        return {"rating": 1 if "1 = highest" in call.user else 4}

    study = write_questionnaire(workspace / "study", **ONE_QUESTION)
    calls = simulate(study, "demo_dlr", script, sensitivity=True, sensitivity_respondents=3)
    assert len(calls) == 40 + 2 * 6
    assert sum("Put yourself in the place" in call.system for call in calls) == 6
    stored = pd.read_parquet(next(workspace.rglob("generated_answers.parquet")))
    means = stored.groupby("variant")["number"].mean()
    assert means.to_dict() == {"": 4, "reversed_scale": 5, "reworded": 4}
