"""Each promise as a rate over many small draws, in the ways that people label."""

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits

import fewlabel as fl
from tables import few_of_each

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
DIGITS, DIGIT = load_digits(return_X_y=True)
N_RUNS, N_ROWS = 30, 240
MOST_BROKEN = 6  # At a true rate of a tenth, more come up in one set of runs in forty.


def table(random):
    """Return twice N_ROWS rows of four or five classes: some digits, or clusters of any overlap."""
    if random.random() < 0.5:
        rows = np.flatnonzero(np.isin(DIGIT, random.choice(10, 4, replace=False)))
        rows = random.permutation(rows)[: 2 * N_ROWS]
        return DIGITS[rows], np.unique(DIGIT[rows], return_inverse=True)[1]
    truth = random.integers(5, size=2 * N_ROWS)
    centres = random.normal(0, random.uniform(0.5, 1.5), (5, 20))
    return centres[truth] + random.normal(size=(len(truth), 20)), truth


def at_random(X, truth, random):
    return few_of_each(truth, random.choice([4, 10]))


def with_wrong_labels(X, truth, random):
    given = few_of_each(truth, 12)
    is_wrong = (given >= 0) & (random.random(len(truth)) < 0.1)
    return np.where(is_wrong, (given + 1) % (truth.max() + 1), given)


def with_a_class_missed(X, truth, random):
    return np.where(truth == truth.max(), -1, few_of_each(truth, 10))


def at_cluster_centres(X, truth, random):
    rows = KMeans(24, n_init=1, random_state=0).fit_transform(X).argmin(axis=0)
    return np.where(np.isin(np.arange(len(X)), rows), truth, -1)


def runs(label, are_new=False, shift=0.0, is_named=False):
    found = []
    for random in map(np.random.default_rng, range(N_RUNS)):
        X, truth = table(random)
        known = slice(N_ROWS)
        given = label(X[known], truth[known], random)
        kept = given >= 0 if label is with_a_class_missed and are_new else np.ones(N_ROWS, bool)
        kept |= truth[known] != truth.max()
        model = fl.AutoClassifier().fit(X[known][kept], given[kept])
        if are_new:
            new = X[N_ROWS:] + shift * X.std(axis=0) * random.normal(size=X.shape[1])
            batch = ["new"] * N_ROWS if is_named else None
            results, said, truth = (
                model.results(new, batch),
                model.assess(new, batch),
                truth[N_ROWS:],
            )
        else:
            results, said, truth = (
                model.results()[given < 0],
                model.assessment_,
                truth[known][given < 0],
            )
        right, taken = results["label"] == truth, results["accepted"]
        found.append(
            {
                "taken": taken.mean(),
                "broken": np.sum(taken & ~right) > 0.05 * taken.sum(),
                "inside": said.interval[0] <= right.mean() <= said.interval[1],
                "too hopeful": right.mean() < said.interval[0],
                "too low": right.mean() - said.accuracy,
                "has advice": taken.mean() > 0.9 or "o accept more" in said.to_accept_more(),
            }
        )
    return pd.DataFrame(found)


@pytest.mark.parametrize(
    ("label", "least_taken"),
    [
        (at_random, 0.12),
        (with_wrong_labels, 0.04),
        (with_a_class_missed, 0.07),
        (at_cluster_centres, 0.1),
    ],
)
def test_accepted_blank_rows_keep_to_the_error(label, least_taken):
    found = runs(label)
    assert found["broken"].sum() <= MOST_BROKEN
    assert found["taken"].mean() > least_taken
    assert found["has advice"].all()
    if label is at_random:
        assert found["inside"].mean() >= 0.8
        assert abs(found["too low"].mean()) < 0.05


@pytest.mark.parametrize(
    ("label", "shift", "is_named", "least_taken"),
    [
        (at_random, 0, False, 0.1),
        (at_random, 1, True, 0.005),
        (at_random, 1, False, -1),
        (with_a_class_missed, 0, False, 0.1),
        (with_a_class_missed, 1, True, 0.01),
    ],
)
def test_accepted_new_rows_keep_to_the_error(label, shift, is_named, least_taken):
    found = runs(label, True, shift, is_named)
    assert found["broken"].sum() <= MOST_BROKEN
    assert found["taken"].mean() > least_taken
    assert found["too hopeful"].sum() <= 3


def test_ambiguous_labels_that_hide_which_class_is_which_earn_nothing():
    for random in map(np.random.default_rng, range(5)):
        X, truth = (values[:N_ROWS] for values in table(random))
        pairs = [f"{code}|{code ^ 1}" for code in truth[:100]]
        model = fl.AutoClassifier().fit(X, pairs + [None] * (N_ROWS - 100))
        assert not model.accept(0.1).any()
        assert "exact label" in str(model.assessment_)
        assert "FewExactLabels" in [type(finding).__name__ for finding in model.findings_]


def test_suggested_labels_do_not_make_the_estimate_timid():
    gaps = []
    for random in map(np.random.default_rng, range(10)):
        X, truth = table(random)
        given = first = few_of_each(truth, 3)
        model = fl.AutoClassifier().fit(X, given)
        for _ in range(2):
            given = np.where(np.isin(np.arange(len(X)), model.suggest(15)), truth, given)
            model.fit(X, given, targeted=given != first)
        gaps.append(np.mean((model.transduction_ == truth)[given < 0]) - model.assessment_.accuracy)
    assert abs(np.mean(gaps)) < 0.1
