"""Kernel ridge regression on class shares, with each labelled row's score had it been left out."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import softmax

from fewlabel._base.types import Floats, Ints

_PENALTIES = np.array([0.003, 0.01, 0.03, 0.1, 0.3, 1, 3])


@dataclass(frozen=True)
class Solution:
    coefficients: Floats  # Scores are ``kernel @ coefficients``.
    left_out: Floats
    penalty: float


def positive_inverse(matrix: Floats) -> Floats:
    """Invert a well-conditioned positive definite matrix in place, with half the work of ``inv``.

    SciPy has the Cholesky routine for this, but it would wake a second set of BLAS threads.
    """
    if len(matrix) <= 64:
        matrix[:] = np.linalg.inv(matrix)
        return matrix
    half = len(matrix) // 2
    top, side, bottom = matrix[:half, :half], matrix[:half, half:], matrix[half:, half:]
    solved = positive_inverse(top) @ side
    bottom -= side.T @ solved
    side[:] = solved @ -positive_inverse(bottom)
    top -= side @ solved.T
    matrix[half:, :half] = side.T
    return matrix


def _by_size(groups: Ints) -> list[Ints]:
    """Return, for each size over 1, a matrix with the rows of each group of that size."""
    order = np.argsort(groups, kind="stable")
    sizes = np.bincount(groups)[groups[order]]
    return [order[sizes == size].reshape(-1, size) for size in np.unique(sizes[sizes > 1])]


class Ridge:
    """Decomposes the kernel among the labelled rows once, for all targets and penalties."""

    def __init__(self, kernel: Floats, groups: Ints | None = None):
        values, self._vectors = np.linalg.eigh(kernel)
        self._values = np.maximum(values, 0)
        self._inverses = 1 / (self._values[:, None] + _PENALTIES)
        self._diagonals = self._vectors**2 @ self._inverses
        # Rows that are left out together need their block of the inverse, not only its diagonal.
        self._blocks = []
        for rows in [] if groups is None else _by_size(groups):
            vectors = self._vectors[rows]
            blocks = [vectors * inverse @ vectors.swapaxes(1, 2) for inverse in self._inverses.T]
            self._blocks.append((rows, np.linalg.inv(blocks)))

    def solve(self, targets: Floats) -> Solution:
        """Average over the penalties by marginal likelihood: a few labels cannot pick a winner."""
        rotated = self._vectors.T @ targets
        energy = (rotated**2).sum(axis=1)
        misfit = energy @ self._inverses / energy.sum()
        evidence = (np.log(self._inverses).mean(axis=0) - np.log(misfit)) / 2
        weights = softmax(evidence * len(targets) * (targets.shape[1] - 1))
        weights[weights < 1e-4] = 0
        weights /= weights.sum()
        used = np.flatnonzero(weights)
        # By row, penalty and class, so that one product serves all penalties.
        shares = (weights * self._inverses)[:, used, None] * rotated[:, None]
        shares = (self._vectors @ shares.reshape(len(targets), -1)).reshape(shares.shape)
        missed = shares / self._diagonals[:, used, None]
        for rows, inverses in self._blocks:
            missed[rows] = np.einsum("kgij,gjkc->gikc", inverses[used], shares[rows])
        return Solution(shares.sum(axis=1), targets - missed.sum(axis=1), weights @ _PENALTIES)

    def solve_with_more(
        self,
        dual: Floats,
        targets: Floats,
        more: Iterable[tuple[Any, Floats]],
        n_more: int,
        penalty: float,
    ) -> tuple[Floats, Floats]:
        """Fit more rows than the kernel holds, with functions in its span (Nystrom's method).

        Each of ``more`` is a basis with its targets. Returns the weights of the basis, and the
        left-out scores of the kernel's own rows.
        """
        kept = self._values > 1e-8 * self._values[-1]
        vectors, values = self._vectors[:, kept], self._values[kept]
        own, whitening = vectors * np.sqrt(values), vectors / np.sqrt(values)
        diagonal, moments = values + penalty, own.T @ targets
        if n_more < len(values):  # Woodbury's identity then leaves a smaller matrix to invert.
            bases, others = zip(*more, strict=True)
            features = np.vstack([basis @ dual for basis in bases]) @ whitening
            moments += features.T @ np.vstack(others)
            scaled = features / diagonal
            inverse = np.linalg.inv(np.eye(n_more) + scaled @ features.T)
            weights = moments / diagonal[:, None] - scaled.T @ (inverse @ (scaled @ moments))
            links = own @ scaled.T
            leverages = own**2 @ (1 / diagonal) - np.einsum("ij,ij->i", links @ inverse, links)
        else:
            products: Any = 0
            axes = dual @ whitening
            for basis, other in more:
                products += basis.T @ basis
                moments += axes.T @ (basis.T @ other)
            inverse = np.linalg.inv(axes.T @ (products @ axes) + np.diag(diagonal))
            weights, leverages = inverse @ moments, np.einsum("ij,ij->i", own @ inverse, own)
        left_out = (own @ weights - leverages[:, None] * targets) / (1 - leverages[:, None])
        return dual @ (whitening @ weights), left_out
