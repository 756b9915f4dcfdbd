import numpy as np
import pytest
from sklearn.base import clone

from fewlabel.baselines import GroupedMutualInfo

SELECTOR = GroupedMutualInfo(n_trials=20, n_estimators=10, random_state=0)


@pytest.mark.slow
def test_one_of_each_relevant_group_is_kept_and_noise_is_dropped():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 12))
    y = X[:, 8] + X[:, 10] > 0
    X[:, [9, 11]] = -X[:, [8, 10]] + rng.normal(scale=0.05, size=(300, 2))
    selector = clone(SELECTOR).fit(X, y)
    groups = selector.groups_
    assert groups[8] == groups[9] != groups[10] == groups[11]
    assert len(selector.leaders_) == 10
    support = selector.get_support()
    assert support[8:10].sum() == support[10:].sum() == 1
    # Of eight noise columns, the luckiest can match the best of ten shuffled ones.
    assert support[:8].sum() <= 1


def test_the_most_relevant_feature_leads_its_group():
    rng = np.random.default_rng(0)
    signal = rng.normal(size=300)
    X = signal[:, None] + rng.normal(size=(300, 3)) * [0.1, 0, 0.1]
    assert clone(SELECTOR).fit(X, signal > np.median(signal)).leaders_.tolist() == [1]


def test_blank_rows_part_features_that_agree_on_the_labelled_ones():
    X = np.random.default_rng(0).normal(size=(200, 2))
    X[:10, 1] = X[:10, 0]
    selector = clone(SELECTOR).fit(X, [*(X[:10, 0] > 0).astype(int), *[None] * 190])
    assert len(selector.leaders_) == 2
