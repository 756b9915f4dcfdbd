import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier

from fewlabel._base.learners import class_scores
from fewlabel._subspace.bases import BUILT_IN, fitted, ridge_penalty
from fewlabel._subspace.safe_labels import label_safely


def as_classifier(base, columns):
    return RidgeClassifier(ridge_penalty(columns)) if base == "ridge" else KNeighborsClassifier(1)


@pytest.mark.parametrize("classes", [[0, 2], [0, 1, 3]])
@pytest.mark.parametrize("columns", [3, 200])
@pytest.mark.parametrize("base", BUILT_IN)
def test_built_in_bases_score_as_those_of_scikit_learn(base, columns, classes):
    X, new = np.random.default_rng(0).normal(1, 1, (2, 20, columns))
    y = np.resize(classes, 20)
    models = fitted(base, X, y), as_classifier(base, columns).fit(X, y)
    assert_allclose(*(class_scores(model, new, 4) for model in models))


@pytest.mark.slow
@settings(max_examples=12)
@given(st.integers(0, 10**6))
@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("base", BUILT_IN)
def test_updating_in_place_gives_the_labels_of_refitting(base, strict, seed):
    rng = np.random.default_rng(seed)
    known, folds, columns = int(rng.integers(2, 12)), int(rng.integers(2, 5)), rng.choice([2, 40])
    y = np.arange(known + 6) % 3
    X = rng.normal(size=(len(y), columns)) + 0.5 * y[:, None]
    candidates = np.eye(3, dtype=bool)[y]
    candidates[known:] |= rng.random((6, 3)) < 0.8
    in_place = label_safely(base, X, candidates, known, folds, strict)
    refitted = label_safely(as_classifier(base, columns), X, candidates, known, folds, strict)
    assert_array_equal(in_place, refitted)
    assert candidates[in_place >= 0, in_place[in_place >= 0]].all()
    assert strict or (in_place >= 0).all()


def test_the_least_error_beats_the_nearest_label():
    # As class 0, the new row would become nearest to two rows of class 1 in the other fold.
    X = np.array([0, 1.5, -0.1, 1.6, 5, -0.2, 0.7])[:, None]
    candidates = np.r_[np.eye(2, dtype=bool)[[0, 1, 0, 1, 1, 0]], [[True, True]]]
    assert label_safely("1nn", X, candidates, 6, 2, strict=False)[6] == 1


def test_the_strict_form_leaves_out_a_row_that_can_only_harm():
    X = np.array([0, 1, 9, 10, 0.9])[:, None]
    candidates = np.eye(2, dtype=bool)[[0, 0, 1, 1, 1]]
    assert label_safely("1nn", X, candidates, 4, 2, strict=False)[4] == 1
    assert label_safely("1nn", X, candidates, 4, 2, strict=True)[4] == -1
