"""A table and its four perturbed copies, on which the multi-view ensemble chooses features."""

import numpy as np

from fewlabel import _core
from fewlabel._base.types import Floats, Ints
from fewlabel._preprocessing.scaling import unit_range

VIEWS = range(5)


class Views:
    """Keeps the nearest rows and columns, and makes a copy only on request, to spare memory."""

    def __init__(self, X: Floats, alpha: float, n_neighbors: int, threads: int):
        self._X, self._alpha = X, alpha
        self._nearest_rows = _nearest(X, n_neighbors, threads)
        self._nearest_columns = _nearest(X.T, n_neighbors, threads)

    def make(self, view: int, threads: int) -> Floats:
        """View 0 is X. Views 1 and 2 move it up and down by its rows, 3 and 4 by its columns."""
        if view == 0:
            return self._X
        if view < 3:
            spread = _spread(self._X, self._nearest_rows, threads)
        else:
            spread = _spread(self._X.T, self._nearest_columns, threads).T
        moved = self._X + (self._alpha if view % 2 else -self._alpha) * spread
        return np.ascontiguousarray(unit_range(moved)(moved))


def _nearest(X: Floats, n_neighbors: int, threads: int) -> Ints | None:
    k = min(n_neighbors, len(X) - 1)
    return _core.find_neighbors(np.ascontiguousarray(X), None, k, threads)[0] if k > 1 else None


def _spread(X: Floats, nearest: Ints | None, threads: int) -> Floats:
    if nearest is None:
        return np.zeros(X.shape)
    return _core.neighbor_spread(np.ascontiguousarray(X), nearest, threads)
