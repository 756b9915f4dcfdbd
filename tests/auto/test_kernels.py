import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.spatial.distance import cdist, pdist
from scipy.stats import rankdata
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge as ReferenceRidge
from sklearn.preprocessing import scale

from fewlabel._auto.members import ridge
from fewlabel._auto.members.kernels import KernelRidge
from fewlabel._auto.members.registry import MEMBERS
from fewlabel._auto.members.training import training_set
from fewlabel._auto.pipeline import prepare
from fewlabel._auto.select.forward import _PENALTY, forward_places
from fewlabel._auto.space.principal_axes import iterated_axes
from fewlabel._auto.space.representation import Representation
from fewlabel._base.labels import parse_labels
from fewlabel._preprocessing.matrix import Shifted
from fewlabel._preprocessing.stage import Preprocessed

rng = np.random.default_rng(0)
SHAPES = [(40, 5), (20, 90)]


def whole(X):
    return Preprocessed(X, np.zeros(len(X)), np.empty(0, np.int64))


@pytest.mark.parametrize("shape", SHAPES)
def test_coordinates_keep_distances_to_the_sample(shape):
    sample, new = np.exp(rng.normal(size=shape)), np.exp(rng.normal(size=(4, shape[1])))
    fitted = Representation.fit(whole(sample), 0, 1)[0]
    scaled = (np.r_[sample, new] - sample.mean(axis=0)) / sample.std(axis=0) / np.sqrt(shape[1])
    places = fitted.transform(whole(np.r_[sample, new]), 1).coordinates["standard"]
    rows = slice(len(sample))
    assert_allclose(cdist(places, places[rows]), cdist(scaled, scaled[rows]), atol=1e-8)
    ranks = fitted.transform(whole(sample), 1).coordinates["ranks"]
    expected = pdist(rankdata(sample, axis=0))
    assert_allclose(pdist(ranks) / pdist(ranks).sum(), expected / expected.sum())


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_subspace_iteration_finds_the_main_axes(form):
    X = (rng.normal(size=(200, 3)) * [9, 6, 3] @ rng.normal(size=(3, 80))).clip(0)
    axes = iterated_axes(Shifted(form(X), -X.mean(axis=0), 1), 3, 0)
    assert_allclose(np.abs(PCA(3).fit(X).components_ @ axes), np.eye(3), atol=1e-3)


@pytest.mark.parametrize("rank", [1, 3])
def test_subspace_iteration_keeps_its_axes_orthonormal_in_a_table_of_low_rank(rank):
    X = (rng.normal(size=(200, rank)) @ rng.normal(size=(rank, 6))).repeat(20, axis=1)
    axes = iterated_axes(Shifted(X, -X.mean(axis=0), 1), 20, 0)
    assert_allclose(axes.T @ axes, np.eye(axes.shape[1]), atol=1e-9)
    assert_allclose(pdist(X @ axes), pdist(X), rtol=1e-6)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    "name", [name for name in MEMBERS if issubclass(MEMBERS[name].func, KernelRidge)]
)
def test_a_kernel_is_centred_and_follows_from_its_basis(name, shape):
    rows = rng.normal(size=shape)
    rows[3] = rows[7]
    labels = parse_labels(np.arange(len(rows)) % 2)
    prepared = prepare(rows, labels, "none", [name], np.random.RandomState(0), 1)
    member = prepared.members[name].with_labels(training_set(prepared.space, labels))
    kernel = member._kernel
    assert_allclose(kernel.mean(axis=0), member._constant, atol=1e-9)
    assert_allclose(kernel.diagonal().mean(), 1 + member._constant)
    assert np.linalg.eigvalsh(kernel).min() > -1e-9
    assert_allclose(member._basis(member._points, 1) @ member._dual, kernel, atol=1e-7)


def left_out_by_refitting(features, targets, penalty, rows):
    model = ReferenceRidge(penalty, fit_intercept=False)
    return [
        model.fit(np.delete(features, i, 0), np.delete(targets, i, 0)).predict(features[[i]])[0]
        for i in rows
    ]


def test_left_out_scores_are_those_of_refitting(monkeypatch):
    monkeypatch.setattr(ridge, "_PENALTIES", np.array([0.3]))
    features, targets = rng.normal(size=(12, 20)), rng.normal(size=(12, 3))
    expected = left_out_by_refitting(features, targets, 0.3, range(12))
    for solver in ridge.Ridge(features @ features.T), ridge.FixedRidge(features @ features.T, 0.3):
        assert_allclose(solver.solve(targets).left_out, expected)


def test_noise_gets_a_stronger_penalty_than_signal():
    features = rng.normal(size=(60, 4)) / 2
    solve = ridge.Ridge(features @ features.T).solve
    assert solve(features[:, :2]).penalty < 0.01 < 1 < solve(rng.normal(size=(60, 2))).penalty


@pytest.mark.parametrize("n_more", [3, 40])  # Fewer than the kernel's rows, and more.
def test_more_rows_than_the_kernel_holds_give_the_full_fit(n_more):
    features, targets = rng.normal(size=(10 + n_more, 4)), rng.normal(size=(10 + n_more, 3))
    own, blocks = features[:10], [slice(10, 12), slice(12, None)]
    more = [(features[block], targets[block]) for block in blocks]
    fixed = ridge.FixedRidge(own @ own.T, 2)
    weights, left_out = fixed.solve_with_more(own.T, targets[:10], more, n_more)
    expected = ReferenceRidge(2, fit_intercept=False).fit(features, targets).coef_.T
    assert_allclose(weights, expected, atol=1e-4)
    assert_allclose(left_out, left_out_by_refitting(features, targets, 2, range(10)), atol=5e-4)


def test_forward_selection_adds_the_feature_that_lowers_the_ridge_loss_most():
    rows = scale(
        rng.normal(size=(30, 3)) @ rng.normal(size=(3, 25)) + rng.normal(size=(30, 25)) / 3
    )
    shares = np.eye(3)[np.arange(30) % 3]

    def loss(columns):
        model = ReferenceRidge(_PENALTY * 30).fit(rows[:, columns], scale(shares))
        misfit = scale(shares) - model.predict(rows[:, columns])
        return np.sum(misfit**2) + _PENALTY * 30 * np.sum(model.coef_**2)

    chosen = []
    for _ in range(8):
        chosen.append(min(set(range(25)) - set(chosen), key=lambda j: loss([*chosen, j])))
    table = np.r_[np.ones((3, 25)), rows[::-1]]
    places = np.arange(len(table))[:2:-1]
    found = forward_places(
        Shifted(table, np.zeros(25), 1), places, shares, np.zeros(30), np.arange(25), 8
    )
    assert found.tolist() == chosen


@pytest.mark.parametrize("size", [1, 64, 65, 301])
def test_the_blockwise_inverse_is_the_inverse(size):
    factor = np.random.default_rng(0).normal(size=(size, size))
    matrix = factor @ factor.T / size + 0.03 * np.eye(size)
    assert_allclose(ridge.positive_inverse(matrix.copy()), np.linalg.inv(matrix), atol=1e-10)


@pytest.mark.parametrize("seed", range(3))
def test_a_group_is_left_out_as_a_refit_would(monkeypatch, seed):
    monkeypatch.setattr(ridge, "_PENALTIES", np.array([0.3]))
    random = np.random.default_rng(seed)
    points, targets, groups = *random.normal(size=(2, 20, 3)), random.integers(9, size=20)
    kernel, expected = points @ points.T, np.empty((20, 3))
    for out in groups == np.unique(groups)[:, None]:
        system = kernel[np.ix_(~out, ~out)] + 0.3 * np.eye(np.sum(~out))
        expected[out] = kernel[np.ix_(out, ~out)] @ np.linalg.solve(system, targets[~out])
    for solver in ridge.Ridge(kernel, groups), ridge.FixedRidge(kernel, 0.3, groups):
        assert_allclose(solver.solve(targets).left_out, expected)


def test_a_large_kernel_of_low_rank_is_solved_accurately():
    features, targets = rng.normal(size=(700, 6)) + 2, rng.normal(size=(700, 2))
    kernel = features @ features.T
    found = ridge.FixedRidge(kernel, 0.003).solve(targets)
    weights = ReferenceRidge(0.003, fit_intercept=False).fit(features, targets).coef_.T
    assert_allclose(features.T @ found.coefficients, weights, atol=1e-7)
    expected = left_out_by_refitting(features, targets, 0.003, range(3))
    assert_allclose(found.left_out[:3], expected, atol=1e-5)
