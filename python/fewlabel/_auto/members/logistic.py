"""Logistic regression on the standardised labelled rows: a member, and the baseline."""

import numpy as np
from scipy.special import softmax

from fewlabel import _core
from fewlabel._auto.members.base import Member, centred
from fewlabel._auto.members.expansion import Expansion, LinearBasis
from fewlabel._auto.space.landmarks import Space
from fewlabel._base.estimators import CandidateClassifier
from fewlabel._base.labels import Labels
from fewlabel._base.types import Flags, Floats, Ints
from fewlabel._preprocessing.scaling import unit_variance

BASELINE = "logistic regression"
# A penalty that only keeps the intercept finite for a class that a fold lacks.
FREE_INTERCEPT = 1e-5
SHARE_FOR_A_LOGIT = 0.15  # Shares would lose what a firm logit knows beyond a fairly firm one.


def fit_logistic(
    X: Floats, candidates: Flags, intercept_penalty: float = FREE_INTERCEPT
) -> tuple[Floats, Floats]:
    """Return the weights and intercepts that make each row's set of candidates likeliest.

    With exact labels, this is the model of scikit-learn's ``LogisticRegression(C=1)``.
    """
    if X.shape[1] > len(X):  # The weights lie in the span of the rows.
        coordinates, back = row_span(X)
        weights, intercepts = fit_logistic(coordinates, candidates, intercept_penalty)
        return X.T @ (back @ weights), intercepts
    # scikit-learn gives two classes one vector, which halves the penalty of two opposite ones.
    penalty = 2.0 if candidates.shape[1] == 2 else 1.0
    solution = _core.fit_logistic(X, candidates, penalty, intercept_penalty)
    return solution[:-1], solution[-1]


def row_span(X: Floats) -> tuple[Floats, Floats]:
    """Return rows with X's inner products in at most ``len(X)`` columns, and ``back``.

    ``X.T @ back`` holds the orthonormal axes of those columns.
    """
    values, vectors = np.linalg.eigh(X @ X.T)
    kept = values > 1e-10 * values[-1]
    lengths = np.sqrt(values[kept])
    return vectors[:, kept] * lengths, vectors[:, kept] / lengths


class Logistic(Member):
    reads_shares = False

    def __init__(self, space: Space, intercept_penalty: float = FREE_INTERCEPT):
        super().__init__(space)
        self._intercept_penalty = intercept_penalty
        self._points = space.rows.coordinates["standard"]
        # Times their length, the coordinates are the standardised columns, rotated.
        self._factors = np.full(
            self._points.shape[1], space.representation.views["standard"].length
        )
        self._factors[-1] = 0

    def fit(self, rows: Ints, shares: Floats) -> Expansion:
        X, candidates = self._points[rows] * self._factors, self.data.labels.candidates[rows]
        weights = np.vstack(fit_logistic(X, candidates, self._intercept_penalty))
        return Expansion(
            "standard", LinearBasis(self._factors), SHARE_FOR_A_LOGIT * centred(weights)
        )


class LabelledOnly(CandidateClassifier):
    """Logistic regression that learns nothing from blank rows but each column's scale."""

    def _check_parameters(self) -> None:
        pass

    def _fit(self, X: Floats, labels: Labels) -> Floats:
        self._scaling = unit_variance(X)
        rows = ~labels.blank
        self._weights, self._intercepts = fit_logistic(
            self._scaling(X[rows]), labels.candidates[rows]
        )
        return self._score_rows(X)

    def _score_rows(self, X: Floats) -> Floats:
        return softmax(self._scaling(X) @ self._weights + self._intercepts, axis=1)
