from itertools import permutations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from fewlabel.baselines import BaggingConstraintScore
from fewlabel.baselines._bagging_constraint_score import draw_pairs, mean_squared_differences


@pytest.mark.parametrize("same", [True, False])
def test_pairs_are_drawn_evenly_from_their_kind(same):
    sizes, random = np.array([2, 1, 4]), np.random.RandomState(0)
    y = np.repeat(range(3), sizes)
    wanted = [[i, j] for i, j in permutations(range(7), 2) if (y[i] == y[j]) == same]
    drawn = np.hstack([draw_pairs(sizes, same, 99, random) for _ in range(600)])
    pairs, counts = np.unique(drawn.T, axis=0, return_counts=True)
    assert pairs.tolist() == wanted
    assert_allclose(counts, 300, rtol=0.2)


@pytest.mark.parametrize("n_columns", [3, 30])
def test_the_graph_gives_the_mean_over_listed_pairs(n_columns):
    rng = np.random.default_rng(0)
    X, pairs = rng.normal(size=(8, n_columns)), rng.integers(0, 8, (2, 50))
    expected = np.mean((X[pairs[0]] - X[pairs[1]]) ** 2, axis=0)
    assert_allclose(mean_squared_differences(X, pairs), expected)


def test_features_are_chosen_by_mean_rank_over_differing_bags():
    y = np.arange(20) % 2
    X = np.random.default_rng(0).normal(size=(20, 30))
    X[:, 17] += 9 * y
    selector = BaggingConstraintScore(30, random_state=0).fit(X, y)
    assert (selector.subsets_[:, 0] == 17).all()
    assert len(np.unique(selector.subsets_, axis=0)) == 20
    assert_allclose(selector.mean_ranks_, selector.subsets_.argsort(axis=1).mean(axis=0) + 1)
    chosen = BaggingConstraintScore(4, random_state=0).fit(X, y).get_support(indices=True)
    assert_array_equal(chosen, np.sort(selector.mean_ranks_.argsort()[:4]))
