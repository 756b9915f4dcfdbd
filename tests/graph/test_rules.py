import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import block_diag, diags_array
from scipy.special import softmax
from sklearn.datasets import make_moons
from sklearn.exceptions import ConvergenceWarning
from sklearn.semi_supervised import LabelSpreading

from fewlabel import GraphPropagation, MetricPropagation
from fewlabel._graph.distance_graphs import knn_graph
from fewlabel._graph.rules import METHODS

X = np.random.default_rng(0).normal(size=(120, 3))
W = knn_graph(X, 8, 1).toarray()
y = np.r_[0, 0, 0, 1, 1, 2, [-1] * 114]
Y = (y[:, None] == np.arange(3)).astype(float)
D = W.sum(axis=1)
blank = y < 0


def fit(method, graph=W, labels=y, **options):
    options = {"class_mass": False, "tol": 1e-11, **options}
    return GraphPropagation(method, "precomputed", **options).fit(graph, labels)


def shares(scores):
    return scores / scores.sum(axis=1, keepdims=True)


def path(n):
    return diags_array([np.ones(n - 1)] * 2, offsets=[-1, 1])


def test_harmonic_matches_a_dense_solve():
    expected = np.linalg.solve((np.diag(D) - W)[blank][:, blank], W[blank] @ Y)
    assert_allclose(fit("harmonic").label_distributions_[blank], expected, atol=1e-8)


def test_consistency_matches_a_dense_solve():
    expected = np.linalg.solve(np.eye(120) - 0.9 * W / np.sqrt(np.outer(D, D)), Y)
    found = fit("consistency", alpha=0.9).label_distributions_
    assert_allclose(found[blank], shares(expected)[blank], atol=1e-6)


@pytest.mark.parametrize("alpha", [0.2, 0.99])
def test_consistency_matches_converged_label_spreading(alpha):
    theirs = LabelSpreading(lambda *_: W.copy(), alpha=alpha, tol=1e-14, max_iter=10**5).fit(X, y)
    found = fit("consistency", alpha=alpha).label_distributions_
    assert_allclose(found[blank], theirs.label_distributions_[blank], atol=1e-5)


def test_novel_matches_a_dense_solve():
    a = 0.99 * blank[:, None]
    expected = np.linalg.solve(np.eye(120) - a * W / D[:, None], (1 - a) * np.c_[Y, blank])
    model = fit("novel")
    assert_allclose(model.label_distributions_, shares(expected[:, :3]), atol=1e-7)
    assert_allclose(model.novelty_, expected[:, 3], atol=1e-7)
    assert not hasattr(model.set_params(method="harmonic").fit(W, y), "novelty_")


def test_poisson_matches_a_dense_solve_in_each_component():
    potentials = np.linalg.pinv(np.diag(D) - W) @ ((Y - Y[~blank].mean(axis=0)) * ~blank[:, None])
    potentials -= D @ potentials / D.sum()
    expected = softmax(potentials / np.sqrt((D @ potentials**2).mean() / D.sum()), axis=1)
    found = fit("poisson", block_diag([W, path(3)]), np.r_[y, 2, -1, -1]).label_distributions_
    assert_allclose(found[:120][blank], expected[blank], atol=1e-7)
    assert found[120:].tolist() == [[0, 0, 1]] * 3


def test_class_mass_follows_the_priors():
    plain = fit("harmonic").label_distributions_[blank]
    priors = np.array([0.1, 0.2, 0.7])
    expected = shares(plain * priors / (plain.sum(axis=0) + priors))
    for given in (10 * priors, {2: 7, 0: 1, 1: 2}):
        found = fit("harmonic", class_mass=True, priors=given).label_distributions_
        assert_allclose(found[blank], expected, atol=1e-8)
    with pytest.raises(ValueError, match=r"priors must be .* \[0, 1, 2\]"):
        fit("harmonic", priors={0: 1, 1: 1})


@pytest.mark.parametrize("method", ["consistency", "novel"])
def test_scores_that_fade_below_rounding_still_choose_the_nearer_label(method):
    labels = np.r_[1, [-1] * 998, 0]
    model = GraphPropagation(method, "precomputed", class_mass=False).fit(path(1000), labels)
    assert_array_equal(model.transduction_, np.arange(1000) < 500)


def test_a_cluster_on_very_light_edges_takes_its_label_through_them():
    graph = block_diag([np.ones((2, 2)), np.ones((2, 2)), np.ones((30, 30))]).toarray()
    graph[0, 4], graph[2, 5] = 1e-30, 3e-30
    model = GraphPropagation(graph="precomputed", class_mass=False)
    model.fit(graph, np.r_[0, -1, 1, [-1] * 31])
    assert_allclose(model.label_distributions_[4:], [[0.25, 0.75]] * 30, atol=1e-3)


@pytest.mark.parametrize("method", METHODS)
def test_rows_that_no_label_reaches_get_the_prior_and_one_warning(method):
    graph = block_diag([W, path(3), [[0]], [[0]]])
    with pytest.warns(UserWarning, match="No label reaches 4 of the 125 rows") as caught:
        model = fit(method, graph, np.r_[y, -1, -1, -1, -1, 1], priors=[1, 1, 2])
    assert len(caught) == 1
    assert np.flatnonzero(model.unsupported_).tolist() == [120, 121, 122, 123]
    assert_allclose(model.label_distributions_[120:], [[0.25, 0.25, 0.5]] * 4 + [[0, 1, 0]])


# Poisson sees only what differs between labels, so a candidate that all share says nothing to it.
@pytest.mark.parametrize("method", ["harmonic", "consistency", "novel"])
def test_ambiguous_labels_alone_are_enough(method):
    labels = [{0, 1}, None, {0, 2}, {1, 2}, None, {1, 0}]
    model = fit(method, block_diag([np.ones((3, 3))] * 2), labels)
    assert model.transduction_.tolist() == [0, 0, 0, 1, 1, 1]


def test_failure_to_converge_gives_the_residual():
    with pytest.warns(ConvergenceWarning, match=r"in 2 steps: the residual is 0\.\d+"):
        fit("harmonic", max_iter=2)


@pytest.mark.parametrize("labels_per_class", [1, 3, 5, 7, 9])
@pytest.mark.parametrize("model", [*map(GraphPropagation, METHODS), MetricPropagation()], ids=repr)
def test_two_moons(model, labels_per_class):
    points, truth = make_moons(400, noise=0.06, random_state=0)
    labels = np.full(400, -1)
    for code in (0, 1):
        labels[np.flatnonzero(truth == code)[:labels_per_class]] = code
    assert np.mean(model.fit(points, labels).transduction_ == truth) > 0.95
