import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import logsumexp, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from fewlabel import _core
from fewlabel._auto.members.logistic import LabelledOnly


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("n_columns", [5, 300])
def test_the_baseline_is_scikit_learns_logistic_regression(n_classes, n_columns):
    rng = np.random.default_rng(0)
    y = rng.integers(0, n_classes, 60)
    X = rng.normal(size=(60, n_columns)) + rng.normal(size=(n_classes, n_columns))[y] / 2
    ours = LabelledOnly().fit(X, np.where(np.arange(60) < 30, y, -1))
    theirs = LogisticRegression(tol=1e-10, max_iter=5000).fit(scale(X)[:30], y[:30])
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(scale(X)), atol=0.01)


@pytest.mark.parametrize("size", [1, 1000])
def test_the_candidate_loss_and_its_slopes(size):
    rng = np.random.default_rng(0)
    logits, held = size * rng.normal(size=(50, 4)).round(), rng.random((50, 4)) < 0.4
    held[np.arange(50), rng.integers(0, 4, 50)] = True
    inside = np.where(held, logits, -np.inf)
    loss, slopes = _core.candidate_loss(logits, held)
    assert loss == pytest.approx(np.sum(logsumexp(logits, axis=1) - logsumexp(inside, axis=1)))
    assert_allclose(slopes, softmax(logits, axis=1) - softmax(inside, axis=1), atol=1e-12)
