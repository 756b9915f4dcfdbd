import numpy as np
import pytest

from fewlabel.evaluation import LabeledKFold

y = ["a"] * 6 + ["b"] * 3 + ["b|c"] * 3 + [None] * 8


def test_each_labelled_row_is_tested_once_and_blanks_always_train():
    folds = list(LabeledKFold(3).split(np.zeros((20, 1)), y))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(12))
    for train, test in folds:
        assert [y[row] for row in test] == ["a", "a", "b", "b|c"]
        assert sorted([*train, *test]) == list(range(20))


def test_more_folds_than_labels_are_refused():
    with pytest.raises(ValueError, match="only 12 rows have a label"):
        next(LabeledKFold(13).split(y, y))
