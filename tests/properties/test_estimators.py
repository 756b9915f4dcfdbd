"""What each estimator's results do not depend on."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import BaseEstimator, clone, is_classifier

import fewlabel as fl
from catalogue import CLASSIFIERS, SELECTORS
from properties.problems import SORTED_NAMES, forms, named, orders, problem

pytestmark = pytest.mark.filterwarnings("ignore:No label reaches")

ESTIMATORS = [
    *CLASSIFIERS,
    *SELECTORS,
    *(fl.GraphPropagation(method) for method in ("consistency", "novel", "poisson")),
    *(fl.GraphPropagation(graph=g) for g in ("epsilon", "heat", "linear", "sparse", "low_rank")),
]

DRAWS = "Random draws go by position, so another order acts as another seed."
LOWEST = "Features that part the classes equally well tie, and the lowest column wins."
EXCEPTIONS = {
    "rows": {
        "AutoClassifier": "The folds that weigh its parts are dealt in turn.",
        "BaggingConstraintScore": DRAWS,
        "CoForest": DRAWS,
        "GroupedMutualInfo": DRAWS,
        "SafeSubspaceEnsemble": DRAWS,
        "StableSelector": DRAWS,
        "TriTraining": DRAWS,
    },
    "columns": {
        "AutoClassifier": "Distances between ranks tie, and rounding picks the last neighbour.",
        "CoForest": DRAWS,
        "EnsembleReduct": LOWEST,
        "MultiViewReductEnsemble": LOWEST,
        "NeighborhoodReduct": LOWEST,
        "ProgressiveSubspaceEnsemble": DRAWS,
        "SafeSubspaceEnsemble": DRAWS,
        "StableSelector": "It explains the labels that AutoClassifier gives.",
    },
    "classes": {
        "BaggingConstraintScore": DRAWS,
        "CoForest": DRAWS,
        "SafeSubspaceEnsemble": DRAWS,
        "StableSelector": "Its folds are dealt in the classes' sorted order.",
        "TriTraining": DRAWS,
    },
}
# These solvers stop early, at a point that depends on the order of their sums.
TOLERANCES = {"S3VM": 5e-3, "PartialLabelSVM": 5e-4}

SEEDS = st.integers(0, 2)  # Few, so that the fits to compare against are shared.
few = settings(max_examples=4)


def name_of(estimator):
    return type(estimator).__name__


def unaffected_by(change):
    kept = [one for one in ESTIMATORS if name_of(one) not in EXCEPTIONS[change]]
    return pytest.mark.parametrize("estimator", kept, ids=repr)


def results(model, new):
    if is_classifier(model):
        return np.r_[model.label_distributions_, model.predict_proba(new)]
    return model.get_support().astype(float)


@cache
def expected(estimator, seed):
    X, candidates, _, new = problem(seed)
    return results(clone(estimator).fit(X, candidates), new)


def assert_close(model, found, wanted):
    assert_allclose(found, wanted, atol=TOLERANCES.get(name_of(model), 1e-5))


def test_no_public_estimator_is_left_out():
    public = [getattr(home, name) for home in (fl, fl.baselines) for name in home.__all__]
    kinds = {one for one in public if isinstance(one, type) and issubclass(one, BaseEstimator)}
    # A panel keeps no training rows, which these properties read. It has tests of its own.
    assert kinds == {fl.Panel, *map(type, ESTIMATORS)}


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
@settings(max_examples=5)
@given(SEEDS, forms(), SORTED_NAMES)
def test_types_layouts_and_names_in_the_same_order_change_no_bit(estimator, seed, form, names):
    X, candidates, _, new = problem(seed)
    model = clone(estimator).fit(form(X), named(candidates, names))
    assert_array_equal(results(model, form(new)), expected(estimator, seed))
    if is_classifier(model):
        assert model.classes_.tolist() == names[: candidates.shape[1]]
    else:
        assert_array_equal(np.array(model.transform(form(new)), float), new[:, model.get_support()])


@unaffected_by("rows")
@few
@given(SEEDS, st.data())
def test_row_order(estimator, seed, data):
    X, candidates, _, new = problem(seed)
    rows = data.draw(orders(len(X)))
    model, wanted = clone(estimator).fit(X[rows], candidates[rows]), expected(estimator, seed)
    if is_classifier(model):  # The new rows are reversed too.
        wanted = np.r_[wanted[rows], wanted[len(X) :][::-1]]
    assert_close(model, results(model, new[::-1]), wanted)


@unaffected_by("columns")
@few
@given(SEEDS, st.data())
def test_column_order(estimator, seed, data):
    X, candidates, _, new = problem(seed)
    columns = data.draw(orders(X.shape[1]))
    model, wanted = clone(estimator).fit(X[:, columns], candidates), expected(estimator, seed)
    wanted = wanted if is_classifier(model) else wanted[columns]
    assert_close(model, results(model, new[:, columns]), wanted)


@unaffected_by("classes")
@few
@given(SEEDS, st.data())
def test_names_in_another_order(estimator, seed, data):
    X, candidates, _, new = problem(seed)
    places = data.draw(orders(candidates.shape[1]))
    model = clone(estimator).fit(X, named(candidates, ["abc"[place] for place in places]))
    found = results(model, new)
    found = found[:, places] if is_classifier(model) else found
    assert_close(model, found, expected(estimator, seed))


@pytest.mark.parametrize(
    "estimator",
    [one for one in ESTIMATORS if any(name_of(one) in names for names in EXCEPTIONS.values())],
    ids=repr,
)
@settings(max_examples=3)
@given(SEEDS, st.data())
def test_the_exceptions_find_clear_classes_in_any_order(estimator, seed, data):
    X, candidates, truth, _ = problem(seed, gap=12.0)
    n_useful, n_classes = X.shape[1], candidates.shape[1]
    X = np.c_[X, np.random.default_rng(seed).normal(size=len(X))]
    rows, columns, places = (data.draw(orders(count)) for count in (*X.shape, n_classes))
    model = clone(estimator).fit(X[np.ix_(rows, columns)], named(candidates[rows], places))
    if is_classifier(model):
        assert_array_equal(model.transduction_, places[truth[rows]])
    else:
        assert columns[model._chosen[0]] < n_useful
