"""No shape of table may leave the default far below logistic regression."""

import numpy as np
import pytest

from fewlabel import AutoClassifier
from fewlabel._auto.members.logistic import LabelledOnly
from tables import few_of_each


def shortfall(n_classes, per_class, n_columns, n_labels, gap, seed):
    random, truth = np.random.default_rng(seed), np.arange(n_classes * per_class) % n_classes
    X = random.normal(size=(n_classes, n_columns))[truth] * gap / n_columns**0.25
    X += random.normal(size=X.shape)
    labels = few_of_each(truth, min(n_labels, per_class - 1))
    ours, baseline = (
        np.mean((model.fit(X, labels).transduction_ == truth)[labels < 0])
        for model in (AutoClassifier(), LabelledOnly())
    )
    return baseline - ours, np.sum(labels < 0)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(40))
def test_the_default_stays_near_its_baseline(seed):
    choices = [2, 3, 10, 40, 110], [2, 3, 6, 30], [1, 2, 20, 300], [1, 2, 5], [1, 3, 30]
    n_classes, per_class, n_columns, n_labels, gap = map(
        np.random.default_rng(seed).choice, choices
    )
    per_class = min(per_class, 440 // n_classes)
    behind, n_blank = shortfall(n_classes, per_class, n_columns, n_labels, gap, seed)
    assert behind < 0.05 + 1 / np.sqrt(n_blank)  # Two standard errors.


def test_many_classes_with_one_label_each_are_labelled():
    truth = np.arange(330) % 110
    X = np.random.default_rng(0).normal(size=(110, 20))[truth] * 10
    X += np.random.default_rng(1).normal(size=X.shape)
    assert np.mean(AutoClassifier().fit(X, few_of_each(truth, 1)).transduction_ == truth) > 0.99


def test_a_rule_of_two_columns_is_learned_from_many_labels():
    X = np.random.default_rng(0).integers(0, 3, (500, 6))
    truth = ((X[:, 0] == X[:, 1]) | (X[:, 4] == 0)).astype(int)
    model = AutoClassifier().fit(X, np.where(np.arange(500) < 200, truth, -1))
    assert np.mean(model.transduction_[200:] == truth[200:]) > 0.97


def test_one_label_of_a_class_among_many_others_costs_little():
    # Breiman's waveforms, whose classes overlap.
    random, truth = np.random.default_rng(1), np.r_[0, 1 + np.arange(1800) % 2]
    waves = np.maximum(6 - abs(np.arange(21) - np.array([[6], [14], [10]])), 0)
    mix = random.random((len(truth), 1))
    X = mix * waves[truth] + (1 - mix) * waves[truth - 1] + random.normal(size=(len(truth), 21))
    model = AutoClassifier().fit(X, np.r_[truth[:1400], np.full(401, -1)])
    accuracy = np.mean((model.transduction_ == truth)[1400:])
    assert accuracy > 0.88
    assert model.assessment_.accuracy == pytest.approx(accuracy, abs=0.05)
