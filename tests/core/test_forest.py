import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal

from fewlabel import _core
from tables import awkward_tables


def walk(row, node, links, thresholds, leaves):
    while links[node, 0] >= 0:
        node = links[node, 1] + (row[links[node, 0]] >= thresholds[node])
    return leaves[links[node, 1]]


@given(awkward_tables(max_rows=40, max_columns=8))
def test_a_full_tree_gives_each_training_row_the_mean_of_its_copies(table):
    X, y = table
    shares = np.eye(y.max() + 1)[y]
    forest = _core.grow_forest(X, shares, 3, 2, 100, 7, 2)
    copies = (X[:, None] == X).all(axis=2)
    assert_allclose(_core.forest_shares(X, 3, *forest, 2), copies @ shares / copies.sum(1)[:, None])
    for ours, theirs in zip(forest, _core.grow_forest(X, shares, 3, 2, 100, 7, 1), strict=True):
        assert_array_equal(ours, theirs)
    walked = [np.mean([walk(row, root, *forest) for root in range(3)], axis=0) for row in X + 0.3]
    assert_allclose(_core.forest_shares(X + 0.3, 3, *forest, 2), walked)


def test_equal_leaves_are_stored_once():
    X, shares = np.random.default_rng(0).random((60, 2)), np.eye(30)[np.arange(60) % 30]
    shares[0] = 1 / 30
    forest = _core.grow_forest(X, shares, 50, 2, 100, 0, 1)
    assert len(forest[2]) == 31
    assert_allclose(_core.forest_shares(X, 50, *forest, 1), shares)


def test_a_root_takes_the_column_that_parts_the_classes():
    X = np.random.default_rng(0).integers(0, 2, (60, 5)).astype(float)
    links = _core.grow_forest(X, np.c_[X[:, 3], 1 - X[:, 3]], 4, 5, 100, 0, 1)[0]
    assert links[:, 0].tolist() == [3] * 4 + [-1] * 8


@pytest.mark.parametrize("link", [(0, 0), (0, 2), (1, 1), (-1, 2), (-1, -1)])
def test_a_node_that_leads_nowhere_is_refused(link):
    links = np.array([link, (-1, 0), (-1, 1)])
    with pytest.raises(ValueError, match="leads nowhere"):
        _core.forest_shares(np.zeros((1, 1)), 1, links, np.zeros(3), np.eye(2), 1)
