"""The ensemble's base classifiers, built in or the user's."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier

from fewlabel._types import Floats, Ints

BUILT_IN = ("ridge", "1nn")


def ridge_penalty(n_features: int) -> float:
    """A hundredth of a standardised row's squared length, but enough for a narrow table."""
    return max(1.0, n_features / 100)


def as_classifier(base: Any, n_features: int) -> Any:
    if not isinstance(base, str):
        return base
    if base == "ridge":
        return RidgeClassifier(ridge_penalty(n_features))
    return KNeighborsClassifier(1, algorithm="brute")


def fitted(classifier: Any, X: Floats, codes: Ints) -> Any:
    """Fit a copy. A fold of a few labels may hold one class, which most classifiers refuse."""
    return (clone(classifier) if np.ptp(codes) else DummyClassifier()).fit(X, codes)
