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

import fewlabel as fl
from fewlabel._io.models.api import model_bytes
from saving.examples import EXAMPLES, FOLDER, GIVEN, answers, fitted, tables
from tables import awkward_tables, clusters, weak_names

X, NEW = tables("knn")


def assert_same(found, expected):
    """Compare all state, private or not."""
    if isinstance(expected, np.generic):
        expected = expected.item()
    assert type(found) is type(expected)
    if isinstance(expected, BaseEstimator) or dataclasses.is_dataclass(expected):
        assert_same(dict(sorted(vars(found).items())), dict(sorted(vars(expected).items())))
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
    """This fails when an estimator gains a parameter or state that _saving/schema.py lacks."""
    model, rows = fitted(name), tables(name)[1]
    loaded = reloaded(model)
    assert_same(loaded, model)
    assert json.dumps(answers(loaded, rows), sort_keys=True) == json.dumps(
        answers(model, rows), sort_keys=True
    )
    assert model_bytes(loaded) == model_bytes(model)


@pytest.mark.parametrize("name", sorted(set(EXAMPLES) - {"precomputed", "graph"}))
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


def test_a_table_taller_than_the_sample(reloaded, monkeypatch):
    monkeypatch.setattr("fewlabel._auto.sampling.SAMPLE_ROWS", 24)
    X, y = clusters()
    model = fl.AutoClassifier().fit(X, weak_names(y)[1])
    loaded = reloaded(model)
    assert len(loaded._sample_rows) == 24
    assert_array_equal(loaded.predict_proba(X + 1), model.predict_proba(X + 1))
    assert_array_equal(loaded.suggest(70), model.suggest(70))
    assert str(loaded.assessment_) == str(model.assessment_)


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
        (np.array([0.5, 0.25, 0.25]), [0.5, 0.25, 0.25]),
        ((1, 2, 3), [1, 2, 3]),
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
        assert "fitted/points" not in file


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_manual_names_every_field(name, path):
    manual = (FOLDER.parents[1] / "docs" / "model-format.md").read_text(encoding="utf-8")
    model, keys = fitted(name), set()
    fl.save(model, path)
    with np.load(path) as file:
        json.loads(file["header.json"], object_hook=keys.update)
    parameters = {key.split("__")[-1] for key in model.get_params()} | {"scale"}
    assert {key for key in keys - parameters if f"`{key}`" not in manual} == set()
