"""One class for each ambiguous row, by polynomial lower logical entropy (P-LLE)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fewlabel import _core
from fewlabel._base.distances import break_ties, nearest_others
from fewlabel._base.frames import warn_of_order
from fewlabel._base.labels import Labels, parse_labels
from fewlabel._base.runtime import thread_count
from fewlabel._base.types import Flags, Floats, Ints
from fewlabel._base.validation import check_count, check_finite, check_table
from fewlabel._preprocessing.scaling import unit_range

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
    warn_of_order(X, y=y)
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
