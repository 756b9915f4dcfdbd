"""The ensemble's base classifiers.

The built-in ones are plain arrays: ``RidgeClassifier`` takes 20 times as long to fit 40 rows.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.linalg import solve
from sklearn.base import clone
from sklearn.dummy import DummyClassifier

from fewlabel import _core
from fewlabel._base.types import Floats, Ints

BUILT_IN = ("ridge", "1nn")


def ridge_penalty(n_features: int) -> float:
    """A hundredth of a standardised row's squared length, but enough for a narrow table."""
    return max(1.0, n_features / 100)


@dataclass(frozen=True)
class RidgeBase:
    classes_: Ints
    weights: Floats
    intercept: Floats

    def decision_function(self, X: Floats) -> Floats:
        # Stored class by class, since NumPy is slow to reduce along a short last axis.
        return (self.weights.T @ X.T + self.intercept[:, None]).T


@dataclass(frozen=True)
class NearestBase:
    rows: Floats
    codes: Ints

    def predict(self, X: Floats) -> Ints:
        return self.codes[_core.find_neighbors(self.rows, X, 1, 1)[0][:, 0]]


def fitted(base: Any, X: Floats, codes: Ints) -> Any:
    """Fit a built-in base, or a copy of a classifier."""
    if isinstance(base, str):
        return _fit_ridge(X, codes) if base == "ridge" else NearestBase(X, codes)
    # A fold of a few labels may hold one class, which most classifiers refuse.
    return (clone(base) if np.ptp(codes) else DummyClassifier()).fit(X, codes)


def _fit_ridge(X: Floats, codes: Ints) -> RidgeBase:
    classes = np.unique(codes)
    targets = np.where(codes[:, None] == classes, 1.0, -1.0)
    centre = X.mean(axis=0)
    X = X - centre
    penalty = ridge_penalty(X.shape[1]) * np.eye(min(X.shape))
    if X.shape[1] > len(X):
        weights = X.T @ solve(X @ X.T + penalty, targets, assume_a="pos")
    else:
        weights = solve(X.T @ X + penalty, X.T @ targets, assume_a="pos")
    return RidgeBase(classes, weights, targets.mean(axis=0) - centre @ weights)
