import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.datasets import load_digits

from fewlabel import GraphPropagation, MetricPropagation
from fewlabel._graph.rules import METHODS

X, y = load_digits(return_X_y=True)
MODELS = [*map(GraphPropagation, METHODS), MetricPropagation(max_iter=3)]
each_model = pytest.mark.parametrize("model", MODELS, ids=repr)


def digits(labels, blanks):
    """Return rows, labels and truth, with so many labelled and blank rows of each digit."""
    rng = np.random.default_rng(0)
    rows, given = [], []
    for digit, (named, blank) in enumerate(zip(labels, blanks, strict=True)):
        rows += [*rng.permutation(np.flatnonzero(y == digit))[: named + blank]]
        given += [digit] * named + [-1] * blank
    return X[rows], np.array(given), y[rows]


def accuracy(model, table, **options):
    rows, given, truth = table
    found = clone(model).set_params(**options).fit(rows, given).transduction_
    return np.mean((found == truth)[given < 0])


@each_model
def test_blank_rows_of_one_class_get_that_class(model):
    table = digits([5] * 10, [170] + [0] * 9)
    assert accuracy(model, table) >= 0.9
    assert accuracy(model, table, class_mass=True) < 0.5


@each_model
@pytest.mark.parametrize(
    ("labels", "blanks"),
    [([5] * 10, [10] * 3 + [170] + [10] * 6), ([20] * 3 + [3] * 7, [60] * 10)],
    ids=["skewed table", "skewed labels"],
)
def test_the_labels_shares_are_not_forced_on_the_table(model, labels, blanks):
    table = digits(labels, blanks)
    assert accuracy(model, table) >= max(0.75, accuracy(model, table, class_mass=True) + 0.03)


def test_few_labels_do_better_than_with_no_rescaling():
    table = digits([1] * 9 + [6], [160] * 10)
    model = GraphPropagation(n_neighbors=30)
    assert accuracy(model, table) >= accuracy(model, table, class_mass=False) + 0.1


def test_the_default_matches_its_formula():
    graph = np.random.default_rng(0).random((12, 12))
    graph = (graph + graph.T) * (1 - np.eye(12))
    labels = np.r_[0, 0, 0, 1, [-1] * 8]
    model = GraphPropagation(graph="precomputed", tol=1e-12)
    plain = clone(model).set_params(class_mass=False).fit(graph, labels).label_distributions_
    contact = np.array([graph[:3, 4:].sum() / graph[:3].sum(), graph[3, 4:].sum() / graph[3].sum()])
    views = graph @ plain / graph.sum(axis=1, keepdims=True)
    beside = views[:3].mean(axis=0) + views[3] + 1 / 12
    expected = plain * (contact + (4 / 12) ** 2) ** 2 / beside
    expected /= expected.sum(axis=1, keepdims=True)
    assert_allclose(model.fit(graph, labels).label_distributions_, expected, atol=1e-9)


@each_model
def test_given_priors_are_followed_by_default(model):
    rows, given, _ = digits([3] * 10, [15] * 10)
    model = clone(model).set_params(priors=np.arange(1, 11))
    found = model.fit(rows, given).label_distributions_
    model.set_params(class_mass=True)
    assert_array_equal(found, model.fit(rows, given).label_distributions_)


@each_model
def test_other_rules_are_refused(model):
    with pytest.raises(ValueError, match="class_mass must be one of 'auto', True, False; got 'no'"):
        clone(model).set_params(class_mass="no").fit(X[:20], y[:20])
