import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import oracles
from fewlabel import PartialLabelKNN


@given(st.integers(0, 1000), st.integers(2, 6))
def test_vote_matches_the_definition(seed, k):
    rng = np.random.default_rng(seed)
    X, new = rng.normal(size=(40, 3)), rng.normal(size=(10, 3))
    held = np.eye(4, dtype=bool)[rng.integers(0, 4, 40)] | (rng.random((40, 4)) < 0.3)
    held[:5] = True
    voting = ~held.all(axis=1)
    expected = np.array(
        [
            (1 - distances / distances.sum()) @ held[voting][rows]
            for rows, distances in zip(*oracles.nearest(X[voting], new, k), strict=True)
        ]
    )
    found = PartialLabelKNN(k, scale=False).fit(X, held).predict_proba(new)
    assert_allclose(found, expected / expected.sum(axis=1, keepdims=True), atol=1e-8)


def test_weights_are_one_for_a_single_neighbour_or_zero_distances():
    X, y = [[0], [0], [0], [5]], ["a", "b", "b", "c"]
    assert_allclose(PartialLabelKNN(1).fit(X, y).predict_proba([[4]]), [[0, 0, 1]])
    assert_allclose(PartialLabelKNN(3).fit(X, y).predict_proba([[0]]), [[1 / 3, 2 / 3, 0]])


def test_a_row_whose_neighbours_say_nothing_is_not_given_the_first_class():
    model = PartialLabelKNN(2).fit([[0], [1], [2], [8], [9]], ["a|b", "c", "c", "b", "a"])
    assert model.transduction_[0] == "b"
    assert_allclose(model.label_distributions_[0], [0.5, 0.5, 0], atol=1e-6)


def test_a_tie_on_a_new_row_goes_to_the_nearest_exact_label():
    model = PartialLabelKNN(2).fit([[0], [1], [5], [8], [9]], ["a|b", "a|b", "c", "b", "a"])
    assert model.predict([[0.5]]) == "b"


def test_a_column_in_large_units_does_not_drown_the_others():
    X, y = [[0, 0], [0, 1000], [1, 400], [1, 700]], [0, 0, 1, 1]
    assert PartialLabelKNN(1).fit(X, y).predict([[0, 400]]) == 0
    assert PartialLabelKNN(1, scale=False).fit(X, y).predict([[0, 400]]) == 1
