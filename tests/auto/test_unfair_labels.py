"""The assessment must not be confident where the labelled rows do not stand for the others."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_wine, make_blobs

from fewlabel import AutoClassifier

WINE, CULTIVAR = load_wine(return_X_y=True, as_frame=True)
LABELLED = np.arange(len(WINE)) % 5 == 0
GIVEN = np.where(LABELLED, CULTIVAR, -1)


@pytest.mark.parametrize("noise", [0, 0.1])
def test_replicates_do_not_vouch_for_each_other(noise):
    random = np.random.default_rng(0)
    X = random.normal(size=(200, 20)).repeat(2, axis=0) + noise * random.normal(size=(400, 20))
    given = np.where(np.arange(200) < 30, random.integers(0, 2, 200), -1).repeat(2)
    with pytest.warns(UserWarning, match="60 labelled rows form 30 sets of near-copies"):
        model = AutoClassifier().fit(X, given)
    assert model.assessment_.interval[0] < 0.55
    assert_array_equal(model.transduction_[:60], given[:60])


def test_copies_count_where_the_blank_rows_are_copies_too():
    kinds = np.arange(400) % 8
    X, truth = np.eye(8)[kinds], kinds % 2
    model = AutoClassifier().fit(X, np.where(np.arange(400) < 48, truth, -1))
    assert_array_equal(model.transduction_, truth)
    assert model.assessment_.accuracy > 0.9


def test_rows_of_an_unnamed_class_count_as_guesses():
    X, truth = make_blobs(300, 2, centers=[[0, 0], [10, 0], [40, 40]], random_state=0)
    given = np.where((np.arange(300) % 7 == 0) & (truth < 2), truth, -1)
    with pytest.warns(UserWarning, match="About 100 rows form a group with no label"):
        model = AutoClassifier().fit(X, given)
    low, high = model.assessment_.interval
    assert low < np.mean((model.transduction_ == truth)[given < 0]) < high
    assert "37% of the blank rows are unlike every labelled row" in str(model.assessment_)


def test_columns_that_only_labelled_rows_hold_are_ignored():
    X, panel = WINE.copy(), ["alcohol", "flavanoids", "proline"]
    X.loc[~LABELLED, panel] = np.nan
    with pytest.warns(UserWarning, match="ignored: 'alcohol', 'flavanoids', 'proline'"):
        model = AutoClassifier().fit(X, GIVEN)
    without = AutoClassifier().fit(WINE.drop(columns=panel), GIVEN)
    assert_allclose(model.label_distributions_, without.label_distributions_, atol=1e-3)
    assert X.loc[LABELLED, panel].equals(WINE.loc[LABELLED, panel])


def test_rows_with_far_more_gaps_than_the_labelled_are_unsupported():
    X = WINE.copy()
    X.iloc[1, :], X.iloc[2, :7], X.iloc[3, :1] = np.nan, np.nan, np.nan
    model = AutoClassifier().fit(X, GIVEN)
    assert model.unsupported_[:4].tolist() == [False, True, True, False]
    assert_array_equal(model.is_unsupported(X[~LABELLED]), model.unsupported_[~LABELLED])
    assert_allclose(model.predict_proba(X[1:2]), 1 / 3, atol=1e-6)


def test_guessing_names_the_commonest_class():
    X = np.random.default_rng(0).normal(size=(100, 3))
    model = AutoClassifier().fit(X, [0] * 15 + [1] * 3 + [-1] * 82)
    assert model.assessment_.chance_accuracy == pytest.approx(16 / 20)


def test_labels_that_copy_the_models_guesses_do_not_narrow_the_interval():
    truth, rows = np.arange(600) % 3, np.arange(600)
    X = np.random.default_rng(0).normal(size=(600, 10)) + 1.5 * np.eye(10)[truth]
    y, targeted = np.where(rows < 30, truth, -1), (rows >= 30) & (rows < 180)
    copied = np.where(targeted, AutoClassifier().fit(X, y).transduction_, y)
    naive, model = (AutoClassifier().fit(X, copied, targeted=mask) for mask in (None, targeted))
    assert model.assessment_.interval[0] < naive.assessment_.interval[0] - 0.02
    assert np.mean(model.transduction_ == naive.transduction_) > 0.97


def test_only_targeted_labels_are_no_test_at_all():
    X = np.random.default_rng(0).normal(size=(60, 4)) + 9 * (np.arange(60) % 2)[:, None]
    y = np.where(np.arange(60) < 20, np.arange(60) % 2, -1)
    model = AutoClassifier().fit(X, y, targeted=y >= 0)
    assert "all chosen with an earlier result in view" in str(model.findings_[0])
    assert "no fair test" in model.assessment_.advice()
    with pytest.raises(ValueError, match="True or False for each of the 60 rows"):
        AutoClassifier().fit(X, y, targeted=[0, 1])
