"""No call into the core may crash the process."""

import numpy as np
import pytest

from fewlabel import _core

X = np.random.default_rng(0).random((6, 3))
y = np.arange(6) % 2
held = np.ones((6, 3), dtype=bool)
near = np.zeros((6, 2), dtype=np.int64)
with_nan = np.where(X > 0.8, np.nan, X)
unaligned = np.frombuffer(bytes(X.nbytes + 1), offset=1).reshape(X.shape)


def reduct(X=X, y=y, measure="entropy", radius=0.1, threads=1, **options):
    return _core.find_reduct(X, y, measure, radius, threads=threads, **options)


def propagate(weights=(1.0, 1.0), targets=(1, 0), starts=(0, 1, 2), sources=X[:2], leak=0):
    edges = np.array(weights), np.array(targets, dtype=np.int32), np.array(starts)
    return _core.propagate(*edges, np.array([True, False]), sources, X[:2], leak, 1e-6, 9, 1)


def search(relevance=(0.5, 0.4), leaders=(0, 0), most=2, draw=lambda _: 0):
    bins = np.array([y, y])
    return _core.search_subsets(bins, np.array(relevance), np.array(leaders), most, 2, draw, list)


BAD_CALLS = [
    (lambda: _core.lasso_codes(X, 0.1, 1), "square"),
    (lambda: _core.lasso_codes(X @ with_nan.T, 0.1, 1), "NaN"),
    (lambda: _core.lasso_codes(X @ X.T, np.nan, 1), "penalty"),
    (lambda: _core.simplex_weights(X, near + 6, 1), "out of range"),
    (lambda: _core.simplex_weights(X, near[1:], 1), "each point"),
    (lambda: _core.simplex_weights(X, near[:, :0], 1), "each point"),
    (lambda: _core.simplex_weights(with_nan, near, 1), "NaN"),
    (lambda: _core.supervised_bins(X, y - 1), "out of range"),
    (lambda: _core.supervised_bins(X[:0], y[:0]), "no rows"),
    (lambda: _core.supervised_bins(with_nan, y), "NaN"),
    (lambda: _core.mutual_information(near.T - 1, y), "out of range"),
    (lambda: _core.mutual_information(near.T[:0], y), "needs a feature"),
    (lambda: _core.symmetric_uncertainty(near, y), "length 2"),
    (lambda: _core.group_features(near, X[0], 1), "length 6"),
    (lambda: search(relevance=(0.5, np.nan)), "relevance"),
    (lambda: search(leaders=(1, 0)), "no feature leads"),
    (lambda: search(most=0), "max_features"),
    (lambda: search(draw=lambda size: size), "out of range"),
    (lambda: _core.mid_ranks(X, X, 1), "for each column"),
    (lambda: _core.mid_ranks(X, np.empty((3, 0)), 1), "for each column"),
    (lambda: _core.select_features(X, y[1:], 1, 1, 1, 1), "length 6"),
    (lambda: _core.select_features(X, 0 * y, 1, 1, 1, 1), "fewer than two classes"),
    (lambda: _core.select_features(X[:, :0], y, 1, 1, 1, 1), "no columns"),
    (lambda: _core.select_features(with_nan, y, 1, 1, 1, 2), "NaN"),
    (lambda: _core.select_features(X, y, 1, np.nan, 1, 1), "redundancy"),
    (lambda: _core.label_safely(X[1:], held, 2, 2, None, False), "a row for each"),
    (lambda: _core.label_safely(X, held, 7, 2, None, False), "two rows"),
    (lambda: _core.label_safely(X, held, 2, 0, None, False), "folds"),
    (lambda: _core.label_safely(X, held, 2, 2, 0.0, False), "ridge"),
    (lambda: _core.label_safely(with_nan, held, 2, 2, 1.0, False), "NaN"),
    (lambda: _core.label_safely(X, ~held, 2, 2, 1.0, False), "no candidate"),
    (lambda: propagate(weights=(1.0,)), "length 1"),
    (lambda: propagate(weights=(-1.0, 1.0)), "negative or not finite"),
    (lambda: propagate(weights=(0.0, 0.0)), "no edge"),
    (lambda: propagate(targets=(2, 0)), "out of range"),
    (lambda: propagate(starts=(0, 3, 2)), "row starts"),
    (lambda: propagate(starts=(0, 2)), "length 3"),
    (lambda: propagate(sources=X), "same shape"),
    (lambda: propagate(sources=X[:2] + np.nan), "too wide a range"),
    (lambda: propagate(leak=-1), "must not be negative"),
    (lambda: _core.symmetric_graph(near + 6, X[:, :2], 1), "out of range"),
    (lambda: _core.symmetric_graph(near, X, 1), "same shape"),
    (lambda: reduct(X=X[0]), "two dimensions"),
    (lambda: reduct(X=X[:0], y=y[:0]), "no row has a label"),
    (lambda: reduct(X=with_nan), "NaN"),
    (lambda: reduct(X=X + np.inf), "infinity"),
    (lambda: reduct(X=np.sign(X - 0.5) * 1e308), "range"),
    (lambda: reduct(X=unaligned), "aligned"),
    (lambda: reduct(y=y[1:]), "length 6"),
    (lambda: reduct(y=y - 5), "no row has a label"),
    (lambda: reduct(measure="gini"), "unknown measure"),
    (lambda: reduct(radius=np.nan), "radius"),
    (lambda: reduct(threads=0), "threads"),
    (lambda: reduct(threads=10**6), "threads"),
    (lambda: reduct(max_features=0), "max_features"),
    (lambda: reduct(max_pairs=2**40), "max_pairs"),
    (lambda: _core.loss_of(X, y, [3], "entropy", 0.1, 1), "out of range"),
    (lambda: _core.loss_of(X, y, [-1], "entropy", 0.1, 1), "out of range"),
    (lambda: _core.disambiguate_globally(~held), "no candidate"),
    (lambda: _core.disambiguate_globally(np.full((2, 2), 7, np.uint8).view(bool)), "bytes"),
    (lambda: _core.disambiguate_locally(held, y + 5, near, 1), "out of range"),
    (lambda: _core.disambiguate_locally(held, y, near - 1, 1), "out of range"),
    (lambda: _core.disambiguate_locally(held, y[1:], near, 1), "length 6"),
    (lambda: _core.find_neighbors(X, None, 0, 1), "between 1"),
    (lambda: _core.find_neighbors(X, None, 6, 1), "fewer points"),
    (lambda: _core.find_neighbors(X, X[:, :2], 1, 1), "same number of columns"),
    (lambda: _core.find_neighbors(X[:, :0], None, 1, 1), "at least one"),
    (lambda: _core.find_neighbors(with_nan, None, 1, 2), "NaN"),
    (lambda: _core.find_neighbors(X, with_nan, 1, 2), "NaN"),
    (lambda: _core.cover_weights(with_nan, X[:, 0], y > 0, 2), "finite"),
    (lambda: _core.cover_weights(X, X[0], y > 0, 2), "length 6"),
    (lambda: _core.match_points(X, X[:, :2], X[0], 1, 1, 1), "same columns"),
    (lambda: _core.match_points(X, X[:2], X[0], 3, 1, 1), "out of range"),
    (lambda: _core.match_points(X, with_nan, X[0], 1, 1, 1), "NaN"),
    (lambda: _core.tame_ranges(X, X[1:], held[0], 20), "one shape"),
    (lambda: _core.neighbor_spread(X, near + 6, 1), "out of range"),
    (lambda: _core.neighbor_spread(X, near[:, :1], 1), "two neighbours"),
]


@pytest.mark.parametrize(("call", "cause"), BAD_CALLS)
def test_bad_calls_raise(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_extreme_radii_and_no_columns_are_harmless():
    assert reduct(radius=np.inf)[1] == pytest.approx([3 * np.log(2)])
    assert reduct(radius=0)[1] == [0]
    assert reduct(X=X[:, :0])[0] == []


def test_an_error_in_a_callback_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        reduct(on_feature=lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        search(draw=lambda _: 1 / 0)
