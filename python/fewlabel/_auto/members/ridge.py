"""Kernel ridge regression on class shares, with each labelled row's score had it been left out."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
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
        own: tuple[Any, Floats],
        more: Iterable[tuple[Any, Floats]],
        penalty: float,
    ) -> tuple[Floats, Floats]:
        """Fit more rows than the kernel holds, with functions in its span (Nystrom's method).

        ``own`` and each of ``more`` are a basis with its targets. Returns the weights of the basis,
        and the left-out scores of the kernel's own rows.
        """
        kept = self._values > 1e-8 * self._values[-1]
        axes = dual @ (self._vectors[:, kept] / np.sqrt(self._values[kept]))
        basis, targets = own
        products, moments = basis.T @ basis, basis.T @ targets
        for other_basis, other_targets in more:
            products += other_basis.T @ other_basis
            moments += other_basis.T @ other_targets
        products = products.toarray() if sparse.issparse(products) else products
        inverse = np.linalg.inv(axes.T @ products @ axes + penalty * np.eye(kept.sum()))
        weights = inverse @ (axes.T @ moments)
        features = basis @ axes
        leverages = np.einsum("ij,ij->i", features @ inverse, features)[:, None]
        return axes @ weights, (features @ weights - leverages * targets) / (1 - leverages)
