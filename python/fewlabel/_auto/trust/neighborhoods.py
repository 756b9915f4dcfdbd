"""Which landmarks lie together, and which of them each row is near. None of it needs labels."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from fewlabel import _core
from fewlabel._auto.members.expansion import NeighborBasis
from fewlabel._auto.space.axis_weights import denoising
from fewlabel._auto.space.landmarks import Space
from fewlabel._base.distances import directions
from fewlabel._base.threads import on_threads
from fewlabel._base.types import Floats
from fewlabel._graph.distance_graphs import knn_graph
from fewlabel._preprocessing.matrix import blocks, stacked

NEIGHBORS = 7


@dataclass(frozen=True)
class Neighborhoods:
    basis: NeighborBasis  # Gives a row's weights on its nearest nodes.
    near: csr_array  # Those weights, for every training row.
    values: Floats  # The nodes, without their axes of noise.
    ranks: Floats  # The same, by the ranks of the columns.
    walk: csr_array  # From each node to its neighbours in either.
    trees: list[Floats]  # Ward's, for each.

    @classmethod
    def of(cls, space: Space) -> Self:
        points, threads = space.rows.coordinates[space.batches.view], space.threads
        nodes = points[space.node_rows]
        factors = denoising(nodes)
        basis = NeighborBasis(factors, None, nodes * factors, NEIGHBORS)
        pieces = [points[block] for block in blocks(len(points), points.shape[1], 1_000_000)]
        near = stacked(list(on_threads(partial(basis, threads=threads), pieces, threads)))
        values = basis.nodes[:, factors > 0]
        ranks = without_noise(space.rows.coordinates["ranks"][space.node_rows])
        by_values, by_ranks = (compared(one, space.is_wide) for one in (values, ranks))
        trees = on_threads(partial(_core.ward_tree, threads=1), [values, by_ranks], threads)
        return cls(
            basis, near, values, ranks, random_walk([by_values, by_ranks], threads), list(trees)
        )


def without_noise(points: Floats) -> Floats:
    factors = denoising(points)
    return (points * factors)[:, factors > 0]


def compared(points: Floats, is_wide: bool) -> Floats:
    """In a wide table a row's length mostly reflects its noise, so only directions are compared."""
    return directions(points) if is_wide else points


def random_walk(views: list[Floats], threads: int) -> csr_array:
    """Return the chance of a step from each point to its neighbours in any of the views."""
    if (n_points := len(views[0])) == 1:
        return csr_array(np.ones((1, 1)))
    first, *others = (knn_graph(one, min(NEIGHBORS, n_points - 1), threads) for one in views)
    graph = sum(others, first)
    return csr_array(graph / graph.sum(axis=1)[:, None])


def after_steps(walk: csr_array, values: Floats, n_steps: int) -> Floats:
    """Average the values over where a walk from each point ends."""
    for _ in range(n_steps):
        values = walk @ values
    return values


def whitening_within(points: Floats, shares: Floats) -> Floats:
    """Return a matrix that shrinks the axes along which each class varies, as a batch's are."""
    sizes = shares.sum(axis=0) + 1e-9
    means = shares.T @ points / sizes[:, None]
    values, axes = np.linalg.eigh(points.T @ points - (means.T * sizes) @ means)
    return axes / np.sqrt(values.clip(0) + abs(values.mean()) + 1e-12)
