import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.sparse import csr_array

from fewlabel import GraphPropagation, _core
from fewlabel._graph import propagation
from fewlabel._graph.distance_graphs import knn_graph, symmetric_graph


def solve(graph, free, sources, fixed, leak=0.0, tol=1e-11, threads=2):
    edges = graph.data, graph.indices.astype(np.int32), graph.indptr
    return _core.propagate(*edges, free, sources, fixed, leak, tol, 1000, threads)


def corner_labels(rows, columns):
    return np.arange(rows) >= columns, np.zeros((rows, columns)), np.eye(rows, columns)


@given(st.integers(0, 10**6), st.integers(1, 40), st.sampled_from([0, 0.01, 5]), st.integers(0, 4))
def test_solution_matches_a_dense_solve(instruction_set, seed, columns, leak, roughness):
    rng = np.random.default_rng(seed)
    n = rng.integers(2, 150)
    W = np.triu(np.eye(n, k=1) + (rng.random((n, n)) < 1 / n), 1) * rng.random((n, n)) ** roughness
    W = W + 1e-4 * (W > 0)
    W += W.T
    free = np.r_[False, rng.random(n - 1) < 0.9]
    sources, fixed = rng.normal(size=(2, n, columns))
    A = np.diag((1 + leak) * W.sum(axis=1)) - W
    expected = fixed.copy()
    pull = sources[free] + W[free][:, ~free] @ fixed[~free]
    expected[free] = np.linalg.solve(A[free][:, free], pull)
    found, _, residual = solve(csr_array(W), free, sources, fixed, leak)
    assert residual <= 1e-11
    assert_allclose(found, expected, atol=1e-6 * np.abs(expected).max())


@pytest.mark.slow
@pytest.mark.parametrize("dimensions", [2, 3, 20])
def test_few_steps_suffice_in_any_dimension(dimensions):
    graph = knn_graph(np.random.default_rng(0).random((15_000, dimensions)), 10, 2)
    problem = corner_labels(15_000, 3)
    found, steps, _ = solve(graph, *problem, tol=1e-6)
    assert steps < 40
    assert_allclose(found, solve(graph, *problem)[0], atol=1e-5)


@pytest.mark.slow
def test_threads_and_instruction_sets_change_no_bit(monkeypatch):
    graph = knn_graph(np.random.default_rng(0).random((4000, 3)), 8, 2)
    results = []
    for name in _core.supported_instruction_sets():
        monkeypatch.setenv("FEWLABEL_SIMD", name)
        results += [solve(graph, *corner_labels(4000, 29), threads=count)[0] for count in (1, 3)]
    assert all(np.array_equal(result, results[0]) for result in results)


@given(st.integers(0, 10**6), st.integers(1, 6))
def test_symmetric_graph_is_the_mean_of_both_directions(seed, k):
    rng = np.random.default_rng(seed)
    neighbors = np.argsort(rng.random((12, 12)) + np.eye(12), axis=1)[:, :k]
    weights = rng.integers(0, 3, (12, k)).astype(float)
    W = np.zeros((12, 12))
    np.put_along_axis(W, neighbors, weights, axis=1)
    graph = symmetric_graph(neighbors, weights, 2)
    assert_allclose(graph.toarray(), (W + W.T) / 2)
    assert graph.nnz == np.count_nonzero(W + W.T)


@given(st.integers(0, 10**6), st.integers(1, 30))
def test_components_are_numbered_by_their_first_nodes(seed, n):
    links = np.random.default_rng(seed).random((n, n)) < 0.7 / n
    graph = csr_array((links | links.T).astype(float))
    joined = np.linalg.matrix_power(graph.toarray() + np.eye(n), n) > 0
    expected = np.unique(joined.argmax(axis=1), return_inverse=True)[1]
    assert _core.components(graph.data, graph.indices, graph.indptr).tolist() == expected.tolist()


def test_first_copies_ignore_the_sign_of_zero():
    rows = np.array([[0.0, 1], [2, 3], [-0.0, 1], [2, 3], [3, 2]])
    assert _core.first_copies(rows, 1).tolist() == [0, 1, 0, 1, 4]


def test_the_order_of_a_large_graphs_nodes_changes_no_score(monkeypatch):
    X = np.random.default_rng(0).random((41_000, 2))
    X[-9:] = X[:9]
    y = np.where(np.arange(len(X)) < 30, X[:, 0] > 0.5, -1)
    found = GraphPropagation(n_neighbors=15).fit(X, y)
    assert len(found._points) > propagation._MOST_CACHED
    monkeypatch.setattr(propagation, "_MOST_CACHED", 10**6)
    wanted = GraphPropagation(n_neighbors=15).fit(X, y)
    assert_allclose(found.label_distributions_, wanted.label_distributions_, atol=1e-4)
    assert_allclose(found.predict_proba(X[:50] / 2), wanted.predict_proba(X[:50] / 2), atol=1e-4)


def test_a_recall_below_one_needs_the_neighbour_graph():
    X, y = np.eye(4), [0, 1, -1, -1]
    assert GraphPropagation(recall=0.5).fit(X, y).recall_ == 1
    with pytest.raises(ValueError, match="needs graph='knn'"):
        GraphPropagation(graph="heat", recall=0.5).fit(X, y)
