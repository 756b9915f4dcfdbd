"""Graphs whose weights fall with distance. Each is symmetric and has no loops."""

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

from fewlabel import _core
from fewlabel._base.distances import squared_distances
from fewlabel._base.types import Floats, Ints

MAX_DENSE_ROWS = 5000


def gaussian_weights(distances: Floats) -> Floats:
    """Weigh sorted neighbours against the farthest of them, so that no row's weights underflow."""
    farthest = distances[:, -1:]
    ratios = distances / np.where(farthest > 0, farthest, 1)
    ratios *= ratios
    ratios *= -4
    return _core.exponentiate(ratios)


def symmetric_graph(neighbors: Ints, weights: Floats, threads: int) -> csr_array:
    weights, targets, starts = _core.symmetric_graph(neighbors, weights, threads)
    narrow = starts.astype(np.int32) if starts[-1] < 2**31 else starts  # Or SciPy widens both.
    return csr_array((weights, targets, narrow), (len(neighbors),) * 2)


def without_loops(weights: csr_array | Floats) -> csr_array:
    """Return (W + W') / 2 with an empty diagonal and a heaviest edge of 1."""
    graph = csr_array(weights, dtype=np.float64, copy=True)
    graph.data[graph.indices == np.repeat(np.arange(graph.shape[0]), np.diff(graph.indptr))] = 0
    graph.data /= graph.data.max(initial=0) or 1
    graph = (graph + graph.T) / 2
    graph.data[graph.data < 1e-100] = 0  # The solver squares their inverses.
    graph.eliminate_zeros()
    return graph


def refuse_dense(kind: str, rows: int, limit: int = MAX_DENSE_ROWS) -> None:
    if rows > limit:
        raise ValueError(
            f"graph={kind!r} compares all pairs of rows, so it takes at most {limit:,} distinct "
            f"rows, and X has {rows:,}. Use graph='knn'."
        )


def knn_graph(X: Floats, k: int, threads: int) -> csr_array:
    neighbors, distances = _core.find_neighbors(X, None, k, threads)
    return symmetric_graph(neighbors, gaussian_weights(distances), threads)


def approximate_graph(X: Floats, k: int, recall: float, threads: int) -> tuple[csr_array, float]:
    """Also return the share of the true neighbours that it found in a sample of the rows."""
    neighbors, distances, found = _core.find_most_neighbors(X, k, recall, threads)
    return symmetric_graph(neighbors, gaussian_weights(distances), threads), found


def heat_graph(X: Floats, k: int, width: float | None, threads: int) -> csr_array:
    refuse_dense("heat", len(X))
    width = width or _kth_distance(X, k, 0.5, threads)
    return without_loops(np.exp(-4 * squared_distances(X / width)))


def epsilon_graph(X: Floats, k: int, width: float | None, threads: int) -> csr_array:
    # The slack keeps pairs on the boundary inside, whatever the rounding of X's units.
    reach = (width or _kth_distance(X, k, 0.9, threads)) * (1 + 1e-9)
    sample = X[:: -(-len(X) // 50)]
    pairs = len(X) * np.mean([np.count_nonzero(cdist([row], X) <= reach) for row in sample])
    if pairs > MAX_DENSE_ROWS**2:
        raise ValueError(
            f"graph='epsilon' would join about {pairs:,.0f} pairs, and takes at most "
            f"{MAX_DENSE_ROWS**2:,}. Lower width, or use graph='knn'."
        )
    sources, targets, rows = [], [], np.arange(len(X))
    while len(rows):
        k = min(4 * k, len(X))
        neighbors, distances = _core.find_neighbors(X, X[rows], k, threads)
        done = (distances[:, -1] > reach) | (k == len(X))
        at, rank = np.nonzero((distances <= reach) & done[:, None])
        sources.append(rows[at])
        targets.append(neighbors[at, rank])
        rows = rows[~done]
    edges = np.concatenate(sources), np.concatenate(targets)
    return without_loops(csr_array((np.ones(len(edges[0])), edges), (len(X),) * 2))


def _kth_distance(X: Floats, k: int, quantile: float, threads: int) -> float:
    """Return a quantile of the distance to the k-th other row, from at most 2,000 rows."""
    distances = _core.find_neighbors(X, X[:: -(-len(X) // 2000)], k + 1, threads)[1]
    return float(np.quantile(distances[:, -1], quantile))
