from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from fewlabel import PearsonSelector, _core


def naive_scores(X, y, smoothing):
    same, other = smoothing * 2 * X.var(axis=0, ddof=1), 0
    for i, j in combinations(np.flatnonzero(y >= 0), 2):
        same = same + (y[i] == y[j]) * (X[i] - X[j]) ** 2
        other = other + (y[i] != y[j]) * (X[i] - X[j]) ** 2
    return same / other


def naive_choice(X, scores, count, redundancy):
    excess = scores - scores.min()
    costs = excess / (excess + np.sort(excess)[len(excess) // 2])
    overlap, chosen = np.abs(np.corrcoef(X.T)), []
    for _ in range(count):
        totals = costs + redundancy * overlap[chosen].sum(axis=0) / max(1, len(chosen))
        totals[chosen] = np.inf
        chosen.append(totals.argmin())
    return chosen


@pytest.mark.slow
@given(st.integers(0, 10**6), st.sampled_from([0, 0.3, 1, 20]), st.sampled_from([0, 1]))
def test_scores_and_choice_match_the_definition(instruction_set, seed, redundancy, smoothing):
    rng = np.random.default_rng(seed)
    n, d = rng.integers(8, 30), rng.integers(3, 200)
    X = (rng.normal(size=(n, d)) + rng.normal(size=(n, 1))) * rng.lognormal(0, 3, d)
    y = np.r_[0, 0, 1, rng.integers(-1, 3, n - 3)]
    count = int(rng.integers(1, d + 1))
    model = PearsonSelector(count, redundancy=redundancy, smoothing=smoothing).fit(X, y)
    assert_allclose(model.scores_, naive_scores(X, y, smoothing), rtol=1e-7)
    assert model.selected_.tolist() == naive_choice(X, model.scores_, count, redundancy)


def test_threads_and_instruction_sets_change_no_bit(monkeypatch):
    X, y = np.random.default_rng(0).normal(size=(150, 3000)), np.arange(150) % 4 - 1
    results = []
    for name in _core.supported_instruction_sets():
        monkeypatch.setenv("FEWLABEL_SIMD", name)
        results += [np.r_[_core.select_features(X, y, 300, 1, 1, count)] for count in (1, 3)]
    assert all(np.array_equal(result, results[0]) for result in results)


def test_a_copy_of_the_best_feature_gives_way_to_a_new_one():
    rng = np.random.default_rng(0)
    y = np.arange(80) % 4
    halves = np.c_[y // 2, y % 2] + rng.normal(0, [0.1, 0.2], (80, 2))
    X = np.c_[halves[:, [0, 0, 1]], rng.normal(size=(80, 9))]
    assert PearsonSelector(2, redundancy=0).fit(X, y).selected_.tolist() == [0, 1]
    assert PearsonSelector(2).fit(X, y).selected_.tolist() == [0, 2]


def test_one_label_a_class_chooses_the_widest_gap():
    X = [[0.4, 0], [0.6, 1], [0, 0.1], [1, 0.9]]
    assert PearsonSelector(1).fit(X, [0, 1, -1, -1]).selected_.tolist() == [1]


def test_too_few_features_gives_all_that_vary():
    X = [[5, 0, 1], [5, 1, 1], [5, 0.5, 2]]
    model = PearsonSelector(10).fit(X, [0, 1, -1])
    assert model.selected_.tolist() == [1, 2]
    assert np.isinf(model.scores_).tolist() == [True, False, True]
    with pytest.raises(ValueError, match="Every column is constant"):
        PearsonSelector().fit(np.ones((3, 2)), [0, 1, -1])
