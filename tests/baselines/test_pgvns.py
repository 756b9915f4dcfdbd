from itertools import combinations

import numpy as np
import pytest
from sklearn.metrics import normalized_mutual_info_score as uncertainty

from fewlabel._core import supervised_bins
from fewlabel.baselines import PGVNS


def table(seed):
    """Three noisy copies each of three signals, and a column of noise."""
    rng = np.random.default_rng(seed)
    signals = rng.normal(size=(300, 3))
    copies = np.repeat(signals, 3, axis=1) + rng.normal(scale=0.3, size=(300, 9))
    return np.c_[copies, rng.normal(size=300)], (signals.sum(axis=1) > 0).astype(int)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("most", [None, 2])
def test_the_search_finds_the_subset_of_highest_merit(seed, most):
    X, y = table(seed)
    bins = supervised_bins(X[:, :9], y)
    relevance = np.array([uncertainty(a, y) for a in bins])
    between = np.array([[uncertainty(a, b) for a in bins] for b in bins])

    def merit(subset):
        return relevance[list(subset)].sum() / np.sqrt(between[np.ix_(subset, subset)].sum())

    sizes = range(1, (most or 9) + 1)
    best = max((subset for size in sizes for subset in combinations(range(9), size)), key=merit)
    selector = PGVNS(max_features=most, random_state=0).fit(X, y)
    assert selector.get_support(indices=True).tolist() == list(best)
    assert selector.merit_ == pytest.approx(merit(best))


def test_the_most_relevant_copy_claims_the_others():
    X, y = table(0)
    relevance = np.array([uncertainty(a, y) for a in supervised_bins(X[:, :9], y)])
    claimers = relevance.reshape(3, 3).argmax(axis=1) + np.array([0, 3, 6])
    assert PGVNS(random_state=0).fit(X, y).groups_.tolist() == [*claimers.repeat(3), -1]


def test_a_feature_is_chosen_when_no_cut_pays():
    X = np.random.default_rng(0).normal(size=(100, 5))
    y = np.arange(100) % 2
    assert not supervised_bins(X, y).any()
    assert PGVNS(random_state=0).fit(X, y).merit_ > 0
