"""Which rows to label next."""

from dataclasses import dataclass

import numpy as np

from fewlabel import _core
from fewlabel._base.distances import squared_lengths
from fewlabel._base.types import Flags, Floats, Ints


@dataclass(frozen=True)
class Pool:
    """The rows that suggestions are drawn from first."""

    rows: Ints
    points: Floats  # Their coordinates.
    first: Ints  # A row of each group that has no label.

    def suggest(self, doubts: Floats, exact: Flags, n: int) -> Ints:
        """``doubts`` and ``exact`` are for every row of the table."""
        known = exact[self.rows] | np.isin(self.rows, self.first)
        chosen = self.rows[cover_doubts(self.points, doubts[self.rows], known, n)]
        others = np.setdiff1d(np.flatnonzero(~exact), np.r_[self.rows, self.first])
        return np.r_[self.first, chosen, others[np.argsort(-doubts[others], kind="stable")]][:n]


def typical_rows(points: Floats, groups: Ints, novelty: Floats) -> Ints:
    """Return the row nearest to the middle of each group."""
    typical = []
    for group in range(groups.max() + 1):
        rows = np.flatnonzero(groups == group)
        middle = np.average(points[rows], axis=0, weights=novelty[rows] ** 2)
        typical.append(rows[(squared_lengths(points[rows] - middle) / novelty[rows]).argmin()])
    return np.array(typical, dtype=np.int64)


def cover_doubts(points: Floats, doubts: Floats, known: Flags, n: int) -> Ints:
    """Choose the rows that are nearest to most of the doubt that no label is near yet."""
    return _core.cover_weights(points, doubts**2 + 1e-6, known, n)
