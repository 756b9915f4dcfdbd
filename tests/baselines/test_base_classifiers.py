"""What holds for every ensemble that is built on other classifiers."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from fewlabel import SafeSubspaceEnsemble
from fewlabel.baselines import CoForest, ProgressiveSubspaceEnsemble, TriTraining
from tables import clusters

NEAREST = KNeighborsClassifier(1)
ENSEMBLES = [
    SafeSubspaceEnsemble("1nn", n_subspaces=2, n_groups=1, max_group_size=1, random_state=0),
    TriTraining(NEAREST, random_state=0),
    ProgressiveSubspaceEnsemble(NEAREST, n_estimators=2, random_state=0),
]


class Reversed(LogisticRegression):
    """As Platt scaling can be on a few labels."""

    def predict_proba(self, X):
        return super().predict_proba(X)[:, ::-1]


class Undefined(LogisticRegression):
    """As a model of the classes' variances can be on one label a class."""

    def predict_proba(self, X):
        return np.nan * super().predict_proba(X)


@pytest.mark.slow
@pytest.mark.parametrize("n_classes", [3, 4])
@pytest.mark.parametrize(
    "base", [Reversed(), Undefined(), SVC(kernel="linear", decision_function_shape="ovo")], ids=repr
)
@pytest.mark.parametrize("ensemble", ENSEMBLES, ids=lambda model: type(model).__name__)
def test_predict_overrules_scores_that_contradict_it(ensemble, base, n_classes):
    X, y = clusters(40, 8, n_classes)
    model = clone(ensemble).set_params(estimator=base).fit(X, [*y[:12], *[None] * 28])
    assert_array_equal(model.transduction_, y)
    assert_allclose(model.predict_proba(X).sum(axis=1), 1)


@pytest.mark.parametrize("names", ["abc", "acb"])
@pytest.mark.parametrize("ensemble", [*ENSEMBLES, CoForest(5, random_state=0)], ids=repr)
def test_candidates_without_a_vote_go_to_the_nearest_label(ensemble, names):
    # The last rows lie among the first class, which is not one of their candidates.
    X = np.r_[np.repeat([0, 10, 20], 4), [-1] * 6, [1] * 60][:, None]
    given = [*np.repeat(list(names), 4), *["b|c"] * 6, *[None] * 60]
    assert clone(ensemble).fit(X, given).transduction_[12:18].tolist() == [names[1]] * 6
