"""The passes over dense and sparse tables, against NumPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from fewlabel import _core
from fewlabel._preprocessing.matrix import sparse_columns
from tables import awkward_tables

TYPES = st.sampled_from([np.float32, np.float64])


def forms(X):
    return X.copy(), sparse.csr_array(X)


def in_place_of(table, values):
    if not sparse.issparse(table):
        return values
    return sparse.csr_array((values, table.indices, table.indptr), table.shape).toarray()


def with_gaps(X):
    return np.where(np.random.default_rng(0).random(X.shape) < 0.1, np.nan, X).astype(X.dtype)


@given(awkward_tables(max_rows=300), TYPES)
def test_column_moments_skip_gaps_and_count_unstored_zeros(table, dtype):
    X = with_gaps(table[0].astype(dtype))
    held = np.ma.masked_invalid(X.astype(float))
    expected = [held.min(0), held.max(0), held.mean(0), held.std(0), np.isnan(X).sum(0)]
    for form in forms(X):
        found = _core.column_moments(form, 2)
        assert_allclose(found, [np.ma.filled(row, 0) for row in expected], rtol=1e-6, atol=1e-8)
        assert_array_equal(found, _core.column_moments(form, 1))


@given(awkward_tables(), TYPES, st.booleans())
def test_columns_are_taken_as_by_numpy(table, dtype, widened):
    X = table[0].astype(dtype)
    columns = np.arange(0, X.shape[1], 2)
    expected = X[:, columns].astype(float if widened else dtype)
    assert_array_equal(_core.take_columns(X, columns, widened, 2), expected, strict=True)
    with pytest.raises(ValueError, match="out of range"):
        _core.take_columns(X, columns + X.shape[1], widened, 2)


@given(awkward_tables(), TYPES)
def test_row_sums_weigh_the_values_and_the_gaps(table, dtype):
    X = with_gaps(table[0].astype(dtype))
    weights = np.arange(X.shape[1]) / 2
    for form in forms(X):
        expected = np.nan_to_num(X) @ weights, np.isnan(X) @ weights
        assert_allclose(_core.row_sums(form, weights, 2), expected, atol=1e-9)


@given(awkward_tables(), TYPES)
def test_logs_keep_signs_gaps_and_the_last_columns(table, dtype):
    X = with_gaps(table[0].astype(dtype))
    factors, n_logged = np.arange(len(X)) / 3, (X.shape[1] + 1) // 2
    expected = np.sign(X) * np.log1p(np.abs(X) * factors[:, None])
    expected[:, n_logged:] = X[:, n_logged:]
    for form in forms(X):
        found = _core.take_logs(form, factors, n_logged, 2)
        assert found.dtype == dtype
        assert_allclose(in_place_of(form, found), expected, rtol=1e-6)


@given(awkward_tables(), TYPES)
def test_maps_of_a_sparse_table_are_less_that_of_zero(table, dtype):
    X = table[0].astype(dtype)
    reference, padded = X[::2].astype(float), np.r_[X, np.zeros((1, X.shape[1]))]
    below, equal = (reference < padded[:, None]).sum(1), (reference == padded[:, None]).sum(1)
    offsets, widths = reference[0], 1 + np.arange(X.shape[1]) / 4
    maps = [
        (
            _core.mid_ranks,
            [np.sort(reference.T.copy())],
            (below + equal / 2) / len(reference) - 0.5,
        ),
        (_core.standardise, [offsets, widths, 2.0], ((padded - offsets) / widths).clip(-2, 2)),
    ]
    for kernel, arguments, expected in maps:
        for form in forms(X):
            found = in_place_of(form, kernel(form, *arguments, 2))
            zero = expected[-1] * sparse.issparse(form)
            assert_allclose(found + zero, expected[:-1], atol=1e-6)


@given(awkward_tables(max_rows=600), TYPES)
def test_products_are_those_of_numpy_on_any_thread_count(table, dtype):
    X, random = table[0].astype(dtype), np.random.default_rng(0)
    right, left = random.normal(size=(X.shape[1], 70)), random.normal(size=(len(X), 70))
    form, slack = sparse.csr_array(X), 1e4 * np.finfo(dtype).eps * np.abs(X).max()
    for B, transposed, expected in [(right, False, X @ right), (left, True, X.T @ left)]:
        found = _core.product(form, B, transposed, 2)
        assert found.dtype == dtype
        assert_allclose(found, expected, atol=slack)
        assert_array_equal(found, _core.product(form, B, transposed, 1))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_products_are_exact_at_every_width_of_a_panel(dtype, instruction_set):
    random = np.random.default_rng(0)
    X = random.integers(3, size=(20, 20)).astype(dtype)
    for width in range(1, 140):
        B = random.integers(9, size=(20, width)).astype(dtype)
        assert_array_equal(_core.product(sparse.csr_array(X), B, False, 2), X @ B)
        assert_array_equal(_core.product(sparse.csr_array(X), B, True, 2), X.T @ B)


@given(awkward_tables(), TYPES, st.booleans())
def test_row_moments_are_plain_sums(table, dtype, is_logged):
    X = table[0].astype(dtype)
    x, profile = X.astype(float), np.arange(X.shape[1]) / 3
    unlogged = np.expm1(np.abs(x).clip(max=40)) * is_logged
    expected = np.sum([x, x**2, x * profile, unlogged, unlogged**2], axis=2)
    for form in forms(X):
        assert_allclose(_core.row_moments(form, profile, is_logged, 2), expected, atol=1e-9)


@given(awkward_tables(), TYPES)
def test_each_group_has_its_extremes(table, dtype):
    X, groups = with_gaps(table[0].astype(dtype)), table[1] - 1
    lows = [np.fmin.reduce(X[groups == group], initial=np.inf) for group in range(3)]
    highs = [np.fmax.reduce(X[groups == group], initial=-np.inf) for group in range(3)]
    for form in forms(X):
        assert_array_equal(_core.group_extremes(form, groups, 3, 2), [lows, highs])


@given(awkward_tables(max_rows=300))
def test_columns_are_sorted_and_shaped_as_by_numpy(table):
    X = table[0]
    assert_array_equal(_core.sort_columns(with_gaps(X), 2), np.sort(with_gaps(X), axis=0))
    offsets = np.where(np.ptp(X, axis=0) > 0, X - X.mean(axis=0), np.nan)
    skews = (offsets**3).mean(axis=0) / offsets.std(axis=0) ** 3
    counts = np.sum([np.abs(X), X != 0, (X != 0) & (X != 1)], axis=1)
    assert_allclose(_core.column_shapes(X, 2), [skews, *counts], atol=1e-5)


@given(awkward_tables(), TYPES, st.booleans())
def test_some_columns_are_copied_without_their_zeros(table, dtype, widened):
    X = with_gaps(table[0].astype(dtype))
    columns = np.flatnonzero(np.arange(X.shape[1]) % 3 != 1)
    for form in forms(X):
        found = sparse_columns(form, columns, 2, widened)
        assert found.dtype == (float if widened else dtype)
        assert found.nnz == np.count_nonzero(X[:, columns])
        assert_array_equal(found.toarray(), X[:, columns])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_logged_counts_come_back_whole(dtype):
    counts = np.random.default_rng(0).geometric(0.2, (9, 31)) - 1
    logged = np.c_[np.log2(1 + counts[:, :20]), counts[:, 20:]].astype(dtype)
    for form in forms(logged):
        assert_array_equal(in_place_of(form, _core.undo_logs(form, np.log(2), 20, 2)), counts)


@pytest.mark.parametrize(
    ("part", "place", "value", "cause"),
    [
        ("indices", 0, 3, "column that it lacks"),
        ("indices", 0, -1, "column that it lacks"),
        ("indptr", 1, 9, "in order"),
        ("indptr", 3, 2, "in order"),
    ],
)
def test_a_malformed_sparse_table_is_refused(part, place, value, cause):
    X = sparse.csr_array(np.eye(3))
    getattr(X, part)[place] = value
    with pytest.raises(ValueError, match=cause):
        _core.column_moments(X, 1)


def test_columns_out_of_order_are_refused():
    with pytest.raises(ValueError, match="not in order"):
        _core.column_moments(sparse.csr_array(np.ones((2, 3)))[:, [2, 0]], 1)
