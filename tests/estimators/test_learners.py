import numpy as np
import pytest
from sklearn.ensemble import BaggingClassifier
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.tree import DecisionTreeClassifier

from fewlabel._base.labels import parse_labels
from fewlabel._base.learners import check_classifier, class_scores, exact_codes, seeded_clone


def test_exact_codes_need_two_classes():
    assert exact_codes(parse_labels(["a", "c", "a|b", None]), "Method").tolist() == [0, 2, -1, -1]
    with pytest.raises(ValueError, match="Method treats ambiguous labels as blank"):
        exact_codes(parse_labels(["a", "a", "b|c"]), "Method")


@pytest.mark.parametrize("estimator", [Ridge(), LogisticRegression, "tree", 3])
def test_only_classifiers_pass(estimator):
    with pytest.raises(ValueError, match="estimator must be"):
        check_classifier(estimator)


def test_nested_seeds_are_set_on_the_copy_alone():
    original = BaggingClassifier(DecisionTreeClassifier())
    first, second = (seeded_clone(original, np.random.RandomState(0)) for _ in range(2))
    assert first.estimator.random_state == second.estimator.random_state is not None
    assert first.random_state == second.random_state is not None
    assert original.estimator.random_state is None


@pytest.mark.parametrize("model", [DecisionTreeClassifier(), RidgeClassifier()], ids=repr)
def test_scores_leave_room_for_unseen_classes(model):
    X = np.array([[0.0], [9.0]])
    scores = class_scores(model.fit(X, [2, 0]), X, 4)
    assert scores.argmax(axis=1).tolist() == [2, 0]
    assert scores[:, [0, 2]].sum(axis=1) == pytest.approx(1)
    assert not scores[:, [1, 3]].any()
    assert class_scores(model, X[:0], 4).shape == (0, 4)
