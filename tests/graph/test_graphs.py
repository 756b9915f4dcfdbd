import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import nnls
from scipy.sparse import csr_array
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import normalize

import oracles
from fewlabel import GraphPropagation, MetricPropagation, _core
from fewlabel._graph import coding_graphs, distance_graphs
from fewlabel.evaluation import LabeledKFold
from tables import clusters, weak_names

GRAPHS = ["knn", "epsilon", "heat", "linear", "sparse", "low_rank"]
POINTS = np.random.default_rng(0).normal(size=(25, 4))
UNIT_ROWS = normalize(POINTS - POINTS.mean(axis=0))
SQUARES = oracles.squared_distances(POINTS, POINTS) + np.diag([np.inf] * 25)
X, y = clusters()
TRUTH, GIVEN = weak_names(y)


def assert_proportional(graph, expected, atol=1e-9):
    assert_allclose(graph.toarray() / graph.max(), expected / expected.max(), atol=atol)


def test_knn_weights():
    reach = np.sort(SQUARES, axis=1)[:, [4]]
    W = np.exp(-4 * SQUARES / reach) * (reach >= SQUARES)
    assert_proportional(distance_graphs.knn_graph(POINTS, 5, 1), W + W.T)


def test_epsilon_and_heat_weights():
    assert_proportional(distance_graphs.epsilon_graph(POINTS, 1, 2.5, 1), 1.0 * (SQUARES <= 6.25))
    assert_proportional(distance_graphs.heat_graph(POINTS, 1, 2.0, 1), np.exp(-SQUARES))


def test_linear_weights_rebuild_a_row_best():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(200, 3))
    neighbors = rng.integers(0, 200, (200, 10))
    offsets, found = (
        points[neighbors] - points[:, None],
        _core.simplex_weights(points, neighbors, 2),
    )
    for rows, weights in zip(offsets, found, strict=True):
        ridge = np.sqrt(1e-3 * np.sum(rows**2)) * np.eye(10)
        expected = nnls(np.r_[rows.T, ridge, np.ones((1, 10))], np.eye(14)[13])[0]
        assert_allclose(weights, expected / expected.sum(), atol=1e-7)


def test_sparse_weights_solve_the_lasso():
    codes = cp.Variable((25, 25), nonneg=True)
    loss = cp.sum_squares(UNIT_ROWS - codes @ UNIT_ROWS) / 2 + 0.1 * cp.sum(codes)
    cp.Problem(cp.Minimize(loss), [cp.diag(codes) == 0]).solve(cp.CLARABEL)
    assert_proportional(
        coding_graphs.sparse_graph(POINTS, 0.1, 1), codes.value + codes.value.T, 2e-3
    )


def test_sparse_weights_are_optimal_on_tied_rows(monkeypatch):
    monkeypatch.setattr(coding_graphs, "without_loops", lambda codes: codes)
    tied = np.random.default_rng(0).integers(0, 2, (150, 6)).astype(float)
    rows, codes = normalize(tied - tied.mean(axis=0)), coding_graphs.sparse_graph(tied, 0.05, 2)
    slopes = (rows - codes @ rows) @ rows.T - 0.05
    np.fill_diagonal(slopes, 0)
    assert slopes.max() < 1e-8
    assert_allclose(slopes[codes > 0], 0, atol=1e-8)
    assert not codes.diagonal().any()


def test_low_rank_codes_reach_the_convex_optimum():
    def loss(codes):
        return cp.normNuc(codes) + 0.3 * cp.sum(cp.norm(UNIT_ROWS.T - UNIT_ROWS.T @ codes, axis=0))

    best = cp.Problem(cp.Minimize(loss(cp.Variable((25, 25))))).solve(cp.SCS)
    assert loss(coding_graphs.low_rank_codes(POINTS, 0.3)).value == pytest.approx(best, rel=1e-3)


@pytest.mark.filterwarnings("ignore:No label reaches")
@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("graph", GRAPHS)
def test_every_graph_labels_well_in_any_units(graph, scale):
    model = GraphPropagation(graph=graph, scale=scale).fit(X, GIVEN)
    assert np.mean(model.transduction_ == TRUTH) > 0.9
    assert_array_equal(model.predict(X), model.transduction_)
    moved = GraphPropagation(graph=graph, scale=scale).fit(1e-9 * (X - 500), GIVEN)
    assert_allclose(moved.label_distributions_, model.label_distributions_, atol=1e-3)


@pytest.mark.filterwarnings("ignore:No label reaches")
@pytest.mark.parametrize("graph", GRAPHS)
def test_rows_repeated_more_often_than_k_change_nothing(graph):
    once = GraphPropagation(graph=graph).fit(X, GIVEN)
    often = GraphPropagation(graph=graph).fit(np.tile(X, (15, 1)), [None] * (14 * 90) + GIVEN)
    assert_array_equal(often.transduction_, np.tile(once.transduction_, 15))


@pytest.mark.parametrize("graph", GRAPHS)
def test_a_table_of_one_repeated_row_shares_out_its_labels(graph):
    model = GraphPropagation(graph=graph).fit(np.ones((5, 2)), [0, 1, 1, 1, -1])
    assert_allclose(model.label_distributions_[4], [0.25, 0.75])


@pytest.mark.parametrize("graph", ["heat", "sparse", "low_rank", "epsilon"])
def test_graphs_of_all_pairs_refuse_tall_tables(graph):
    tall = np.random.default_rng(0).random((6000, 2))
    with pytest.raises(ValueError, match=r"at most [\d,]+.*graph='knn'"):
        GraphPropagation(graph=graph, width=10).fit(tall, np.arange(6000) % 2)


@pytest.mark.parametrize("form", [np.array, csr_array])
@pytest.mark.parametrize(
    ("weights", "cause"),
    [
        ([[0, 1, 1], [1, 0, 1]], "must be square"),
        ([[0, -1], [-1, 0]], "Negative values"),
        ([[0, np.nan], [1, 0]], "NaN or infinity"),
        ([[0, np.inf], [1, 0]], "NaN or infinity"),
    ],
)
def test_a_bad_precomputed_graph_is_refused_by_name(form, weights, cause):
    with pytest.raises(ValueError, match=f"(?=.*precomputed graph).*{cause}"):
        GraphPropagation(graph="precomputed").fit(form(weights), [0, 1])


def test_a_precomputed_graph_predicts_and_cross_validates():
    W = np.exp(-oracles.squared_distances(X, X) / 20)
    model = GraphPropagation(graph="precomputed", priors=[1, 2, 1])
    assert cross_val_score(model, W, GIVEN, cv=LabeledKFold(3)).min() == 1
    assert (W.diagonal() == 1).all()
    with pytest.warns(UserWarning, match="1 new rows have no edge"):
        assert model.fit(W, GIVEN).predict_proba(np.zeros((1, 90))).tolist() == [[0.25, 0.5, 0.25]]


@pytest.mark.parametrize("distance", [1e3, 1e30, 1e200])
@pytest.mark.parametrize("model", [GraphPropagation(), MetricPropagation(max_iter=2)], ids=repr)
def test_a_far_new_row_takes_the_class_on_its_side(model, distance):
    far = distance * np.array([X[y == code].mean(axis=0) - X.mean(axis=0) for code in range(3)])
    assert model.fit(X, GIVEN).predict(far).tolist() == ["a", "b", "c"]
