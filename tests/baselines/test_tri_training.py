from fractions import Fraction
from itertools import product
from math import ceil, floor

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from fewlabel.baselines import TriTraining
from fewlabel.baselines._tri_training import rows_to_take
from tables import clusters


def published_rule(error, last_error, offered, last_count):
    if error < last_error:
        last_count = last_count or floor(error / (last_error - error) + 1)
        if last_count < offered:
            if error * offered < last_error * last_count:
                return offered
            if last_count > error / (last_error - error):
                return ceil(last_error * last_count / error - 1)
    return 0


def test_the_number_of_rows_follows_the_published_rule():
    errors = [Fraction(wrong, 12) for wrong in range(7)]
    for case in product(errors, errors, range(0, 40, 3), range(12)):
        assert rows_to_take(*case) == published_rule(*case)


def test_faultless_teachers_hand_over_every_row_that_they_agree_on():
    X, y = clusters()
    model = TriTraining(KNeighborsClassifier(1), random_state=0).fit(X, [*y[:9], *[None] * 81])
    assert model.n_pseudo_labels_.tolist() == [81] * 3
    assert [member.n_samples_fit_ for member in model.estimators_] == [90] * 3


def test_teachers_no_better_than_chance_teach_nothing():
    model = TriTraining(random_state=0).fit(np.ones((40, 2)), [0, 1] * 5 + [None] * 30)
    assert not model.n_pseudo_labels_.any()


def test_every_bootstrap_holds_a_rare_class():
    X, _ = clusters()
    for seed in range(5):
        model = TriTraining(random_state=seed).fit(X, [0] * 88 + [1, 2])
        assert all(len(member.classes_) == 3 for member in model.estimators_)


@pytest.mark.parametrize("base", [LinearSVC(), DecisionTreeClassifier()], ids=repr)
def test_any_classifier_serves(base):
    X, y = clusters()
    model = TriTraining(base, random_state=0).fit(X, [*y[:30], *[None] * 60])
    assert_array_equal(model.transduction_, y)
