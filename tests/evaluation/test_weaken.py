import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.model_selection import cross_val_score

from fewlabel import PartialLabelKNN
from fewlabel.evaluation import blur_labels, hide_labels

y = np.repeat(list("abcd"), [50, 30, 19, 1])


def test_hiding_leaves_every_class_a_true_label():
    assert hide_labels(y, 0.6, random_state=0).tolist().count("?") == 60
    hidden = hide_labels(y, 1)
    assert hidden[hidden != "?"].tolist() == y[hidden != "?"].tolist() == list("abcd")
    assert [label for label in hide_labels([{name} for name in y], 1) if label] == list(
        map(set, "abcd")
    )


@pytest.mark.parametrize("names", [np.arange(3, dtype=np.uint8), np.array(list("abc"))])
def test_plain_folds_stratify_hidden_labels(names):
    X, codes = load_iris(return_X_y=True)
    given = hide_labels(names[codes], 0.7, random_state=0)
    assert cross_val_score(PartialLabelKNN(), X, given, cv=3).min() > 0.8


def test_blurring_keeps_the_truth_among_the_candidates():
    blurred = blur_labels(y, 0.3, n_wrong=2, random_state=0)
    assert all(truth in label for label, truth in zip(blurred, y, strict=True))
    assert np.bincount([len(label) for label in blurred]).tolist() == [0, 70, 0, 30]
    assert blurred.tolist() == blur_labels(y, 0.3, n_wrong=2, random_state=0).tolist()
