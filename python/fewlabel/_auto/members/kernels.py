"""Kernel ridge regressions whose kernels come from the landmarks, blank ones too.

The kernel between any rows and the tested ones is ``basis(rows) @ dual``. Over the landmarks it is
centred and has a mean diagonal of 1; then a constant is added, which learns the priors.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from fewlabel import _core
from fewlabel._auto.members.base import Member, Predictor, centred
from fewlabel._auto.members.ridge import Ridge, positive_inverse
from fewlabel._auto.representation import Rows, blocks
from fewlabel._auto.training import TrainingSet
from fewlabel._base.distances import squared_lengths
from fewlabel._base.types import Floats, Ints
from fewlabel._graph.distance_graphs import gaussian_weights, knn_graph

_CONSTANT = 0.1


class Basis(ABC):
    @abstractmethod
    def __call__(self, points: Floats, threads: int) -> Any:
        """Return a dense or sparse matrix with a row for each point."""


@dataclass(frozen=True)
class LinearBasis(Basis):
    factors: Floats  # For each axis.

    def __call__(self, points: Floats, threads: int) -> Floats:
        return np.c_[points * self.factors, np.ones(len(points))]


@dataclass(frozen=True)
class GaussianBasis(Basis):
    centres: Floats

    def __call__(self, points: Floats, threads: int) -> Floats:
        basis = np.zeros((len(points), len(self.centres) + 1))  # The last becomes the constant.
        basis[:, :-1] = 2 * points @ self.centres.T - squared_lengths(self.centres)
        basis[:, :-1] -= squared_lengths(points)[:, None]
        return np.exp(basis, out=basis)


@dataclass(frozen=True)
class Whitening:
    """Evens out all axes but the faintest, then drops each row's length."""

    deviations: Floats
    n_rows: int

    def __call__(self, points: Floats) -> Floats:
        whitened = points / self.deviations
        # Had a new row been among the others, whitening would have shrunk it by about this factor.
        shrinkage = 1 / (1 + whitened[:, -1] ** 2 / self.n_rows)
        return whitened * np.sqrt(shrinkage / (squared_lengths(whitened) + 1e-12))[:, None]


@dataclass(frozen=True)
class NeighborBasis(Basis):
    """A row's weights on its nearest nodes."""

    nodes: Floats
    n_neighbors: int
    whitening: Whitening | None

    def __call__(self, points: Floats, threads: int) -> csr_array:
        k = min(self.n_neighbors, len(self.nodes))
        queries = self.whitening(points) if self.whitening else points
        neighbors, distances = _core.find_neighbors(self.nodes, queries, k, threads)
        weights = gaussian_weights(distances)
        weights[distances[:, 0] <= 1e-4 * distances[:, -1], 1:] = 0  # A copy is that row's node.
        weights /= weights.sum(axis=1, keepdims=True)
        starts, shape = np.arange(len(points) + 1) * k, (len(points), len(self.nodes))
        return csr_array((weights.ravel(), neighbors.ravel(), starts), shape)


@dataclass(frozen=True)
class Expansion(Predictor):
    """A weighted sum of basis functions of the coordinates in one space."""

    space: str
    basis: Basis
    weights: Floats  # By function and class.

    def scores(self, rows: Rows, threads: int) -> Floats:
        points = rows.coordinates[self.space]
        pieces = blocks(len(points), len(self.weights))
        return np.vstack([self.basis(points[piece], threads) @ self.weights for piece in pieces])


class KernelRidge(Member):
    """A subclass gives the kernel. Out-of-fold scores leave out one row at a time, exactly."""

    def __init__(self, data: TrainingSet, space: str):
        super().__init__(data)
        self._space, self._points = space, data.rows.coordinates[space]
        self._basis, self._design, self._dual = self._expand(self._points[data.landmarks])
        self._kernel = self._design[: data.n_tested] @ self._dual
        self._ridge = Ridge(self._kernel)
        self._place = np.full(len(self._points), -1)  # Among the landmarks.
        self._place[data.landmarks] = np.arange(len(data.landmarks))

    @abstractmethod
    def _expand(self, landmarks: Floats) -> tuple[Basis, Any, Floats]:
        """Return the basis, its values on the landmarks, and the dual."""

    def out_of_fold(self, rows: Ints, shares: Floats) -> Floats:
        """Also settle the weights and the penalty, which ``fit`` then keeps."""
        n_tested, targets = self.data.n_tested, centred(shares)
        solution = self._ridge.solve(targets[:n_tested])
        self._penalty, self._weights = solution.penalty, self._dual @ solution.coefficients
        if len(rows) == n_tested:
            return solution.left_out
        points, others = self._points[rows[n_tested:]], targets[n_tested:]
        more = (
            (self._basis(points[block], self.data.threads), others[block])
            for block in blocks(len(points), len(self._dual))
        )
        own = self._design[:n_tested], targets[:n_tested]
        self._weights, left_out = self._ridge.solve_with_more(self._dual, own, more, self._penalty)
        return left_out

    def fit(self, rows: Ints, shares: Floats) -> Expansion:
        if len(rows) >= self.data.n_tested:
            return Expansion(self._space, self._basis, self._weights)
        known = self._place[rows]
        system = self._kernel[np.ix_(known, known)] + self._penalty * np.eye(len(known))
        coefficients = np.zeros((len(self._kernel), shares.shape[1]))  # Spares a copy of the dual.
        coefficients[known] = np.linalg.solve(system, centred(shares))
        return Expansion(self._space, self._basis, self._dual @ coefficients)

    def training_scores(self, predictor: Any, asked: Ints) -> Floats:
        scores = (self._design @ predictor.weights)[self._place[asked]]
        if (others := self._place[asked] < 0).any():
            scores[others] = super().training_scores(predictor, asked[others])
        return scores


class MainAxes(KernelRidge):
    """A linear kernel in which an axis counts for more the more the rows vary along it."""

    def _expand(self, landmarks: Floats) -> tuple[Basis, Floats, Floats]:
        basis = LinearBasis(np.sqrt(axis_variances(landmarks)))
        design = basis(landmarks, 1)
        points = design[:, :-1]  # Principal coordinates, so they are centred.
        dual = points[: self.data.n_tested].T / squared_lengths(points).mean()
        return basis, design, np.vstack([dual, np.full(self.data.n_tested, _CONSTANT)])


class GaussianKernel(KernelRidge):
    def _expand(self, landmarks: Floats) -> tuple[Basis, Floats, Floats]:
        basis, n_tested = GaussianBasis(landmarks), self.data.n_tested
        design = basis(landmarks, 1)
        means = design[:, :-1].mean(axis=0)
        spread = 1 - means.mean()
        offset = _CONSTANT + (means.mean() - means[:n_tested]) / spread
        centring = np.eye(len(means), n_tested) - 1 / len(means)
        return basis, design, np.vstack([centring / spread, offset])


class Diffusion(KernelRidge):
    """Rows are alike if what spreads from them through the neighbour graph overlaps."""

    def __init__(
        self,
        data: TrainingSet,
        space: str,
        n_neighbors: int = 7,
        leak: float = 0.03,
        whiten: bool = False,
    ):
        self._n_neighbors, self._leak, self._whiten = n_neighbors, leak, whiten
        super().__init__(data, space)

    def _expand(self, landmarks: Floats) -> tuple[Basis, csr_array, Floats]:
        nodes = self.data.nodes
        basis = neighbor_basis(landmarks, nodes, self._n_neighbors, self._whiten)
        k = min(self._n_neighbors, len(basis.nodes) - 1)
        graph = knn_graph(basis.nodes, k, self.data.threads)
        scale = 1 / np.sqrt(graph.sum(axis=0))
        system = (graph * -scale * scale[:, None]).toarray()
        np.fill_diagonal(system, 1 + self._leak)
        reached = positive_inverse(system)
        reached /= np.sqrt(squared_lengths(reached))[:, None]
        shares = np.bincount(nodes) / len(nodes)
        reached -= shares @ reached
        tested = reached[nodes[: self.data.n_tested]]
        dual = reached @ tested.T / (shares @ squared_lengths(reached)) + _CONSTANT
        return basis, csr_array((np.ones(len(nodes)), nodes, np.arange(len(nodes) + 1))), dual


def axis_variances(points: Floats) -> Floats:
    return squared_lengths(points.T) / len(points)


def neighbor_basis(points: Floats, nodes: Ints, n_neighbors: int, whiten: bool) -> NeighborBasis:
    distinct = points[np.unique(nodes, return_index=True)[1]]
    if not whiten:
        return NeighborBasis(distinct, n_neighbors, None)
    variances = axis_variances(points)
    whitening = Whitening(np.sqrt(variances + 0.01 * (variances @ variances)), len(points))
    return NeighborBasis(whitening(distinct), n_neighbors, whitening)
