import tracemalloc
from itertools import combinations

import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning

from fewlabel import GraphPropagation, MetricPropagation
from fewlabel._graph import metric_propagation
from fewlabel._graph.metric import blended, learn_factor
from fewlabel._graph.rules import Propagator
from tables import clusters, weak_names

LITERAL = {"graph": "softmax", "blend": 1, "ridge": 1e-6}
LITERAL |= dict.fromkeys(["per_class", "accumulate", "average", "class_mass"], False)


@pytest.mark.slow
@pytest.mark.parametrize(("rows", "columns", "ridge"), [(12, 3, 1e-9), (12, 4, 1), (5, 4, 0.1)])
@pytest.mark.parametrize("seed", range(3))
def test_metric_matches_a_convex_solver(seed, rows, columns, ridge):
    X, y = np.random.default_rng(seed).normal(size=(rows, columns)), np.arange(rows) % 3
    pairs = list(combinations(range(rows), 2))
    scatter = sum(np.outer(X[i] - X[j], X[i] - X[j]) for i, j in pairs if y[i] == y[j])
    scatter += ridge * np.trace(scatter) / columns * np.eye(columns)
    apart = [X[i] - X[j] for i, j in pairs if y[i] != y[j]]
    A = cp.Variable((columns, columns), PSD=True)
    objective = cp.Maximize(sum(cp.sqrt(gap @ A @ gap) for gap in apart))
    best = cp.Problem(objective, [cp.trace(A @ scatter) <= 1]).solve(cp.CLARABEL)

    factor = learn_factor(X, y, ridge, per_class=False, tol=1e-12)
    assert np.trace(factor.T @ scatter @ factor) == pytest.approx(1)
    assert np.linalg.norm(apart @ factor, axis=1).sum() == pytest.approx(best, rel=1e-5)
    assert_allclose(factor @ factor.T, A.value, atol=2e-2 * np.abs(A.value).max())


def test_metrics_for_each_class_keep_every_direction_that_parts_classes():
    y = np.arange(40) % 4
    X = np.eye(4)[y] * [9, 8, 7, 6] + np.random.default_rng(0).normal(size=(40, 4))
    strengths = np.linalg.svd(learn_factor(X, y, 1, per_class=True), compute_uv=False)
    assert strengths[2] > 0.5 * strengths[0]


def test_the_low_rank_form_acts_like_its_matrix():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(30, 6))
    first, second = (blended(rng.normal(size=(6, 2)), X, 0.7) for _ in range(2))
    A, B = (metric(np.eye(6)) @ metric(np.eye(6)) for metric in (first, second))
    assert np.sum(first(X) ** 2) == pytest.approx(np.sum(X**2))
    assert first.change_from(second, len(A)) == pytest.approx(
        np.linalg.norm(A - B) / np.linalg.norm(B)
    )


def test_the_metric_finds_the_feature_that_matters():
    rng = np.random.default_rng(0)
    y = np.arange(300) % 2
    X = np.c_[rng.normal(size=(300, 25)), 4 * y + rng.normal(size=300)]
    given = np.where(np.arange(300) < 30, y, -1)
    model = MetricPropagation().fit(X, given)
    assert model.feature_importances_.argmax() == 25
    plain = GraphPropagation().fit(X, given)
    assert np.mean(model.transduction_ == y) > np.mean(plain.transduction_ == y) + 0.03
    assert model.transform(X).var(axis=0).argmax() == 25


@pytest.mark.filterwarnings("ignore:No label reaches")
@pytest.mark.parametrize("rows", [90, 1800])
def test_the_literal_reading_works_on_short_and_tall_tables(rows):
    X, y = clusters(rows)
    truth, given = weak_names(y)
    assert (
        np.mean(MetricPropagation(**LITERAL, max_iter=2).fit(X, given).transduction_ == truth) > 0.9
    )


def test_a_wide_table_needs_no_square_matrix():
    X, y = clusters(45, 20_000)
    tracemalloc.start()
    MetricPropagation(max_iter=2).fit(X, weak_names(y)[1])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * X.nbytes


def test_identical_rows_of_a_class_work_and_every_run_agrees():
    X, y = clusters()
    X[3:12] = np.tile(X[:3], (3, 1))
    given = np.where(np.arange(90) < 12, y, -1)
    first, second = (MetricPropagation(n_picks=0).fit(X, given) for _ in range(2))
    assert_array_equal(first.transduction_, y)
    assert_array_equal(first.label_distributions_, second.label_distributions_)
    assert first.n_iter_ == 2


def test_a_solve_that_fails_in_an_early_round_is_reported(monkeypatch):
    steps = iter([1, 1000, 1000])

    def hurried(graph, method, alpha, tol, _, threads):
        return Propagator(graph, method, alpha, tol, next(steps), threads)

    monkeypatch.setattr(metric_propagation, "Propagator", hurried)
    X = np.random.default_rng(0).normal(size=(200, 2))
    with pytest.warns(ConvergenceWarning, match="in 1 steps: the residual .* Raise n_neighbors"):
        MetricPropagation(max_iter=2).fit(X, [0, 1, *[None] * 198])


def test_a_wide_table_learns_in_its_span_what_it_would_in_full(monkeypatch):
    y = np.arange(45) % 3
    X = np.random.default_rng(0).normal(size=(45, 200)) + (y[:, None] == np.arange(200) % 10)
    given = np.where(np.arange(45) < 9, y, -1)
    spanned = MetricPropagation().fit(X, given)
    monkeypatch.setattr(metric_propagation, "_WIDE", 100)
    full = MetricPropagation().fit(X, given)
    assert spanned.n_iter_ == full.n_iter_
    assert_allclose(spanned.label_distributions_, full.label_distributions_, atol=1e-7)
    assert_allclose(spanned.transform(X + 1), full.transform(X + 1), atol=1e-7)
    assert_allclose(spanned.predict_proba(X[::-1] * 1.1), full.predict_proba(X[::-1] * 1.1), 1e-6)
