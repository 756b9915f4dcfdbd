"""Tools for judging methods on weak labels."""

from fewlabel.evaluation._folds import LabeledKFold
from fewlabel.evaluation._weaken import blur_labels, hide_labels

__all__ = ["LabeledKFold", "blur_labels", "hide_labels"]
