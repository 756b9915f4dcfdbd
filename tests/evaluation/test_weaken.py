import numpy as np

from fewlabel.evaluation import blur_labels, hide_labels

y = np.repeat(list("abcd"), [50, 30, 19, 1])


def test_hiding_leaves_every_class_a_true_label():
    assert hide_labels(y, 0.6, random_state=0).tolist().count(None) == 60
    kept = [(label, truth) for label, truth in zip(hide_labels(y, 1), y, strict=True) if label]
    assert kept == [({name}, name) for name in "abcd"]


def test_blurring_keeps_the_truth_among_the_candidates():
    blurred = blur_labels(y, 0.3, n_wrong=2, random_state=0)
    assert all(truth in label for label, truth in zip(blurred, y, strict=True))
    assert np.bincount([len(label) for label in blurred]).tolist() == [0, 70, 0, 30]
    assert blurred.tolist() == blur_labels(y, 0.3, n_wrong=2, random_state=0).tolist()
