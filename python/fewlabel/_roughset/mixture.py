"""The tuned ensembles' final classifier: a Gaussian for each class, fitted to blank rows too."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from fewlabel import _core
from fewlabel._base.estimators import as_distributions
from fewlabel._base.labels import Labels
from fewlabel._base.types import Floats, Ints

_AXES, STEPS = 50, 12
_ROWS_FOR_AXES, _WORK_FOR_AXES = 1000, 10**9  # A sample may be as large as either allows.
# The classes' shared covariance is moved towards a sphere, which counts as so many labels a class.
_SPHERE_LABELS, _MOST_SPHERE = 4, 0.5
BLANK_WEIGHT = 1.5  # The most that the blank rows weigh together, in times the labelled ones.
SOFTENING = 1.5  # Firm guesses at the blank rows would lock in the first errors.


@dataclass(frozen=True)
class Mixture:
    columns: Ints
    weights: Floats
    intercept: Floats

    def shares(self, X: Floats) -> Floats:
        return softmax(X.take(self.columns, axis=1) @ self.weights + self.intercept, axis=1)


def main_axes(X: Floats) -> Floats:
    """Return the principal axes of centred rows, each shortened by its share of noise."""
    if len(X) > (n_rows := max(_ROWS_FOR_AXES, _WORK_FOR_AXES // X.shape[1] ** 2)):
        X = X[np.random.default_rng(0).permutation(len(X))[:n_rows]]
    is_wide = X.shape[1] > len(X)
    values, vectors = np.linalg.eigh(X @ X.T if is_wide else X.T @ X)
    kept = np.flatnonzero(values > 1e-10 * values[-1])[::-1]
    values, axes = values[kept], vectors[:, kept[:_AXES]]
    axes = X.T @ axes / np.sqrt(values[:_AXES]) if is_wide else axes
    # The next axis, or else the last, shows the noise. If all are that faint, all are kept alike.
    noise = values[: _AXES + 1][-1] if is_wide or len(values) > _AXES else 0
    return axes * (1 - 0.999 * noise / values[:_AXES])


def fit_mixture(X: Floats, columns: Ints, labels: Labels, start: Floats) -> Mixture:
    """Run EM from the class shares ``start``, holding each row to its candidates."""
    order = np.argsort(labels.blank, kind="stable")
    X, n_labelled = X.take(columns, axis=1), len(order) - labels.blank.sum()
    centre = X.mean(axis=0)
    axes = main_axes(X - centre)
    weight = min(1, BLANK_WEIGHT * n_labelled / max(len(X) - n_labelled, 1))
    pull = min(_MOST_SPHERE, _SPHERE_LABELS * len(labels.classes) / n_labelled)
    shares = as_distributions(start, labels.candidates)[order]
    barred = np.where(labels.candidates[order[:n_labelled]], 0, -np.inf)
    task = (X[order] - centre) @ axes, shares, barred
    found = _core.fit_mixture(*task, STEPS, weight, pull, SOFTENING, trust_in_labelled=1)
    weights = axes @ found[:-1]
    return Mixture(columns, weights, found[-1] - centre @ weights)
