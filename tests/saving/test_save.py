"""What ``save`` refuses, and how it treats the path."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import fewlabel as fl
from fewlabel._io import limits
from fewlabel._io.models.api import model_bytes
from saving.examples import EXAMPLES, GIVEN, fitted, tables

X = tables("knn")[0]


class PartialLabelKNN(fl.PartialLabelKNN):
    """A subclass that even has its parent's name."""


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (PartialLabelKNN(), "model is a PartialLabelKNN, which the format does not cover"),
        (make_pipeline(PartialLabelKNN()), "steps/0/1 is a PartialLabelKNN"),
        (fl.MultiViewReductEnsemble(selector=SelectKBest(k=1)), "selector is a SelectKBest"),
        (fl.AutoClassifier(members=[KNeighborsClassifier(1)]), "is a KNeighborsClassifier"),
        (fl.AutoClassifier(random_state=np.random.RandomState(np.random.PCG64(0))), "random_state"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_foreign_parts_are_refused(model, cause, path):
    with pytest.raises(
        ValueError, match=rf"cannot be saved whole: .*{cause}.*\. Replace or remove"
    ):
        fl.save(model.fit(X, GIVEN), path)
    assert list(path.parent.iterdir()) == []


def test_a_search_is_refused_for_its_best_estimator():
    folds = fl.evaluation.LabeledKFold(2)
    search = GridSearchCV(fl.PartialLabelKNN(), {"n_neighbors": [1]}, cv=folds)
    with pytest.raises(ValueError, match="Save its best_estimator_"):
        model_bytes(search.fit(X, fl.as_labels(GIVEN)))


@pytest.mark.parametrize(
    ("name", "attribute", "value", "cause"),
    [
        ("auto", "_new_state", 1, "no place for AutoClassifier._new_state"),
        ("knn", "n_neighbors", 0, "n_neighbors must be"),
        ("graph", "graph", "precomputed", "cannot score a row"),
    ],
)
def test_a_model_changed_since_its_fit_is_refused(name, attribute, value, cause):
    model = fitted(name)
    setattr(model, attribute, value)
    with pytest.raises(ValueError, match=f"cannot be saved whole: .*{cause}"):
        model_bytes(model)


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_unfitted_model_is_refused(name):
    with pytest.raises(NotFittedError, match="is not fitted, so there is nothing to save"):
        model_bytes(EXAMPLES[name])


def test_a_failed_fit_is_no_fit():
    model = fl.PartialLabelKNN()
    with pytest.raises(ValueError, match="no labels"):
        model.fit(X, [None] * len(X))
    with pytest.raises(NotFittedError):
        model_bytes(model)


def test_a_model_too_large_to_load_is_not_saved(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 1000)
    with pytest.raises(ValueError, match=r"more than 1,000 bytes"):
        model_bytes(fitted("knn"))


def test_the_path_is_used_as_given(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fl.save(fitted("knn"), "model")
    assert [file.name for file in tmp_path.iterdir()] == ["model"]
    assert Path("model").read_bytes() == model_bytes(fitted("knn"))


def test_an_interrupted_save_leaves_the_earlier_file_whole(path, monkeypatch):
    def interrupt(file, content):
        file.write_text("half")
        raise KeyboardInterrupt

    fl.save(fitted("knn"), path)
    monkeypatch.setattr(Path, "write_bytes", interrupt)
    with pytest.raises(KeyboardInterrupt):
        fl.save(fitted("reduct"), path)
    assert list(path.parent.iterdir()) == [path]
    assert type(fl.load(path)) is fl.PartialLabelKNN


def test_a_bad_path_is_named(tmp_path):
    with pytest.raises(ValueError, match="is a folder"):
        fl.save(fitted("knn"), tmp_path)
    with pytest.raises(FileNotFoundError, match=r"model\.npz"):
        fl.save(fitted("knn"), tmp_path / "absent" / "model.npz")
