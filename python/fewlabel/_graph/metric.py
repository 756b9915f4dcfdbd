"""The metric of Xing, Ng, Jordan and Russell, learned in the span of the labelled rows."""

from dataclasses import dataclass

import numpy as np

from fewlabel._base.distances import squared_distances
from fewlabel._base.types import Flags, Floats, Ints

_MAX_ROWS = 600  # Every pair of them is visited in each step.


@dataclass(frozen=True)
class Metric:
    """``A = floor * I + directions @ diag(gains) @ directions.T``, never formed as d x d."""

    floor: float
    directions: Floats  # Orthonormal columns.
    gains: Floats

    def __call__(self, X: Floats) -> Floats:
        """Multiply by the square root of A, so that Euclidean distances become A's."""
        root = np.sqrt(self.floor)
        stretch = np.sqrt(self.floor + self.gains) - root
        return root * X + ((X @ self.directions) * stretch) @ self.directions.T

    def inner(self, other: "Metric", dimensions: int) -> float:
        """Return trace(A B) in a space of ``dimensions``, of which the directions may use less."""
        cosines = self.directions.T @ other.directions
        return float(
            self.floor * other.floor * dimensions
            + self.floor * other.gains.sum()
            + other.floor * self.gains.sum()
            + self.gains @ cosines**2 @ other.gains
        )

    def change_from(self, old: "Metric", dimensions: int) -> float:
        """Return the Frobenius norm of the difference, as a share of the old metric's."""
        excess = self.inner(self, dimensions) - 2 * self.inner(old, dimensions)
        return float(np.sqrt(max(0, 1 + excess / old.inner(old, dimensions))))


def euclidean(dimensions: int) -> Metric:
    return Metric(1.0, np.zeros((dimensions, 0)), np.zeros(0))


def blended(factor: Floats, X: Floats, blend: float) -> Metric:
    """Mix ``factor @ factor.T`` with the identity, each scaled to keep centred X's variance."""
    variance = np.sum((X @ factor) ** 2)
    if variance == 0:
        return euclidean(X.shape[1])
    directions, strengths, _ = np.linalg.svd(factor, full_matrices=False)
    gains = blend * strengths**2 * np.einsum("ij,ij->", X, X) / variance
    kept = strengths > 1e-6 * strengths[0]
    return Metric(1 - blend, directions[:, kept], gains[kept])


def learn_factor(
    X: Floats, codes: Ints, ridge: float, per_class: bool, tol: float = 1e-3
) -> Floats:
    """Return F for A = F F': one Xing metric, or the sum of each class's against the rest.

    One metric often has rank one, which cannot part many classes.
    """
    if len(X) > _MAX_ROWS:
        kept = _spread_over_classes(codes)
        X, codes = X[kept], codes[kept]
    left, strengths, right = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    spanned = strengths > 1e-9 * max(strengths[0], np.abs(X).max())
    classes = np.unique(codes)
    if len(classes) < 2 or not spanned.any():
        return np.zeros((X.shape[1], 1))
    rows = left[:, spanned] * strengths[spanned]
    if not per_class or len(classes) == 2:
        return right[spanned].T @ _xing_factor(rows, codes[:, None] == codes, ridge, tol)
    members = codes == classes[:, None]
    factors = [_xing_factor(rows, inside[:, None] == inside, ridge, tol) for inside in members]
    joined = np.hstack([factor / np.linalg.norm(rows @ factor) for factor in factors])
    return right[spanned].T @ np.linalg.qr(joined.T).R.T


def _xing_factor(rows: Floats, same: Flags, ridge: float, tol: float) -> Floats:
    """Maximise the sum of different-class distances, subject to trace(A (S + r I)) <= 1.

    S is the scatter of the same-class differences and r is ``ridge`` times its mean eigenvalue;
    without r the problem is unbounded on few labels.
    """
    variances, axes = np.linalg.eigh(_pair_scatter(rows, same.astype(float)))
    # Where each class is one point there is no scatter, and any ridge gives the same metric.
    mean_variance = max(variances.mean(), 1e-9 * np.sum(rows**2))
    whitening = axes / np.sqrt(variances.clip(0) + ridge * mean_variance)
    return whitening @ _best_unit_factor(rows @ whitening, ~same, tol)


def _best_unit_factor(rows: Floats, different: Flags, tol: float) -> Floats:
    """Maximise the sum of |B'e| over the pairs' differences e, for B of unit norm.

    The sum is convex in B, so moving to its normalised gradient never lowers it.
    """
    factor = np.eye(rows.shape[1]) / np.sqrt(rows.shape[1])
    previous = 0.0
    while True:
        distances = np.sqrt(squared_distances(rows @ factor)) * different
        if distances.sum() <= previous * (1 + tol):
            return factor
        previous = distances.sum()
        apart = distances > 1e-7 * distances.max()
        factor = _pair_scatter(rows, apart / np.where(apart, distances, 1)) @ factor
        factor /= np.linalg.norm(factor)


def _pair_scatter(rows: Floats, weights: Floats) -> Floats:
    """Return the sum over pairs of ``weight * e @ e.T``, where e is the pair's difference."""
    return rows.T @ (weights.sum(axis=1)[:, None] * rows - weights @ rows)


def _spread_over_classes(codes: Ints) -> Ints:
    by_class = np.argsort(codes, kind="stable")
    evenly = by_class[np.linspace(0, len(codes) - 1, _MAX_ROWS).astype(int)]
    return np.union1d(evenly, np.unique(codes, return_index=True)[1])
