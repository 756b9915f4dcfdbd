"""One class for each ambiguous row, by polynomial lower logical entropy (P-LLE)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fewlabel import _core
from fewlabel._labels import Labels, parse_labels
from fewlabel._runtime import thread_count
from fewlabel._scaling import unit_range
from fewlabel._types import Flags, Floats, Ints
from fewlabel._validation import check_count, check_finite, check_table

_NEIGHBORS = 15


def disambiguate(
    y: Any, *, X: Any = None, n_neighbors: int = _NEIGHBORS, n_jobs: int | None = None
) -> NDArray[Any]:
    """Give every row one of its candidate classes.

    The most frequent class held by an unresolved row goes to all its unresolved holders; the
    classes are then counted again, until no row is left. Blank rows are never counted.

    Parameters
    ----------
    y : array-like of shape (n_rows,), or boolean matrix of shape (n_rows, n_classes)
        Exact, ambiguous and blank labels.
    X : array-like of shape (n_rows, n_features), optional
        With it, each row is resolved among its nearest rows alone, on columns scaled to [0, 1].
        Where they leave a tie, the nearest exact label among the tied classes wins.
    n_neighbors : int, default=15
        How many nearest rows take part.
    n_jobs : int, optional
        The most threads to use. The default is all that are allowed.

    Returns
    -------
    ndarray of shape (n_rows,)
        A class for each row. Exact labels are unchanged.

    Examples
    --------
    >>> from fewlabel import disambiguate
    >>> disambiguate([{0}, {0, 1}, {1, 2}, {1}, {1}, {0, 2}]).tolist()
    [0, 1, 1, 1, 1, 0]
    """
    check_count("n_neighbors", n_neighbors)
    threads = thread_count(n_jobs)
    if X is None:
        labels = parse_labels(y)
        return labels.classes[_core.disambiguate_globally(labels.candidates)]
    values = check_table(X)
    labels = parse_labels(y, len(values))
    scaled = unit_range(values)(values)
    return labels.classes[resolve_rows(scaled, labels, ~labels.exact, n_neighbors, threads)]


def class_codes(X: Floats, labels: Labels, threads: int) -> Ints:
    """Return one class for each labelled row of unscaled X, and -1 for the blank ones."""
    if not labels.ambiguous.any():
        return labels.exact_codes
    check_finite(X)
    return resolve_rows(unit_range(X)(X), labels, labels.ambiguous, _NEIGHBORS, threads)


def resolve_rows(X: Floats, labels: Labels, wanted: Flags, n_neighbors: int, threads: int) -> Ints:
    """Return class codes for the exact rows and the ``wanted`` ones, and -1 for the others."""
    codes = labels.exact_codes
    rows = np.flatnonzero(wanted)
    neighbors, _ = nearest_others(X, rows, min(n_neighbors, len(X) - 1), threads)
    winners = _core.disambiguate_locally(labels.candidates, rows, neighbors, threads)
    codes[rows] = break_ties(X, labels, X[rows], winners, threads)
    return codes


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
