import numpy as np
from numpy.testing import assert_allclose

from fewlabel.baselines import CoForest, _co_forest
from fewlabel.baselines._co_forest import confidence_weights, confident_error
from tables import clusters

X, y = clusters(215)
GIVEN = [*y[:15], *[None] * 200]
VOTES = np.array([[4, 0], [3, 1], [1, 4], [0, 0]])


def test_only_confident_rows_carry_weight():
    assert confidence_weights(VOTES, 0.75).tolist() == [1, 0, 0.8, 0]


def test_the_error_counts_only_confident_rows():
    assert confident_error(VOTES, np.array([0, 1, 0, 1]), 0.75) == 1 / 2
    assert confident_error(VOTES, np.array([0, 1, 1, 1]), 0.75) == 0


def test_the_error_limits_the_rows_drawn(monkeypatch):
    monkeypatch.setattr(_co_forest, "confident_error", lambda *_: 0.25)
    model = CoForest(10, threshold=0, random_state=0).fit(X, GIVEN)
    # 0.25 * 39 is the last product below 0.5 * 200 / 10.
    assert model.n_pseudo_labels_.tolist() == [39] * 10


def test_trees_are_regrown_on_their_bag_and_the_confident_rows():
    model = CoForest(10, random_state=0).fit(X, GIVEN)
    assert (model.n_pseudo_labels_ > 150).all()
    for tree, count in zip(model.estimators_, model.n_pseudo_labels_, strict=True):
        assert 0.75 * count < tree.tree_.weighted_n_node_samples[0] - 15 <= count + 1e-9
    assert_allclose(model.label_distributions_[15:], model.predict_proba(X[15:]))


def test_without_rows_out_of_bag_the_forest_stays_supervised():
    model = CoForest(10, random_state=0).fit(X, [*y[:3], *[None] * 212])
    assert not model.n_pseudo_labels_.any()
