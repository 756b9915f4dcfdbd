import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import check_grad
from sklearn.svm import LinearSVC

from fewlabel._preprocessing.scaling import unit_mean_length
from fewlabel.baselines import PartialLabelSVM
from fewlabel.baselines._partial_label_svm import soft_objective
from tables import clusters


def test_the_objective_hardens_to_the_hinge_on_the_best_candidate():
    rng = np.random.default_rng(0)
    rows, weights = rng.normal(size=(20, 3)), rng.normal(size=12)
    candidates = rng.permuted(np.tile([True, True, False, False], (20, 1)), axis=1)
    scores = rows @ weights.reshape(3, 4)
    margins = [
        row[held].max() - row[~held].max() for row, held in zip(scores, candidates, strict=True)
    ]
    expected = weights @ weights / 2 + 2 * np.maximum(1 - np.array(margins), 0).sum()
    assert_allclose(soft_objective(weights, rows, candidates, 2, 1e-6)[0], expected)

    def soft(point):
        return soft_objective(point, rows, candidates, 2, 0.3)

    assert check_grad(lambda point: soft(point)[0], lambda point: soft(point)[1], weights) < 1e-4


# scikit-learn 1.6 gives this warning now and then, for the same fit.
@pytest.mark.filterwarnings("ignore:Liblinear failed to converge")
def test_exact_labels_give_the_multiclass_machine():
    X, y = clusters()
    X += np.random.default_rng(1).normal(scale=6, size=X.shape)
    scaled = unit_mean_length(X)(X)
    machine = LinearSVC(C=1, multi_class="crammer_singer", max_iter=100_000, random_state=0)
    machine.fit(scaled, y)
    scores = np.log(PartialLabelSVM(C=1).fit(X, y).predict_proba(X))
    centred = scores - scores.mean(axis=1, keepdims=True)
    assert_allclose(centred, machine.decision_function(scaled), atol=0.05)


def test_no_exact_label_is_needed():
    X, y = clusters()
    wrong = (y + np.random.default_rng(0).integers(1, 3, len(y))) % 3
    given = [{*pair} for pair in zip(y, wrong, strict=True)]
    assert_array_equal(PartialLabelSVM().fit(X, given).predict(X), y)


def test_working_in_the_span_of_the_rows_changes_nothing():
    X, y = clusters(30, 4)
    wide = np.c_[X, np.zeros((30, 40))]
    expected = PartialLabelSVM().fit(X, y).predict_proba(X)
    assert_allclose(PartialLabelSVM().fit(wide, y).predict_proba(wide), expected, atol=0.01)
