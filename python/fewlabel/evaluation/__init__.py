"""Tools for judging methods on weak labels."""

from fewlabel._base.stability import jaccard_stability, nogueira_stability, prediction_stability
from fewlabel.evaluation._compare import compare
from fewlabel.evaluation._folds import LabeledKFold
from fewlabel.evaluation._weaken import blur_labels, hide_labels

__all__ = [
    "LabeledKFold",
    "blur_labels",
    "compare",
    "hide_labels",
    "jaccard_stability",
    "nogueira_stability",
    "prediction_stability",
]
