"""Graphs whose weights rebuild each row from other rows. Each is symmetric and has no loops."""

import numpy as np
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize

from fewlabel import _core
from fewlabel._base.types import Floats
from fewlabel._graph.distance_graphs import refuse_dense, symmetric_graph, without_loops

_MAX_CODED_ROWS = 3000


def linear_graph(X: Floats, k: int, threads: int) -> csr_array:
    neighbors, _ = _core.find_neighbors(X, None, k, threads)
    return symmetric_graph(neighbors, _core.simplex_weights(X, neighbors, threads), threads)


def sparse_graph(X: Floats, penalty: float | None, threads: int) -> csr_array:
    refuse_dense("sparse", len(X), _MAX_CODED_ROWS)
    rows = _unit_rows(X)
    return without_loops(_core.lasso_codes(rows @ rows.T, penalty or 0.05, threads))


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
    basis, strengths, _ = np.linalg.svd(_unit_rows(X), full_matrices=False)
    kept = strengths > 1e-10 * strengths[0]
    basis, diagonal = basis[:, kept], strengths[kept, None]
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


def _unit_rows(X: Floats) -> Floats:
    centred = X - X.mean(axis=0)
    return normalize(centred / np.abs(centred).max())
