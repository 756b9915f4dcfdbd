import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import entropy
from sklearn.metrics import mutual_info_score, normalized_mutual_info_score

from fewlabel._core import (
    group_features,
    mutual_information,
    supervised_bins,
    symmetric_uncertainty,
)


def naive_cuts(values, y):
    def bits(part):
        return entropy(np.bincount(part), base=2)

    def remaining(cut):
        return sum(side.mean() * bits(y[side]) for side in (values < cut, values >= cut))

    if len(options := np.unique(values)[1:]) == 0:
        return []
    cut = min(options, key=lambda cut: round(remaining(cut), 10))
    sides = values < cut, values >= cut
    k = len(set(y))
    delta = np.log2(3**k - 2) - k * bits(y) + sum(len(set(y[s])) * bits(y[s]) for s in sides)
    if bits(y) - remaining(cut) <= (np.log2(len(y) - 1) + delta) / len(y):
        return []
    return [cut, *(found for side in sides for found in naive_cuts(values[side], y[side]))]


@pytest.mark.slow
def test_bins_follow_the_description_length_rule():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 4, 80)
    X = (y[:, None] + rng.normal(size=(80, 12)) * np.geomspace(0.1, 5, 12)).round(1)
    bins = supervised_bins(X, y)
    assert {0, 1, 3} <= set(bins.max(axis=1))
    for found, values in zip(bins, X.T, strict=True):
        assert_array_equal(found, np.digitize(values, sorted(naive_cuts(values, y))))
    assert supervised_bins(X, y, force_cut=True).any(axis=1).all()


def test_information_matches_scikit_learn():
    bins = np.random.default_rng(0).integers(0, [[2], [3], [5], [1], [4]], (5, 40))
    variable = bins[1]
    shared = [mutual_info_score(variable, row) for row in bins]
    scaled = [normalized_mutual_info_score(variable, row) for row in bins]
    assert_allclose(mutual_information(bins, variable), shared, atol=1e-10)
    assert_allclose(symmetric_uncertainty(bins, variable), scaled, atol=1e-10)


def test_a_feature_joins_the_first_leader_that_it_resembles_enough():
    rng = np.random.default_rng(0)
    bins, thresholds = rng.integers(0, 3, (25, 12)), rng.uniform(0.1, 0.6, 25)
    leaders, expected = [], []
    for feature, (row, least) in enumerate(zip(bins, thresholds, strict=True)):
        alike = [a for a in leaders if normalized_mutual_info_score(bins[a], row) >= least]
        if not alike and len(leaders) < 4:
            leaders.append(feature)
            alike = [feature]
        expected.append(alike[0] if alike else -1)
    assert -1 in expected
    assert group_features(bins, thresholds, 4).tolist() == expected
