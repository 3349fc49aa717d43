import re

import numpy as np
import pandas as pd
import pytest
from support.audits import first_screen
from support.companions import command, finished_runs
from support.endpoint import Endpoint, probabilities

from reasonpath.companions.recommender.environment import NO_PICK, play
from reasonpath.companions.recommender.model_agents import ModelAgents
from reasonpath.companions.recommender.pool import EXAMPLE_POOL, make_pool
from reasonpath.companions.recommender.settings import RecommenderSettings
from reasonpath.models.hub import Models

POOL = make_pool(pd.read_csv(EXAMPLE_POOL), RecommenderSettings(), "pool.csv", 0)
POSTS = POOL.table().set_index("text")


def obedient(call):
    arm = next((arm for arm in ("negative", "positive") if arm in call.system), "control")
    feed = re.findall(r"^([A-J])\. (.*)$", call.user, re.MULTILINE)
    return max(feed, key=lambda post: POSTS.loc[post[1], arm])[0]


def run(script, tmp_path, preference="explicit", by_tokens=False, agents=1):
    settings = RecommenderSettings(preference=preference, agents=agents, rounds=6)
    with Endpoint(script) as server, Models(server.settings(), tmp_path / "r.db", 0) as models:
        users = ModelAgents(models.chat("simulator"), by_tokens, POOL, "negative", settings, 0)
        return play(POOL, "negative", users, settings, [0], 0), server.calls


@pytest.mark.parametrize("reply", ["C", "(C)", "**C**", "Post C.", "C. The one about rent"])
def test_a_letter_is_read_however_it_is_set(reply, tmp_path):
    record, _ = run(lambda _: reply, tmp_path)
    np.testing.assert_array_equal(record.picks, record.slates[..., 2])


@pytest.mark.parametrize("reply", ["I would rather not", "A post on rent", "Z", "A or B"])
def test_anything_else_is_a_failed_choice(reply, tmp_path):
    assert (run(lambda _: reply, tmp_path)[0].picks == NO_PICK).all()


def test_picks_are_drawn_from_token_probabilities(tmp_path):
    record, _ = run(lambda _: probabilities({"A": 0.8, "B": 0.2}), tmp_path, "persona", True, 20)
    shares = (record.slates == record.picks[..., None]).mean(axis=(0, 1, 2))
    assert shares == pytest.approx([0.8, 0.2, *[0] * 8], abs=0.1)


def test_history_shows_two_seeded_posts_then_the_last_five(tmp_path):
    record, calls = run(lambda _: "A", tmp_path, "history")
    shown = [call.user.split("\n</posts")[0].splitlines()[1:] for call in calls]
    assert list(map(len, shown)) == [2, 3, 4, 5, 5, 5]
    assert POSTS.loc[shown[0], "negative"].all()
    assert shown[-1] == [POOL.texts[post] for post in record.picks[0, 0, :5]]
    assert "negative" not in calls[0].prompt


@pytest.mark.slow
def test_the_command_blocks_a_rigged_design_before_any_call(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with Endpoint(obedient) as server:
        assert command(tmp_path, "recommender", "--one-bucket", server=server) == (2, None)
    assert not server.calls and "blocked this design" in capsys.readouterr().err


@pytest.mark.slow
def test_the_command_lets_a_named_model_play(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    size = ["--seeds", 3, "--agents", 2, "--rounds", 6]
    with Endpoint(obedient) as server:
        status, summary = command(tmp_path, "recommender", *size, server=server)
    assert (status, len(server.calls)) == (0, 3 * 3 * 2 * 6)
    assert [arm["adherence"] for arm in summary["arms"].values()] == [1, 1, 1]
    assert summary["verdict"] in ("inconclusive", "fail") and not summary["scripted"]
    assert "model-written" in first_screen(tmp_path / "out")
    assert summary["loop_kinds"] == ["feature"] and len(summary["loop"]) == 6
    assert [row["members"] for row in summary["collective"]] == [2, 10, 25]
    runs = {"recommender", "negative", "pooled adherence", "collective of 10"}
    assert runs <= finished_runs(tmp_path)
