"""Graphs whose weights rebuild each row from other rows. Each is symmetric and has no loops."""

import numpy as np
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize

from fewlabel import _core
from fewlabel._base.types import Floats
from fewlabel._graph.distance_graphs import refuse_dense, symmetric_graph, without_loops
from fewlabel._graph.lasso import positive_lasso

_MAX_CODED_ROWS = 3000
_RIDGE = 1e-3  # Of a neighbourhood's trace. More neighbours than dimensions leave many solutions.


def linear_graph(X: Floats, k: int, threads: int) -> csr_array:
    neighbors, distances = _core.find_neighbors(X, None, k, threads)
    weights = np.empty(neighbors.shape)
    batch = max(1, 2_000_000 // (k * max(k, X.shape[1])))
    for start in range(0, len(X), batch):
        rows = slice(start, start + batch)
        offsets = (X[neighbors[rows]] - X[rows, None]) / distances[rows, -1, None, None]
        weights[rows] = simplex_weights(offsets @ offsets.swapaxes(1, 2))
    return symmetric_graph(neighbors, weights, threads)


def simplex_weights(grams: Floats) -> Floats:
    """For each matrix G, minimise w'Gw, with a ridge, over w >= 0 that sum to 1.

    That is the rescaled v >= 0 which minimises v'Gv / 2 - sum(v). Pivoting finds its zeros.
    """
    identity = np.eye(grams.shape[1])
    grams = grams + _RIDGE * np.trace(grams, axis1=1, axis2=2)[:, None, None] * identity
    weights = np.zeros(grams.shape[:2])
    used = np.ones(weights.shape, dtype=bool)
    rows, pivots = np.arange(len(grams)), 0
    while len(rows):
        active = used[rows]
        system = np.where(active[:, :, None] & active[:, None], grams[rows], identity)
        weights[rows] = np.linalg.solve(system, active[:, :, None].astype(float))[:, :, 0]
        slopes = np.einsum("ijk,ik->ij", grams[rows], weights[rows]) - 1
        wrong = np.where(active, weights[rows], slopes) < -1e-10
        if (pivots := pivots + 1) > 8:
            wrong &= wrong.cumsum(axis=1) == 1  # One at a time is slower, but cannot cycle.
        used[rows] ^= wrong
        rows = rows[wrong.any(axis=1)]
    return normalize(np.maximum(weights, 0), norm="l1")


def sparse_graph(X: Floats, penalty: float | None) -> csr_array:
    refuse_dense("sparse", len(X), _MAX_CODED_ROWS)
    basis, strengths = _row_space(X)
    rows = basis * strengths
    products = rows @ rows.T
    codes = np.zeros(products.shape)
    for row in range(len(X)):
        gains = products[row] - (penalty or 0.05)
        gains[row] = -np.inf
        codes[row] = positive_lasso(products, gains)
    return without_loops(codes)


def low_rank_graph(X: Floats, k: int, penalty: float | None, threads: int) -> csr_array:
    refuse_dense("low_rank", len(X), _MAX_CODED_ROWS)
    codes = low_rank_codes(X, penalty or 0.1)
    codes = np.maximum(codes + codes.T, 0)
    np.fill_diagonal(codes, 0)
    strongest = np.argsort(-codes, axis=1, kind="stable")[:, :k]
    return without_loops(
        symmetric_graph(strongest, np.take_along_axis(codes, strongest, 1), threads)
    )


def low_rank_codes(X: Floats, penalty: float) -> Floats:
    """Minimise |Z|_* + penalty |E|_2,1 with X' = X'Z + E, by inexact augmented Lagrangians.

    The best Z lies in the span of X's left singular vectors, so only rank x n is iterated on.
    """
    basis, strengths = _row_space(X)
    diagonal = strengths[:, None]
    data = diagonal * basis.T
    codes, noise, data_price, copy_price = np.zeros((4, *data.shape))
    weight = 1e-2
    while True:
        copy = _shrink_singular_values(codes + copy_price / weight, 1 / weight)
        pull = diagonal * (data - noise + data_price / weight) + copy - copy_price / weight
        codes = pull / (1 + diagonal**2)
        unexplained = data - diagonal * codes
        noise = unexplained + data_price / weight
        noise *= np.maximum(0, 1 - penalty / weight / np.linalg.norm(noise, axis=0).clip(1e-300))
        data_price += weight * (unexplained - noise)
        copy_price += weight * (codes - copy)
        if max(np.abs(unexplained - noise).max(), np.abs(codes - copy).max()) < 1e-7:
            return basis @ codes
        weight *= 1.1  # The gaps shrink as 1 / weight, so this ends.


def _shrink_singular_values(matrix: Floats, amount: float) -> Floats:
    squares, vectors = np.linalg.eigh(matrix @ matrix.T)
    kept = 1 - amount / np.sqrt(np.maximum(squares, amount**2))
    return (vectors * kept) @ (vectors.T @ matrix)


def _row_space(X: Floats) -> tuple[Floats, Floats]:
    """Return U and S of the centred rows at unit length. U S has their lengths and angles."""
    centred = X - X.mean(axis=0)
    basis, strengths, _ = np.linalg.svd(
        normalize(centred / np.abs(centred).max()), full_matrices=False
    )
    kept = strengths > 1e-10 * strengths[0]
    return basis[:, kept], strengths[kept]
