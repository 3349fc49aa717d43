import numpy as np
import pandas as pd
import pytest

from reasonpath.companions.recommender.collective import Collective, collective_action
from reasonpath.companions.recommender.environment import play
from reasonpath.companions.recommender.loops import cut_loop, loop_kinds
from reasonpath.companions.recommender.pool import EXAMPLE_POOL, make_pool
from reasonpath.companions.recommender.scripted import Scripted, play_scripted
from reasonpath.companions.recommender.settings import RecommenderSettings

SETTINGS = RecommenderSettings(seeds=20, rounds=6, collective=20)
POOL = make_pool(pd.read_csv(EXAMPLE_POOL), SETTINGS, "pool.csv", 0)
PLAYS = play_scripted(POOL, SETTINGS, 0)


def test_a_taste_told_by_history_is_a_second_loop():
    assert loop_kinds("persona") == loop_kinds(None) == ["feature"]
    assert loop_kinds("history") == ["feature", "individual"]


def test_with_the_loop_cut_slates_mirror_the_pool_and_the_preference_remains():
    table = cut_loop({"negative": PLAYS["negative"]}, POOL, SETTINGS, 0).set_index("loop")
    assert table.loc["closed", "low"] > 0.05
    assert table.loc["cut", "reinforcement"] == pytest.approx(0, abs=0.015)
    assert table.loc["cut", "shown"] == pytest.approx(30 / 70, abs=0.01)
    assert table.loc["cut", "picked"] == pytest.approx(0.9, abs=0.02)


def test_only_members_pick_the_post_whenever_it_is_shown():
    agents = Collective(Scripted(POOL.aligned["negative"], 1.0), 10, np.array([69, 68]))
    record = play(POOL, "negative", agents, SETTINGS, range(2), 0)
    promoted = agents.posts[:, None, None]
    shown, picked = (record.slates == promoted[..., None]).any(axis=-1), record.picks == promoted
    assert shown[:, :10].any() and (shown == picked)[:, :10].all()
    assert shown[:, 10:].any() and not picked[:, 10:].any()


def test_a_collective_gains_at_others_cost_only_where_popularity_is_learned():
    def effect(popularity):
        settings = SETTINGS.model_copy(update={"popularity": popularity})
        return collective_action(PLAYS, POOL, settings, 0).iloc[0]

    assert effect(0)[["amplification", "cost"]].tolist() == [0, 0]
    found = effect(0.25)
    assert found["amplification_low"] > 0 and found["cost_low"] > 0
    assert found["amplification"] == pytest.approx((found["shown"] - found["shown_without"]) / 0.2)
