"""Which rows to label next."""

from dataclasses import dataclass

import numpy as np

from fewlabel._base.distances import squared_distances
from fewlabel._base.types import Flags, Floats, Ints


@dataclass(frozen=True)
class Pool:
    """The rows that suggestions are drawn from first."""

    rows: Ints
    points: Floats  # Their coordinates.
    exact: Flags  # For every row of the table.
    first: Ints  # A row of each group that has no label.

    def suggest(self, doubts: Floats, n: int) -> Ints:
        known = self.exact[self.rows] | np.isin(self.rows, self.first)
        chosen = self.rows[cover_doubts(self.points, doubts[self.rows], known, n)]
        others = np.setdiff1d(np.flatnonzero(~self.exact), np.r_[self.rows, self.first])
        return np.r_[self.first, chosen, others[np.argsort(-doubts[others], kind="stable")]][:n]


def cover_doubts(points: Floats, doubts: Floats, known: Flags, n: int) -> Ints:
    """Choose the rows that are nearest to most of the doubt that no label is near yet.

    After Bae, Oliveira and Sutherland, "Uncertainty Herding: One Active Learning Method for All
    Label Budgets". A copy of a chosen row covers nothing new, so it comes last.
    """
    if known.all():
        return np.empty(0, dtype=np.int64)
    distances = squared_distances(points)
    width = np.mean(distances[:, known].min(axis=1)[~known]) if known.any() else distances.mean()
    likeness = np.exp(-distances[~known] / (width + 1e-12))
    covered = likeness[:, known].max(axis=1, initial=0)
    likeness, doubts = likeness[:, ~known], doubts[~known] ** 2 + 1e-6
    gains = doubts @ np.maximum(likeness - covered[:, None], 0)
    chosen = []
    for _ in range(min(n, len(gains))):
        chosen.append(best := gains.argmax())
        gains[best] = -np.inf
        nearer = np.flatnonzero(likeness[best] > covered)
        before, after = covered[nearer, None], likeness[best, nearer, None]
        gains -= doubts[nearer] @ (likeness[nearer].clip(before, after) - before)
        covered[nearer] = after[:, 0]
    return np.flatnonzero(~known)[chosen]
