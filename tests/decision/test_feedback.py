import numpy as np
import pandas as pd
import pytest

from reasonpath.decision.feedback import WAVES, history_looks_selected, replay, replay_record


def means(concepts, seed=0):
    """The simulator's and people's, correlated 0.7, with no bias."""
    return np.random.default_rng(seed).multivariate_normal([3, 3], [[1, 0.7], [0.7, 1]], concepts).T


def record(simulated, people, wave):
    table = {"simulator_mean": simulated, "people_mean": people, "wave": wave}
    return pd.DataFrame(table).rename_axis("stimulus").reset_index()


def test_favourites_bias_the_record_and_weighted_random_picks_cure_it():
    simulated, people = means(2000)
    table = replay(simulated, people, np.random.default_rng(0))
    truth, last = table.iloc[0], table[table["wave"] == WAVES].set_index("random_share")
    assert truth["correlation"] == pytest.approx(np.corrcoef(simulated, people)[0, 1], abs=0.01)
    assert truth["overrating"] == pytest.approx(np.mean(simulated - people), abs=0.01)
    assert last.loc[0, "missed"] == 0 and truth["missed"] > 0.35
    assert last.loc[0, "overrating"] > 0.3 and last.loc[0, "correlation"] < 0.55
    for measure in ("missed", "correlation", "overrating"):
        assert last.loc[0.4, measure] == pytest.approx(truth[measure], abs=0.035)
    assert last["fielded_rating"].is_monotonic_decreasing


def test_a_replay_needs_ten_concepts_with_both_means():
    simulated, people = means(10)
    rng = np.random.default_rng(0)
    assert (replay_record(record(simulated, people, 0), rng)["concepts"] == 10).all()
    assert replay_record(record(simulated, np.append(people[1:], np.nan), 0), rng).empty
    assert replay_record(record(3.0, people, 0), rng)["correlation"].isna().all()


@pytest.mark.parametrize("rejects_kept", [True, False])
def test_a_history_of_favourites_looks_selected_and_a_random_one_seldom_does(rejects_kept):
    def warns(seed, favourites):
        simulated, people = means(50, seed)
        wave = np.repeat([0, 1], [40, 10])
        order = np.argsort(-simulated[:40]) if favourites else np.arange(40)
        people[order[10:]] = np.nan
        table = record(simulated, people, wave)
        return history_looks_selected(table if rejects_kept else table.dropna())

    assert np.mean([warns(seed, True) for seed in range(20)]) >= 0.8
    assert np.mean([warns(seed, False) for seed in range(20)]) <= 0.1


def test_new_concepts_alone_are_no_history():
    simulated = np.arange(20.0)
    assert not history_looks_selected(record(simulated, np.where(simulated > 9, 3, np.nan), 0))
