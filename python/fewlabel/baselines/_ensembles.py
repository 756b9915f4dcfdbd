"""What the self-labelling ensembles share."""

from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.linear_model import RidgeClassifier

from fewlabel._types import Floats, Ints


class SoftRidgeClassifier(RidgeClassifier):
    """Ridge with graded scores: bare votes tie too often to tell which rows are surest."""

    def predict_proba(self, X: Floats) -> Floats:
        margins = self.decision_function(X)
        return softmax(np.c_[-margins, margins] if margins.ndim == 1 else margins, axis=1)


def base_classifier(estimator: Any) -> Any:
    return SoftRidgeClassifier(alpha=10.0) if estimator is None else estimator


def bootstrap_by_class(codes: Ints, random: np.random.RandomState) -> Ints:
    """Draw exactly labelled rows with replacement, class by class so that none goes missing."""
    classes = [np.flatnonzero(codes == code) for code in np.unique(codes[codes >= 0])]
    return np.concatenate([random.choice(rows, len(rows)) for rows in classes])
