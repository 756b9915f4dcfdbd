"""The fits of the members and the stack, and Ward's tree, against plain NumPy and SciPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster.hierarchy import ward
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import logsumexp, softmax

from fewlabel import _core

SEEDS = st.integers(0, 10**6)


def problem(seed, ambiguous):
    rng = np.random.default_rng(seed)
    n_rows, n_columns, n_classes = rng.integers([5, 1, 2], [150, 20, 7])
    y = rng.integers(n_classes, size=n_rows)
    X = rng.normal(size=(n_classes, n_columns))[y] + rng.normal(size=(n_rows, n_columns))
    return X, np.eye(n_classes, dtype=bool)[y] | (rng.random((n_rows, n_classes)) < 0.2 * ambiguous)


@given(SEEDS, st.booleans(), st.sampled_from([0.1, 1, 30]))
def test_no_nearby_logistic_model_has_a_clearly_lower_loss(seed, ambiguous, size):
    X, held = problem(seed, ambiguous)
    design, penalty = np.c_[size * X, np.ones(len(X))], np.r_[np.full(X.shape[1], 2), 0.1][:, None]

    def loss(flat):
        weights = flat.reshape(len(penalty), -1)
        logits = design @ weights
        inside = np.where(held, logits, -np.inf)
        value = np.sum(logsumexp(logits, axis=1) - logsumexp(inside, axis=1))
        slopes = design.T @ (softmax(logits, axis=1) - softmax(inside, axis=1)) + penalty * weights
        return value + np.sum(penalty * weights**2) / 2, slopes.ravel()

    found = _core.fit_logistic(size * X, held, 2, 0.1).ravel()
    best = minimize(loss, found, jac=True, method="L-BFGS-B", options={"maxiter": 20}).fun
    assert loss(found)[0] <= best * 1.002


@given(SEEDS, st.booleans(), st.booleans())
def test_the_mixture_takes_the_steps_of_em(seed, ambiguous, all_start):
    X, held = problem(seed, ambiguous)
    n, (sphere, softening, trust) = len(X) // 3, (0.4, 1.5, 0.7)
    start, odds = held[:n] / held[:n].sum(axis=1)[:, None], np.where(held[:n], 0, -4.0)
    row_weights, shares = np.where(np.arange(len(X)) < n, 1, 0.3), np.zeros(held.shape)
    start = held / held.sum(axis=1)[:, None] if all_start else start
    shares[: len(start)] = start
    for step in range(4):
        sizes = row_weights @ shares + 1e-3
        means = shares.T * row_weights @ X / sizes[:, None]
        between = (step > 0 or all_start) * means.T * sizes @ means
        within = (X.T * row_weights @ X - between) / row_weights.sum()
        ball = (sphere * within.diagonal().mean() + 1e-9) * np.eye(len(within))
        slopes = np.linalg.solve((1 - sphere) * within + ball, means.T) / softening
        labelled = shares[:n].sum(axis=0) + 1
        priors = trust * labelled / labelled.sum() + (1 - trust) * (sizes + 1) / (sizes + 1).sum()
        intercepts = np.log(priors) / softening - np.sum(means.T * slopes, axis=0) / 2
        logits = X @ slopes + intercepts
        logits[:n] += odds
        shares = softmax(logits, axis=1)
    found = _core.fit_mixture(X, start, odds, 4, 0.3, sphere, softening, trust)
    assert_allclose(found, np.vstack([slopes, intercepts]), rtol=1e-7, atol=1e-8)


@given(SEEDS, st.sampled_from([1e-30, 1, 1e30]))
def test_wards_tree_has_scipys_heights_and_sizes(seed, size):
    X = size * (problem(seed, False)[0] + 100)
    found, expected = _core.ward_tree(X, 2), ward(X)
    assert_allclose(np.sort(found[:, 2]), expected[:, 2], rtol=1e-4, atol=1e-6 * size)
    assert sorted(found[:, 3]) == sorted(expected[:, 3])
    sizes = _core.cluster_sums(found[:, :2].astype(int), np.ones((len(X), 1)))
    assert_array_equal(sizes[len(X) :, 0], found[:, 3])


def test_no_instruction_set_changes_a_bit(monkeypatch):
    (X, held), results = problem(3, True), []
    for name in _core.supported_instruction_sets():
        monkeypatch.setenv("FEWLABEL_SIMD", name)
        mixture = _core.fit_mixture(X, held[:9] / 1, np.zeros(held[:9].shape), 9, 1, 0.5, 1, 1)
        parts = _core.fit_logistic(X, held, 1, 1), mixture, _core.ward_tree(X, 2)
        results.append([part.tolist() for part in parts])
    assert all(result == results[0] for result in results)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda X: _core.fit_logistic(X, X[1:] > 0, 1, 1), "needs candidates"),
        (lambda X: _core.fit_logistic(X, X > 1, 1, 1), "no candidate"),
        (lambda X: _core.fit_logistic(X, X > 0, 0, 1), "positive"),
        (lambda X: _core.fit_mixture(X[1:], X, X, 1, 1, 1, 1, 1), "each labelled row"),
        (lambda X: _core.fit_stack_weights(X, X > 0, X[0], 1), "each row and class"),
        (lambda X: _core.fit_stack_weights(X, X[:1] > 0, X[0], 0), "positive"),
        (lambda X: _core.mean_chances(X[0], X, X[1:]), "one row"),
        (lambda X: _core.draw_chances(X[0], X, X, np.arange(1, 4)), "out of range"),
        (lambda X: _core.select_forward(X, np.arange(3) - 1, X, np.arange(3), 1, 1), "range"),
        (lambda X: _core.select_forward(X, np.arange(3), X[:, 1:], np.arange(3), 1, 1), "links"),
        (lambda X: _core.ward_tree(X[:0], 1), "from 1"),
        (lambda X: _core.ward_tree(X * np.nan, 1), "finite"),
    ],
)
def test_what_does_not_fit_together_is_refused(call, cause):
    with pytest.raises(ValueError, match=cause):
        call(np.eye(3))


@given(SEEDS, st.booleans(), st.sampled_from([0.01, 1, 100]))
def test_no_other_weights_of_a_stack_have_a_lower_loss(seed, ambiguous, trust):
    held, rng = problem(seed, ambiguous)[1], np.random.default_rng(seed)
    scores = rng.normal(size=(4, 1, 1)) * held + rng.normal(size=(4, *held.shape))
    start = rng.random(4)

    def loss(weights):
        logits = np.tensordot(weights, scores, 1)
        value = logsumexp(logits, axis=1) - logsumexp(np.where(held, logits, -np.inf), axis=1)
        return value.sum() + trust * np.sum((weights - start) ** 2)

    found = _core.fit_stack_weights(scores.reshape(4, -1), held, start, trust)
    assert found.min() >= 0
    assert loss(found) <= minimize(loss, found, bounds=[(0, None)] * 4).fun * (1 + 1e-6)


@given(SEEDS, st.booleans())
def test_chances_are_those_of_a_softmax_for_each_sharpness(seed, by_row):
    held, rng = problem(seed, True)[1], np.random.default_rng(seed)
    scores, sharpness = rng.normal(size=held.shape), rng.lognormal(0, 2, 7)
    offsets = np.where(held, rng.normal(size=held.shape), -np.inf)[: len(held) if by_row else 1]
    codes = rng.integers(held.shape[1], size=len(held))
    each = softmax(sharpness[:, None, None] * scores + offsets, axis=2)
    drawn = _core.draw_chances(sharpness, scores, offsets, codes)
    assert_allclose(drawn, each[:, np.arange(len(held)), codes], atol=1e-12)
    assert_allclose(_core.mean_chances(sharpness, scores, offsets), each.mean(axis=0), atol=1e-12)


@given(SEEDS, st.booleans(), st.integers(1, 3))
def test_forward_selection_adds_the_column_that_lowers_the_ridge_loss_most(seed, thin, n_batches):
    (X, held), rng = problem(seed, False), np.random.default_rng(seed)
    X = X * (rng.random(X.shape) < 0.7)
    batches, sources = rng.integers(n_batches, size=len(X)), rng.integers(9, size=X.shape[1])
    centred = X - np.array([X[batches == batch].mean(axis=0) for batch in batches])
    links, covariance = held.T @ centred / len(X), centred.T @ centred / len(X)

    def explained(columns):
        inner = covariance[np.ix_(columns, columns)] + 0.5 * np.eye(len(columns))
        return np.trace(links[:, columns] @ np.linalg.solve(inner, links[:, columns].T))

    found = _core.select_forward(csr_array(X) if thin else X, batches, links, sources, 5, 0.5)
    assert len(found) == len(set(sources[found])) == min(5, len(set(sources)))
    for step, column in enumerate(found):
        others = np.flatnonzero(~np.isin(sources, sources[found[:step]]))
        best = max(explained([*found[:step], other]) for other in others)
        assert explained([*found[:step], column]) >= best - 1e-12
