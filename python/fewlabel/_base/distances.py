"""Lengths of rows, their distances, and their nearest rows."""

import numpy as np

from fewlabel import _core
from fewlabel._base.labels import Labels
from fewlabel._base.types import Flags, Floats, Ints


def squared_lengths(rows: Floats) -> Floats:
    return np.einsum("ij,ij->i", rows, rows)


def directions(rows: Floats) -> Floats:
    return rows / np.sqrt(squared_lengths(rows) + 1e-12)[:, None]


def squared_distances(rows: Floats) -> Floats:
    centred = rows - rows.mean(axis=0)  # Or an offset would cancel the distances' digits.
    lengths = squared_lengths(centred)
    distances = centred @ (-2 * centred.T)
    distances += lengths[:, None] + lengths
    return np.maximum(distances, 0, out=distances)


def nearest_others(X: Floats, rows: Ints, k: int, threads: int) -> tuple[Ints, Floats]:
    """Return the ``k`` nearest rows to each of ``rows``, itself left out, and their distances."""
    neighbors, distances = _core.find_neighbors(X, X[rows], k + 1, threads)
    others = neighbors != rows[:, None]
    others[others.all(axis=1), -1] = False  # Earlier copies of the row crowded it out.
    return neighbors[others].reshape(-1, k), distances[others].reshape(-1, k)


def break_ties(X: Floats, labels: Labels, queries: Floats, tied: Flags, threads: int) -> Ints:
    """Choose among each query's ``tied`` classes by the nearest exact row, else by frequency."""
    distances = np.full(tied.shape, np.inf)
    undecided = tied & (tied.sum(axis=1, keepdims=True) > 1)
    codes = labels.exact_codes
    for code in np.intersect1d(np.flatnonzero(undecided.any(axis=0)), codes):
        asking = undecided[:, code]
        nearest = _core.find_neighbors(X[codes == code], queries[asking], 1, threads)[1]
        distances[asking, code] = nearest[:, 0]
    nearest_classes = tied & (distances == distances.min(axis=1, keepdims=True))
    holders = labels.candidates[~labels.blank].sum(axis=0)
    return np.where(nearest_classes, holders, -1).argmax(axis=1)
