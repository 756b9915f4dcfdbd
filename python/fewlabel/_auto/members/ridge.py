"""Kernel ridge regression on class shares, with each labelled row's score had it been left out."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import softmax

from fewlabel._base.distances import squared_lengths
from fewlabel._base.types import Floats, Ints

_PENALTIES = np.array([0.003, 0.01, 0.03, 0.1, 0.3, 1, 3])
_JITTER = 1e-4  # So much of the penalty counts as kernel, which is then never singular.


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


def inverse_factor(matrix: Floats) -> Floats:
    """Overwrite a positive definite matrix with the inverse of its lower Cholesky factor.

    Unlike ``positive_inverse``, this stays accurate when the matrix is ill conditioned.
    """
    if len(matrix) <= 64:
        matrix[:] = np.linalg.inv(np.linalg.cholesky(matrix))
        return matrix
    half = len(matrix) // 2
    top, side, bottom = matrix[:half, :half], matrix[half:, :half], matrix[half:, half:]
    factor = side @ inverse_factor(top).T
    bottom -= factor @ factor.T
    np.matmul(inverse_factor(bottom), -factor @ top, out=side)
    matrix[:half, half:] = 0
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


class FixedRidge:
    """Has one penalty, and so needs only a factor: a seventh of the work of a decomposition."""

    def __init__(self, kernel: Floats, penalty: float, groups: Ints | None = None):
        self._kernel, self._penalty = kernel, penalty
        self._groups = [] if groups is None else _by_size(groups)

    @cached_property
    def _root(self) -> Floats:
        """Its product with its transpose is the inverse of the penalised kernel."""
        return inverse_factor(self._plus(self._penalty)).T

    def _plus(self, diagonal: float) -> Floats:
        system = self._kernel.copy()
        system[np.diag_indices_from(system)] += diagonal
        return system

    def _solved(self, targets: Floats) -> Floats:
        return self._root @ (self._root.T @ targets)

    def solve(self, targets: Floats) -> Solution:
        coefficients = self._solved(targets)
        missed = coefficients / squared_lengths(self._root)[:, None]
        for rows in self._groups:
            roots = self._root[rows]
            missed[rows] = np.linalg.solve(roots @ roots.swapaxes(1, 2), coefficients[rows])
        return Solution(coefficients, targets - missed, self._penalty)

    def solve_with_more(
        self, dual: Floats, targets: Floats, more: Iterable[tuple[Any, Floats]], n_more: int
    ) -> tuple[Floats, Floats]:
        """Fit more rows than the kernel holds, with functions in its span (Nystrom's method).

        Each of ``more`` is a basis with its targets. Returns the weights of the basis, and the
        left-out scores of the kernel's own rows.
        """
        solve = self._by_rows if n_more < len(targets) else self._by_products
        coefficients, left_out = solve(dual, targets, more)
        return dual @ coefficients, left_out

    def _by_rows(
        self, dual: Floats, targets: Floats, more: Iterable[tuple[Any, Floats]]
    ) -> tuple[Floats, Floats]:
        """Border the inverse with the added rows, by way of their Schur complement."""
        bases, others = zip(*more, strict=True)
        across = np.vstack([basis @ dual for basis in bases])
        spanned, smoothed = np.linalg.solve(self._plus(_JITTER), across.T), self._solved(across.T)
        complement = across @ (spanned - smoothed) + (self._penalty - _JITTER) * np.eye(len(across))
        inverse = np.linalg.inv(complement)
        added = inverse @ (np.vstack(others) - smoothed.T @ targets)
        own = self._solved(targets) - smoothed @ added
        diagonal = squared_lengths(self._root) + np.einsum("ij,ij->i", smoothed @ inverse, smoothed)
        return own + spanned @ added, targets - own / diagonal[:, None]

    def _by_products(
        self, dual: Floats, targets: Floats, more: Iterable[tuple[Any, Floats]]
    ) -> tuple[Floats, Floats]:
        """Solve the normal equations, divided by the kernel so as not to square its condition."""
        products: Any = 0
        moments: Any = 0
        for basis, other in more:
            products += basis.T @ basis
            moments += basis.T @ other
        kernel = self._plus(_JITTER)
        spanned = np.linalg.solve(kernel, dual.T)
        inverse = np.linalg.inv(self._plus(self._penalty) + spanned @ (products @ dual))
        coefficients = inverse @ (targets + spanned @ moments)
        leverages = np.einsum("ij,ji->i", kernel, inverse)[:, None]
        return coefficients, (kernel @ coefficients - leverages * targets) / (1 - leverages)
