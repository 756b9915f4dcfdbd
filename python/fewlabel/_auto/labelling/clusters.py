"""Chooses the first rows to label: a typical one from each cluster, so that no class is missed."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.cluster import KMeans

from fewlabel._auto.space.landmarks import Space
from fewlabel._auto.trust.neighborhoods import Neighborhoods, after_steps, compared
from fewlabel._auto.trust.suggestions import Pool, typical_rows
from fewlabel._base.distances import directions
from fewlabel._base.types import Flags, Floats, Ints

N_CLUSTERS, _NODES_OF_A_CLUSTER = 20, 4
_STEPS = 16  # Of averaging over neighbours, which draws each cluster together.
_SPREAD = 0.6  # The power of its deviation that an axis keeps, or the largest would get all rows.


@dataclass(frozen=True)
class Clusters:
    of_rows: Ints
    typical: Ints  # A row of each, the largest first.
    nodes: Ints  # Their rows.
    points: Floats  # The nodes, by their values and by their ranks.

    @classmethod
    def of(cls, space: Space, nearby: Neighborhoods) -> Self:
        views = (compared(one, space.is_wide) for one in (nearby.values, nearby.ranks))
        points = np.hstack([one / np.sqrt(one.var(axis=0).sum() + 1e-300) for one in views])
        drawn = after_steps(nearby.walk, points, _STEPS)
        axes, deviations, _ = np.linalg.svd(drawn - drawn.mean(axis=0), full_matrices=False)
        drawn = directions(axes * deviations**_SPREAD)
        n_distinct = len(np.unique(drawn.round(3), axis=0))
        k = int(np.clip(len(points) // _NODES_OF_A_CLUSTER, 1, min(N_CLUSTERS, n_distinct)))
        found = KMeans(k, n_init=5, random_state=space.seed).fit_predict(drawn)
        found = np.unique(found, return_inverse=True)[1]
        typical = typical_rows(nearby.walk @ points, found, np.ones(len(points)))
        of_rows = (nearby.near @ np.eye(len(typical))[found]).argmax(axis=1)
        by_size = np.argsort(-np.bincount(of_rows, minlength=len(typical)), kind="stable")
        return cls(of_rows, space.node_rows[typical[by_size]], space.node_rows, points)

    def unseen(self, is_open: Flags) -> Ints:
        """Return the typical row of each cluster that nobody has looked at."""
        return self.typical[~np.isin(self.of_rows[self.typical], self.of_rows[~is_open])]

    def suggest(self, doubts: Floats, is_open: Flags, n: int) -> Ints:
        """Those come first. The root spreads the others over more of the table."""
        pool = Pool(self.nodes, self.points, self.unseen(is_open))
        return pool.suggest(np.sqrt(doubts), ~is_open, n)
