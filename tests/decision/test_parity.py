"""The search for a rule, against trying every rule on whole people."""

import math
from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pytest

from reasonpath.decision.parity import CRITERIA, Candidates, best_rule, options_of


def segment(keen):
    """From the most promising person to the least."""
    keen = np.array(keen, dtype=float)
    return Candidates(-np.arange(len(keen), dtype=float), keen, np.ones(len(keen)))


def searched(people, criterion, budget, gap):
    everyone = sum(map(len, people))
    segments = {str(at): segment(keen) for at, keen in enumerate(people)}
    rule = best_rule(options_of(segments, budget / everyone, budget), criterion, gap, budget)
    return rule, rule["found"].sum() * everyone if len(rule) else None


def rates(keen, chosen, criterion):
    hits, size, taken = sum(keen[at] for at in chosen), len(keen), len(chosen)
    if criterion == "independence":
        return [Fraction(taken, size)]
    if criterion == "separation":
        return [Fraction(hits, sum(keen)), Fraction(taken - hits, size - sum(keen))]
    if criterion == "precision":
        return [Fraction(hits, taken)] if taken >= 4 else None
    if criterion == "false_omission":
        return [Fraction(sum(keen) - hits, size - taken)] if size - taken >= 4 else None
    return []


def brute_force(people, criterion, budget, points, upper_bounds):
    def ways(keen):
        tops = [range(count) for count in range(len(keen) + 1)]
        return tops + [range(count, len(keen)) for count in range(len(keen))] * upper_bounds

    found = []
    for rule in product(*map(ways, people)):
        if sum(map(len, rule)) > budget:
            continue
        each = [rates(keen, chosen, criterion) for keen, chosen in zip(people, rule, strict=True)]
        if None in each:
            continue
        shown = [[math.floor(100 * rate + Fraction(1, 2)) for rate in own] for own in each]
        if all(max(rate) - min(rate) <= points for rate in zip(*shown, strict=True)):
            found.append(
                sum(keen[at] for keen, way in zip(people, rule, strict=True) for at in way)
            )
    return max(found, default=None)


@pytest.mark.parametrize("criterion", CRITERIA)
def test_the_best_rule_equals_a_brute_force_search(criterion):
    rng, possible = np.random.default_rng(0), 0
    for case in range(24):
        sizes = rng.integers(6, 11, 3 if case % 4 == 0 else 2)
        people = [
            [1, *(rng.random(size - 2) < rng.uniform(0.2, 0.8)).tolist(), 0] for size in sizes
        ]
        budget, points = int(rng.integers(6, 14)), int(rng.choice([0, 5, 15]))
        upper_bounds = criterion in ("precision", "false_omission")
        expected = brute_force(people, criterion, budget, points, upper_bounds)
        assert searched(people, criterion, budget, points / 100)[1] == pytest.approx(expected)
        possible += expected is not None
    assert possible >= 8


def test_an_upper_bound_is_best_where_one_segment_is_far_keener():
    people = [[1] * 10 + [0], [1, 1, 0, 1, 1, 0, 0, 0, 0, 0, 0, 0]]
    rule, found = searched(people, "precision", 10, 0)
    assert found == pytest.approx(brute_force(people, "precision", 10, 0, upper_bounds=True)) == 8
    assert rule["upper_bound"].tolist() == [True, False]
    assert brute_force(people, "precision", 10, 0, upper_bounds=False) is None


def test_no_set_of_people_beats_thresholds_under_independence():
    chances = [np.sort(np.random.default_rng(seed).random(5))[::-1] for seed in (1, 2)]
    best = sum(max(map(sum, combinations(each, 2))) for each in chances)
    assert searched(chances, "independence", 4, 0)[1] == pytest.approx(best)


def test_tied_scores_share_the_places_and_weights_count_as_people():
    weighted = Candidates(
        np.array([5.0, 4, 4, 1]), np.array([1.0, 1, 0, 0]), np.array([2.0, 1, 3, 2])
    )
    assert weighted.approached(0.5).tolist() == [1, 0.5, 0.5, 0]
    copies = weighted.take(np.repeat(np.arange(4), [2, 1, 3, 2]))
    plain, shares = Candidates(copies.score, copies.keen, np.ones(8)), np.linspace(0, 1, 9)
    assert weighted.found(shares) == pytest.approx(plain.found(shares))
    assert weighted.found(np.array([0.5])) == pytest.approx(2.5)
