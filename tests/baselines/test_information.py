import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import entropy
from sklearn.metrics import mutual_info_score, normalized_mutual_info_score

from fewlabel.baselines import _information
from fewlabel.baselines._information import BinnedFeatures, supervised_bins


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


def test_bins_follow_the_description_length_rule(monkeypatch):
    monkeypatch.setattr(_information, "_BLOCK_CELLS", 1000)
    rng = np.random.default_rng(0)
    y = rng.integers(0, 4, 80)
    X = (y[:, None] + rng.normal(size=(80, 12)) * np.geomspace(0.1, 5, 12)).round(1)
    bins = supervised_bins(X, y)
    assert {0, 1, 3} <= set(bins.max(axis=1))
    for found, values in zip(bins, X.T, strict=True):
        assert_array_equal(found, np.digitize(values, sorted(naive_cuts(values, y))))
    assert supervised_bins(X, y, force_cut=True).any(axis=1).all()


def test_information_matches_scikit_learn(monkeypatch):
    monkeypatch.setattr(_information, "_BLOCK_CELLS", 100)
    bins = np.random.default_rng(0).integers(0, [[2], [3], [5], [1], [4]], (5, 40))
    features, variable = BinnedFeatures(bins), bins[1]
    shared = [mutual_info_score(variable, row) for row in bins]
    scaled = [normalized_mutual_info_score(variable, row) for row in bins]
    assert_allclose(features.mutual_information(variable), shared, atol=1e-10)
    assert_allclose(features.symmetric_uncertainty(variable), scaled, atol=1e-10)
