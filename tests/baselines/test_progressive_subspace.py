import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from fewlabel.baselines import ProgressiveSubspaceEnsemble
from tables import clusters

X, y = clusters(69, 40)
GIVEN = [*y[:9], *[None] * 60]


def fit(table=X, **parameters):
    model = ProgressiveSubspaceEnsemble(n_estimators=4, random_state=0, **parameters)
    return model.fit(table, GIVEN)


def test_the_most_confident_rows_of_each_class_join_first():
    confidence = fit(n_rounds=0).label_distributions_.max(axis=1)
    rounds = fit(n_rounds=1, growth=0.25).labeled_round_
    for code in range(3):
        joined, left = (confidence[(y == code) & (rounds == number)] for number in (1, -1))
        assert len(joined) == 5
        assert joined.min() >= left.max()


def test_members_learn_from_all_rows_that_joined():
    model = fit(estimator=KNeighborsClassifier(1), n_rounds=2, growth=0.25)
    assert [member.n_samples_fit_ for member in model.estimators_] == [9 + 30] * 4


def test_rounds_end_when_no_row_is_left():
    assert np.bincount(fit(n_rounds=9, growth=0.5).labeled_round_).tolist() == [9, 30, 30]


def test_subspaces_differ_and_hold_distinct_varying_columns():
    subspaces = fit(np.c_[np.ones((69, 10)), X], n_rounds=0).subspaces_
    assert np.unique(subspaces, axis=0).shape == (4, 12)
    assert subspaces.min() >= 10
    assert (np.diff(subspaces) > 0).all()
