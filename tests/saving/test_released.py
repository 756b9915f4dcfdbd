"""The models and pickles that users of a release hold. Never write them again to pass a test."""

import pickle
import subprocess
import sys
from functools import partial
from importlib import import_module

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.utils.fixes import parse_version

import fewlabel as fl
from fewlabel._base.versions import FORMAT_VERSION
from saving.examples import FOLDER, fitted

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
STORED = sorted(FOLDER.glob("released/*/[A-Z]*.*"))
PICKLES = FOLDER / "pickles" / "0.2.0.pickle"

# pandas 3 has a type of its own for text.
assert_same_cells = partial(
    pd.testing.assert_frame_equal,
    check_dtype=False,
    check_index_type=False,
    check_column_type=False,
)


def unpickled(path):
    with path.open("rb") as file:
        for name, version in pickle.load(file).items():
            if parse_version(import_module(name).__version__) < parse_version(version):
                pytest.skip(f"An older {name} need not read the pickles of {version}.")
        return pickle.load(file)


def assert_same_answers(model, found, expected):
    """The default keeps its labels. Its confidence in an unsupported row is corrected."""
    if isinstance(model[-1] if hasattr(model, "steps") else model, fl.AutoClassifier):
        assert_array_equal(found.argmax(axis=1), expected.argmax(axis=1))
        assert np.median(np.abs(found - expected)) < 1e-5
    else:
        assert_allclose(found, expected, atol=1e-5)


@pytest.fixture(scope="module")
def pickled():
    return unpickled(PICKLES)


@pytest.mark.parametrize("file", STORED, ids=lambda file: f"{file.parent.name}/{file.name}")
def test_a_released_model_gives_its_answers_and_can_be_saved_again(file, reloaded, request):
    if file.suffix == ".pickle":
        request.getfixturevalue("pickled")
        if file.stem == "CoForest" and parse_version(sklearn.__version__).release >= (1, 10):
            pytest.skip("scikit-learn 1.10 cannot unpickle the trees of its earlier releases.")
    opened = fl.load(file) if file.suffix == ".npz" else pickle.loads(file.read_bytes())
    X = pd.read_csv(file.parent / "table.csv").drop(columns=["id", "kind"])
    with np.load(file.parent / "outputs.npz") as outputs, np.load(file.parent / "rows.npz") as rows:
        for model in opened, reloaded(opened):
            found = model.get_support() if hasattr(model, "get_support") else model.predict_proba(X)
            assert_same_answers(model, found, outputs[file.stem])
            if hasattr(model, "transduction_"):
                assert_allclose(model.label_distributions_, rows[file.stem])
            if hasattr(model, "suggest"):
                verdict = model.assessment_
                found = [verdict.accuracy, *verdict.interval, *model.suggest(5)]
                assert_allclose(found, rows["verdict"])


def test_pickled_models_pipelines_and_searches(pickled, reloaded):
    for model, X, expected in pickled["models"]:
        saved = reloaded(getattr(model, "best_estimator_", model))
        assert_same_answers(saved, model.predict_proba(X), expected)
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


@pytest.mark.parametrize("release", ["0.2.0", "0.3.0"])
def test_a_released_default_accepts_only_its_exact_labels_and_says_why(release):
    model = fl.load(FOLDER / "released" / release / "AutoClassifier.npz")
    X = pd.read_csv(FOLDER / "released" / release / "table.csv").drop(columns=["id", "kind"])
    with pytest.warns(UserWarning, match="earlier release.* Fit it again"):
        own, new = model.results(), model.results(X)
    assert own["kind"].eq("blank").sum() == model.assessment_.n_blank
    assert set(own["kind"][own["accepted"]]) == {"exact"}
    assert not new["accepted"].any()
    assert model.assess(X).untested_share > 0.9


@pytest.mark.filterwarnings("ignore:.*(unlike every|get one class)")
@pytest.mark.parametrize("name", ["counts in batches", "messy", "own members"])
def test_every_part_of_a_default_of_0_3_0_carries_over(name, path, reloaded):
    then = unpickled(FOLDER / "pickles" / "0.3.0.pickle")[name]
    path.write_bytes(then["file"])
    for model in then["model"], fl.load(path), reloaded(then["model"]):
        assert_array_equal(model.predict(then["X"], **then["design"]), then["labels"])
        assert model.is_unsupported(then["X"], **then["design"])[then["unsupported"]].all()
        assert [type(finding).__name__ for finding in model.findings_] == then["findings"]
        assert all(map(str, model.findings_))
        assert_array_equal([model.audit(5), model.suggest(5)], [then["audit"], then["suggested"]])
        assert_same_cells(model.explain([60, 61]), then["reasons"])
        assert_same_cells(model.assessment_.by_class(), then["by_class"])
