"""Fitted members that are weighted sums of functions of a row's coordinates."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from scipy.special import softmax

from fewlabel import _core
from fewlabel._auto.members.base import Predictor
from fewlabel._auto.space.representation import Rows
from fewlabel._base.distances import squared_lengths
from fewlabel._base.types import Floats, Ints
from fewlabel._graph.distance_graphs import gaussian_weights
from fewlabel._preprocessing.matrix import blocks

_FEW_QUERIES = 4


class Basis(ABC):
    @abstractmethod
    def __call__(self, points: Floats, threads: int) -> Any:
        """Return a dense or sparse matrix with a row for each point."""

    def cells_of_a_row(self) -> int:
        """About how many values a point takes on the way."""
        return 50


@dataclass(frozen=True)
class LinearBasis(Basis):
    factors: Floats  # For each axis.

    def __call__(self, points: Floats, threads: int) -> Floats:
        return np.c_[points * self.factors, np.ones(len(points))]


@dataclass(frozen=True)
class GaussianBasis(Basis):
    factors: Floats
    centres: Floats  # Times the factors.

    def __call__(self, points: Floats, threads: int) -> Floats:
        points = points * self.factors
        # One product gives minus the squared distances, and a last 0 that becomes the constant.
        left = np.c_[2 * points, -squared_lengths(points), -np.ones(len(points))]
        right = np.c_[self.centres, np.ones(len(self.centres)), squared_lengths(self.centres)]
        basis = left @ np.vstack([right, np.zeros(right.shape[1])]).T
        return _core.exponentiate(basis)

    def cells_of_a_row(self) -> int:
        return len(self.centres)


def placed(points: Floats, factors: Floats, n_directions: int | None) -> Floats:
    """Stretch the axes. Given the number of training rows, also drop each row's length."""
    points = points * factors
    if n_directions is None:
        return points
    # Had a new row been among the others, whitening would have shrunk it by about this factor.
    shrinkage = 1 / (1 + points[:, -1] ** 2 / n_directions)
    return points * np.sqrt(shrinkage / (squared_lengths(points) + 1e-12))[:, None]


@dataclass(frozen=True)
class NeighborBasis(Basis):
    """A row's weights on its nearest nodes, once it is ``placed`` as they are."""

    factors: Floats
    n_directions: int | None
    nodes: Floats
    n_neighbors: int

    def __call__(self, points: Floats, threads: int) -> csr_array:
        k = min(self.n_neighbors, len(self.nodes))
        queries = placed(points, self.factors, self.n_directions)
        neighbors, distances = _nearest(self.nodes, queries, k, threads)
        weights = gaussian_weights(distances)
        weights[distances[:, 0] <= 1e-4 * distances[:, -1], 1:] = 0  # A copy is that row's node.
        weights /= weights.sum(axis=1, keepdims=True)
        starts, shape = np.arange(len(points) + 1) * k, (len(points), len(self.nodes))
        return csr_array((weights.ravel(), neighbors.ravel(), starts), shape)


def _nearest(nodes: Floats, queries: Floats, k: int, threads: int) -> tuple[Ints, Floats]:
    """For a few queries, the core's index of all nodes would take longer than the search."""
    if len(queries) > _FEW_QUERIES:
        return _core.find_neighbors(nodes, queries, k, threads)
    gaps = cdist(queries, nodes)
    near = np.flatnonzero((gaps <= np.sort(gaps)[:, [k - 1]] * (1 + 1e-9)).any(axis=0))
    neighbors, distances = _core.find_neighbors(nodes[near], queries, k, threads)
    return near[neighbors], distances


@dataclass(frozen=True)
class Expansion(Predictor):
    """A weighted sum of basis functions of the coordinates in one view."""

    view: str
    basis: Basis
    weights: Floats  # By function and class.
    gives_shares: bool = False  # The sums are then logits, and the scores their softmax.

    def scores(self, rows: Rows, threads: int) -> Floats:
        points = rows.coordinates[self.view]
        pieces = blocks(len(points), self.basis.cells_of_a_row(), cells=500_000)
        sums = np.vstack([self.basis(points[piece], threads) @ self.weights for piece in pieces])
        return softmax(sums, axis=1) if self.gives_shares else sums
