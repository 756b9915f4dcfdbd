"""What the self-labelling ensembles share."""

from typing import Any

import numpy as np
from sklearn.linear_model import RidgeClassifier

from fewlabel._base.types import Ints


def base_classifier(estimator: Any) -> Any:
    return RidgeClassifier(alpha=10.0) if estimator is None else estimator


def bootstrap_by_class(codes: Ints, random: np.random.RandomState) -> Ints:
    """Draw exactly labelled rows with replacement, class by class so that none goes missing."""
    classes = [np.flatnonzero(codes == code) for code in np.unique(codes[codes >= 0])]
    return np.concatenate([random.choice(rows, len(rows)) for rows in classes])
