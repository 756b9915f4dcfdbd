"""The models and pickles that users of a release hold. Never write them again to pass a test."""

import pickle
import subprocess
import sys
from importlib import import_module

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.utils.fixes import parse_version

import fewlabel as fl
from fewlabel._base.estimators import FORMAT_VERSION
from saving.examples import FOLDER, fitted

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
STORED = sorted(FOLDER.glob("released/*/[A-Z]*.*"))
PICKLES = FOLDER / "pickles" / "0.2.0.pickle"


@pytest.fixture(scope="module")
def pickled():
    with PICKLES.open("rb") as file:
        for name, version in pickle.load(file).items():
            if parse_version(import_module(name).__version__) < parse_version(version):
                pytest.skip(f"An older {name} need not read the pickles of {version}.")
        return pickle.load(file)


@pytest.mark.parametrize("file", STORED, ids=lambda file: f"{file.parent.name}/{file.name}")
def test_a_released_model_gives_its_answers_and_can_be_saved_again(file, reloaded, request):
    if file.suffix == ".pickle":
        request.getfixturevalue("pickled")
    opened = fl.load(file) if file.suffix == ".npz" else pickle.loads(file.read_bytes())
    X = pd.read_csv(file.parent / "table.csv").drop(columns=["id", "kind"])
    with np.load(file.parent / "outputs.npz") as outputs, np.load(file.parent / "rows.npz") as rows:
        for model in opened, reloaded(opened):
            found = model.get_support() if hasattr(model, "get_support") else model.predict_proba(X)
            assert_allclose(found, outputs[file.stem], atol=1e-5)
            if hasattr(model, "transduction_"):
                assert_allclose(model.label_distributions_, rows[file.stem])
            if hasattr(model, "assessment_"):
                verdict = model.assessment_
                found = [verdict.accuracy, *verdict.interval, *model.suggest(5)]
                assert_allclose(found, rows["verdict"])


def test_pickled_models_pipelines_and_searches(pickled, reloaded):
    for model, X, expected in pickled["models"]:
        assert_allclose(model.predict_proba(X), expected, atol=1e-6)
        saved = reloaded(getattr(model, "best_estimator_", model))
        assert_array_equal(saved.predict_proba(X), model.predict_proba(X))
    assert clone(pickled["unfitted"]).get_params() == fl.AutoClassifier(random_state=3).get_params()


def test_other_pickled_objects(pickled):
    assert pickled["labels"].tolist() == fl.as_labels(["a", "a|b", None]).tolist()
    assert repr(pickled["table"]) == "<Table of 178 rows and 13 features, with labels>"
    assessment, accuracy = pickled["assessment"]
    assert f"{accuracy:.0%}" in str(assessment)
    homes = {**vars(fl.evaluation), **vars(fl.plot)}
    for function in pickled["functions"]:
        assert function is (homes.get(function.__name__) or getattr(fl, function.__name__))


@pytest.mark.slow
@pytest.mark.usefixtures("pickled")
def test_a_pickle_needs_no_import_first():
    code = "import pickle, sys; pickle.load(f := sys.stdin.buffer); print(len(pickle.load(f)))"
    assert (
        subprocess.check_output([sys.executable, "-c", code], input=PICKLES.read_bytes()) == b"6\n"
    )


def test_a_new_pickle_carries_its_version():
    model = fitted("knn")
    state = model.__getstate__()
    assert state["_format_version"] == FORMAT_VERSION
    assert vars(pickle.loads(pickle.dumps(model))).keys() == vars(model).keys()
    with pytest.raises(ValueError, match=r"version 99, .* Upgrade fewlabel"):
        model.__setstate__(state | {"_format_version": 99})


def test_a_released_default_decides_for_new_rows_and_says_why_not_for_its_own():
    folder = FOLDER / "released" / "0.2.0"
    model = fl.load(folder / "AutoClassifier.npz")
    X = pd.read_csv(folder / "table.csv").drop(columns=["id", "kind"])
    assert 0 < np.mean(1 - model.predict_proba(X).max(axis=1)[model.accept(0.03, X)]) <= 0.03
    assert model.assessment_.by_class().empty
    with pytest.raises(ValueError, match="Fit it again"):
        model.accept()
