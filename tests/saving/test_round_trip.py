import dataclasses
import json
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, clone
from sklearn.decomposition import PCA
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC

import fewlabel as fl
from fewlabel._io.models.api import model_bytes
from saving.examples import EXAMPLES, GIVEN, answers, fitted, tables
from tables import awkward_tables

X, NEW = tables("knn")


def assert_same(found, expected):
    """Compare all state, private or not."""
    if isinstance(expected, np.generic):
        expected = expected.item()
    assert type(found) is type(expected)
    if isinstance(expected, BaseEstimator) or dataclasses.is_dataclass(expected):
        states = (vars(one) | {"_index": None} for one in (found, expected))  # Ids are not saved.
        assert_same(*(dict(sorted(state.items())) for state in states))
    elif hasattr(expected, "children_left"):  # A tree.
        names = ["children_left", "children_right", "feature", "threshold", "value", "max_depth"]
        names += ["impurity", "n_node_samples", "weighted_n_node_samples", "missing_go_to_left"]
        assert_same(*([getattr(tree, name) for name in names] for tree in (found, expected)))
    elif isinstance(expected, pd.DataFrame):
        pd.testing.assert_frame_equal(found, expected)
    elif isinstance(expected, np.random.RandomState):
        assert_same(found.get_state(), expected.get_state())
    elif isinstance(expected, dict):
        assert found.keys() == expected.keys()
        assert_same([found[key] for key in expected], list(expected.values()))
    elif isinstance(expected, list | tuple):
        for pair in zip(found, expected, strict=True):
            assert_same(*pair)
    elif isinstance(expected, np.ndarray):
        assert_array_equal(found, expected, strict=True)
    else:
        assert found == expected


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_loaded_model_is_whole(name, reloaded):
    """This fails when an estimator gains state that the format lacks."""
    model, rows = fitted(name), tables(name)[1]
    loaded = reloaded(model)
    assert_same(loaded, model)
    assert json.dumps(answers(loaded, rows), sort_keys=True) == json.dumps(
        answers(model, rows), sort_keys=True
    )
    assert model_bytes(loaded) == model_bytes(model)


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(set(EXAMPLES) - {"precomputed", "graph", "lone"}))
@settings(max_examples=10)
@given(awkward_tables(max_rows=30, max_columns=40), st.booleans())
def test_awkward_tables_give_models_that_can_be_saved(name, tmp_path_factory, table, has_blanks):
    X, y = table
    y[3 : len(y) * has_blanks : 2] = -1
    path = tmp_path_factory.mktemp("awkward") / "model.npz"
    with warnings.catch_warnings(action="ignore"):
        model = clone(EXAMPLES[name]).fit(X, y)
    fl.save(model, path)
    assert_same(fl.load(path), model)


@pytest.mark.parametrize(
    "model",
    [
        fl.AutoClassifier(members=[fl.GraphPropagation(n_neighbors=3)]),
        fl.AutoClassifier(members=[fl.MetricPropagation(2)]),
        fl.AutoClassifier(members=["default", ("own", EXAMPLES["ridge"])]),
        fl.AutoClassifier(members=[LogisticRegression(), DummyClassifier(), GaussianNB(), SVC()]),
        fl.AutoClassifier(members=[make_pipeline(MinMaxScaler(), RandomForestClassifier(2))]),
        fl.AutoClassifier(preprocessor=make_pipeline(StandardScaler(), PCA(2))),
        fl.SafeSubspaceEnsemble(GaussianNB(), n_subspaces=1, n_groups=1),
        make_pipeline(fl.PearsonSelector(2), "passthrough", fl.AutoClassifier()),
        make_pipeline(StandardScaler(), fl.MetricPropagation(2)).set_output(transform="pandas"),
    ],
    ids=lambda model: type(model).__name__,
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_models_that_hold_others(model, reloaded):
    model = clone(model).fit(X, fl.as_labels(GIVEN))
    loaded = reloaded(model)
    assert_same(loaded, model)
    assert_array_equal(loaded.predict_proba(NEW), model.predict_proba(NEW))


def test_a_lone_member_keeps_its_results(reloaded):
    loaded = reloaded(fitted("lone"))
    assert len(loaded.members_["MultiViewReductEnsemble"].reducts_) == 5


def test_machines_that_share_a_kernel_matrix(reloaded):
    wide = np.random.default_rng(0).normal(size=(12, 20))
    model = fl.baselines.S3VM().fit(wide, GIVEN)
    assert_array_equal(reloaded(model).predict_proba(wide + 1), model.predict_proba(wide + 1))


def test_columns_of_every_type(reloaded):
    table = X.assign(flag=X["p"] > 0, grade=pd.Categorical([1, 2, 3] * 4), empty=np.nan)
    model = fl.AutoClassifier().fit(table, GIVEN)
    assert_array_equal(reloaded(model).predict_proba(table), model.predict_proba(table))


@pytest.mark.parametrize("dtype", [bool, "int8", "uint64", "float32", "U1"])
def test_classes_keep_their_type(dtype, reloaded):
    y = (np.arange(len(X)) % 3 == 0).astype(int).astype(dtype)
    assert_array_equal(reloaded(fl.PartialLabelKNN(1).fit(X, y)).predict(X), y, strict=True)


def test_feature_names_are_still_enforced(reloaded):
    with pytest.raises(ValueError, match="feature names should match"):
        reloaded(fitted("knn")).predict(NEW.iloc[:, ::-1])


@pytest.mark.parametrize(
    ("priors", "expected"),
    [
        ({2: 1, 0: 2.5, 1: 1}, {2: 1, 0: 2.5, 1: 1}),
        (pd.Series([1, 3, 2], index=[2, 0, 1]), {2: 1, 0: 3, 1: 2}),
        ([0.5, 0.25, 0.25], [0.5, 0.25, 0.25]),
        ((1, 2, 3), (1, 2, 3)),
    ],
)
def test_priors_keep_their_meaning(priors, expected, reloaded):
    y = [0, 1, 2] + [-1] * 9
    model = fl.GraphPropagation(priors=priors).fit(X, y)
    loaded = reloaded(model)
    assert loaded.priors == expected
    assert_array_equal(clone(loaded).fit(X, y).label_distributions_, model.label_distributions_)


def test_a_random_state_goes_on_where_it_stopped(reloaded):
    random = np.random.RandomState(3)
    model = fl.AutoClassifier(random_state=random).fit(X, GIVEN)
    random.normal()  # This leaves a second value waiting.
    assert_array_equal(reloaded(model).random_state.normal(size=3), random.normal(size=3))


def test_numpy_scalars_as_parameters(reloaded):
    model = fl.PartialLabelKNN(np.int32(2), scale=np.False_).fit(X, GIVEN)
    assert reloaded(model).get_params() == {"n_neighbors": 2, "scale": False, "n_jobs": None}


@pytest.mark.parametrize("name", ["reduct", "pearson", "stable"])
def test_a_held_selector_is_saved_even_if_fitted_on_another_table(name, reloaded):
    for selector in EXAMPLES[name], fitted(name):
        model = fl.MultiViewReductEnsemble(selector=selector).fit(X[["p", "q"]], GIVEN)
        assert_same(reloaded(model), model)


def test_a_refit_on_a_graph_keeps_no_row_of_the_earlier_table(path):
    graph, new = (csr_array(table) for table in tables("precomputed"))
    model = fitted("graph").set_params(graph="precomputed").fit(graph, GIVEN)
    fl.save(model, path)
    assert_array_equal(fl.load(path).predict_proba(new), model.predict_proba(new))
    with np.load(path) as file:
        assert "model/_points" not in file
