"""What holds for the baselines beyond the contract of all estimators."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone

import fewlabel as fl
from fewlabel import baselines
from tables import clusters, weak_names

SELECTORS = [
    baselines.BaggingConstraintScore(3, n_bags=3, random_state=0),
    baselines.GroupedMutualInfo(3, n_trials=5, n_estimators=3, random_state=0),
    baselines.PGVNS(random_state=0),
]
ENSEMBLES = [
    baselines.TriTraining(random_state=0),
    baselines.CoForest(5, random_state=0),
    baselines.ProgressiveSubspaceEnsemble(n_estimators=3, random_state=0),
]
EXACT_ONLY = [*SELECTORS, *ENSEMBLES, baselines.S3VM()]

X, y = clusters()
TRUTH, GIVEN = weak_names(y)


@pytest.fixture(params=SELECTORS, ids=repr)
def selector(request):
    return clone(request.param)


@pytest.mark.parametrize("estimator", EXACT_ONLY, ids=repr)
def test_ambiguous_labels_alone_are_refused(estimator):
    with pytest.raises(ValueError, match=f"{type(estimator).__name__} treats ambiguous labels as"):
        clone(estimator).fit(X, ["a", "a|b", "b|c"] * 30)


@pytest.mark.parametrize("estimator", [*EXACT_ONLY, baselines.PartialLabelSVM()], ids=repr)
def test_progress_goes_to_stderr(estimator, capsys):
    clone(estimator).set_params(verbose=True).fit(X, GIVEN)
    out, err = capsys.readouterr()
    assert not out
    assert "step" in err


@pytest.mark.slow
@pytest.mark.parametrize("estimator", ENSEMBLES, ids=repr)
def test_a_seed_fixes_self_labelling(estimator):
    noisy = X + np.random.default_rng(0).normal(scale=8, size=X.shape)
    first, second = (clone(estimator).fit(noisy, GIVEN) for _ in range(2))
    assert_array_equal(first.label_distributions_, second.label_distributions_)


def test_selectors_plug_into_the_multi_view_ensemble(selector):
    model = fl.MultiViewReductEnsemble(selector=selector).fit(X, GIVEN)
    assert np.mean(model.transduction_ == TRUTH) > 0.95


def test_one_label_a_class_finds_the_widest_gap(selector):
    table = np.random.default_rng(0).normal(size=(60, 40))
    table[:2, 33] = -9, 9
    assert selector.fit(table, [0, 1, *[None] * 58]).get_support()[33]


def test_equal_columns_are_not_chosen_by_position(selector):
    assert selector.fit(np.tile(X[:, :1], 200), y).get_support(indices=True).max() > 2


def test_labelled_rows_that_are_equal_still_give_a_feature(selector):
    table = np.c_[np.ones(92), np.r_[X[:1], X[:1], X]]
    support = selector.fit(table, [0, 1, *[None] * 90]).get_support()
    assert support.any()
    assert not support[0]


def test_fewer_columns_than_asked_for(selector):
    assert selector.fit(np.c_[np.ones(90), X[:, 0]], y).get_support().tolist() == [False, True]


def test_only_constant_columns_are_refused(selector):
    with pytest.raises(ValueError, match="Every column is constant"):
        selector.fit(np.ones((90, 3)), y)
