import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.neighbors import NearestNeighbors

import oracles
from fewlabel import _core
from tables import KINDS, awkward_tables


@pytest.mark.slow
@given(awkward_tables(300), st.integers(1, 20), st.booleans())
def test_neighbors_are_the_nearest(instruction_set, table, k, separate):
    X = table[0]
    queries = X[::2] + (X[1] - X[0]) / 2 if separate else None
    k = min(k, len(X) - 1)
    rows, distances = _core.find_neighbors(X, queries, k, 2)
    assert_allclose(distances, oracles.nearest(X, queries, k)[1], rtol=1e-13)
    asking = X if queries is None else queries
    assert_allclose(np.linalg.norm(X[rows] - asking[:, None], axis=2), distances, rtol=1e-13)
    assert all(len(set(found)) == k for found in rows)
    assert separate or not (rows == np.arange(len(X))[:, None]).any()


@pytest.mark.slow
@pytest.mark.parametrize("columns", [1, 3, 20, 70])
def test_ties_go_to_the_lower_row(instruction_set, columns):
    X = KINDS["binary"](np.random.default_rng(0), (700, columns))
    assert_array_equal(_core.find_neighbors(X, None, 7, 2)[0], oracles.nearest(X, None, 7)[0])


@pytest.mark.parametrize("factor", [2.0**-700, 2.0**700])
def test_extreme_magnitudes_neither_overflow_nor_underflow(factor):
    X = np.random.default_rng(0).normal(size=(200, 4))
    rows, distances = _core.find_neighbors(X, None, 5, 1)
    scaled_rows, scaled_distances = _core.find_neighbors(X * factor, None, 5, 1)
    assert_array_equal(scaled_rows, rows)
    assert_array_equal(scaled_distances, distances * factor)


def test_one_huge_query_leaves_the_others_alone():
    X = np.random.default_rng(0).normal(size=(100, 4))
    rows = _core.find_neighbors(X, np.r_[X + 0.1, X[:1] * 1e200], 3, 1)[0]
    assert_array_equal(rows[:-1], oracles.nearest(X, X + 0.1, 3)[0])


def test_tight_clusters_far_apart_are_settled_in_float64(instruction_set):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(900, 5)) + 1e9 * rng.integers(0, 3, (900, 1))
    assert_array_equal(_core.find_neighbors(X, None, 6, 2)[0], oracles.nearest(X, None, 6)[0])


def stretched(kind, n_rows, n_columns):
    """A table with a few wide directions, which a search of this size rotates to the front."""
    rng = np.random.default_rng(0)
    X = KINDS[kind](rng, (n_rows, 3)) @ rng.integers(-2, 3, (3, n_columns))
    return X + rng.integers(0, 2, X.shape) * (rng.random(X.shape) < 0.1)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["normal", "grid", "skewed", "far", "repeated"])
@pytest.mark.parametrize(("n_rows", "n_columns"), [(2100, 5), (2100, 32), (4100, 70)])
def test_a_rotated_search_equals_a_plain_one(instruction_set, kind, n_rows, n_columns):
    X = stretched(kind, n_rows, n_columns)
    few = slice(None, None, 9)  # Too few queries for a rotation to pay.
    rows, distances = _core.find_neighbors(X, X[few], 7, 2)
    found = _core.find_neighbors(X, X, 7, 2)
    assert_array_equal(found[0][few], rows)
    assert_array_equal(found[1][few], distances)
    assert_array_equal(_core.find_neighbors(X, None, 6, 2)[1][few], distances[:, 1:])


def test_threads_and_instruction_sets_change_no_bit(monkeypatch):
    X = np.random.default_rng(0).normal(size=(2000, 37)).round(1)
    results = []
    for name in _core.supported_instruction_sets():
        monkeypatch.setenv("FEWLABEL_SIMD", name)
        for threads in (1, 3):
            rows, distances = _core.find_neighbors(X, None, 9, threads)
            results.append(np.c_[rows, distances, _core.neighbor_spread(X, rows, threads)])
    assert all(np.array_equal(result, results[0]) for result in results)


@given(awkward_tables(40, 300), st.integers(2, 9))
def test_spread_is_the_sample_standard_deviation(instruction_set, table, k):
    X = table[0]
    neighbors = np.random.default_rng(k).integers(0, len(X), (len(X), k))
    expected = X[neighbors].std(axis=1, ddof=1)
    assert_allclose(_core.neighbor_spread(X, neighbors, 2), expected, rtol=1e-7, atol=1e-9)


def test_very_wide_rows_are_searched_exactly(instruction_set):
    X = 1e3 + np.random.default_rng(0).integers(0, 2, (70, 1100)) / 8
    assert_array_equal(_core.find_neighbors(X, None, 5, 2)[0], oracles.nearest(X, None, 5)[0])


def test_very_many_queries_each_get_their_own_neighbour():
    X, rows = np.random.default_rng(0).random((9, 2)), np.arange(70_000) % 9
    assert_array_equal(_core.find_neighbors(X, X[rows], 1, 2)[0][:, 0], rows)


@pytest.mark.parametrize("wanted", [0.7, 0.95])
def test_an_approximate_search_has_the_recall_that_it_states(wanted):
    X = np.random.default_rng(0).normal(size=(20_000, 6))
    rows, distances, stated = _core.find_most_neighbors(X, 5, wanted, 2)
    true = _core.find_neighbors(X, None, 5, 2)[0]
    found = (rows[:, :, None] == true[:, None]).any(axis=2).mean()
    assert wanted - 0.01 < found < 0.99
    assert stated == pytest.approx(found, abs=0.025)
    assert np.allclose(distances, np.linalg.norm(X[:, None] - X[rows], axis=2))
    assert_array_equal(rows, _core.find_most_neighbors(X, 5, wanted, 1)[0])


def test_a_table_too_large_for_the_cache_is_searched_exactly():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(9, 90))[rng.integers(9, size=9001)] + rng.normal(size=(9001, 90))
    expected = NearestNeighbors(n_neighbors=3).fit(X).kneighbors(return_distance=False)
    assert_array_equal(_core.find_neighbors(X, None, 3, 2)[0], expected)
