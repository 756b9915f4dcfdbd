import numpy as np
import pytest
from joblib import parallel_config
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.dummy import DummyClassifier
from sklearn.tree import DecisionTreeClassifier

from fewlabel import SafeSubspaceEnsemble
from fewlabel._subspace.ensemble import _Member
from tables import clusters, weak_names

X, y = clusters(45, 100)
TRUTH, GIVEN = weak_names(y)


def ensemble(**options):
    return SafeSubspaceEnsemble(**{"n_subspaces": 3, "random_state": 0, **options})


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        {"estimator": "1nn"},
        {"estimator": DecisionTreeClassifier(), "n_folds": 2},
        {"labeling": "strict"},
        {"labeling": "s3vm"},
        {"n_groups": 99},
        {"n_folds": 99},
        {"max_group_size": 1},
    ],
    ids=str,
)
def test_every_form_recovers_clear_classes(options):
    assert_array_equal(ensemble(**options).fit(X, GIVEN).transduction_, TRUTH)


@pytest.mark.parametrize("given", [y, [{k, (k + 1 + row // 3 % 2) % 3} for row, k in enumerate(y)]])
def test_labels_may_be_all_exact_or_all_ambiguous(given):
    assert_array_equal(ensemble().fit(X, given).transduction_, y)


def test_reduction_keeps_the_useful_half_of_each_subspace():
    noisy = np.c_[X[:, :30], np.random.default_rng(0).normal(size=(45, 170))]
    whole = ensemble(reduce=False).fit(noisy, GIVEN).subspaces_
    reduced = ensemble(kept_share=0.5).fit(noisy, GIVEN).subspaces_
    for drawn, kept in zip(whole, reduced, strict=True):
        assert (len(set(drawn)), len(set(kept))) == (60, 30)
        assert set(drawn[drawn < 30]) <= set(kept) <= set(drawn)


def test_groups_vote_before_subspaces_do():
    def member(*ballots):
        models = [DummyClassifier().fit([[0]], [ballot]) for ballot in ballots]
        return _Member(np.array([0]), models)

    model = ensemble().fit(X, y)
    # One flat vote would give class 0 five of the nine.
    model._members = [member(1, 1, 0), member(1, 1, 0), member(0, 0, 0)]
    assert model.predict(X[:1]) == 1


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_a_seed_gives_the_same_result_at_any_n_jobs(backend):
    noisy = X + np.random.default_rng(0).normal(0, 25, X.shape)
    alone = ensemble().fit(noisy, GIVEN)
    with parallel_config(backend):
        shared = ensemble(n_jobs=2).fit(noisy, GIVEN)
    assert_array_equal(shared.subspaces_, alone.subspaces_)
    assert_allclose(shared.label_distributions_, alone.label_distributions_, atol=1e-12)
    assert not np.array_equal(
        ensemble(random_state=1).fit(noisy, GIVEN).subspaces_, alone.subspaces_
    )


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"estimator": "1nn"}, {"labeling": "s3vm"}], ids=str)
def test_a_class_that_only_ambiguous_labels_name_is_learned(options):
    given = [{2, row % 2} if k == 2 else k if row < 6 else None for row, k in enumerate(y)]
    assert_array_equal(ensemble(**options).fit(X, given).transduction_, y)
