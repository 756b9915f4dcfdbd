"""Extremely randomised trees, for thresholds and interactions among a few columns."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from fewlabel import _core
from fewlabel._auto.members.base import Member, Predictor
from fewlabel._auto.space.landmarks import Space
from fewlabel._auto.space.representation import Rows
from fewlabel._base.types import Floats, Ints
from fewlabel._preprocessing.matrix import dense

_TREES = 100
_ROWS_OF_A_TREE = 2000
_LABELS_TO_PRUNE, _ROWS_TO_PRUNE = 100, 200
_LEAST_LOSS = 0.15  # Of the columns' mean.


@dataclass(frozen=True)
class Forest(Predictor):
    """cpp/learning/forest.hpp gives the layout."""

    columns: Ints
    n_trees: int
    links: Ints
    thresholds: Floats
    leaves: Floats

    def scores(self, rows: Rows, threads: int) -> Floats:
        return self.shares(dense(rows.values[:, self.columns]), threads)

    def shares(self, X: Floats, threads: int) -> Floats:
        nodes = self.links, self.thresholds, self.leaves
        return _core.forest_shares(X, self.n_trees, *nodes, threads)


class Trees(Member):
    reads_shares = False

    def __init__(self, space: Space, n_trees: int = _TREES):
        super().__init__(space)
        self._n_trees = n_trees

    @classmethod
    def suits(cls, space: Space) -> bool:
        """They read the columns themselves, from which no batch effect is removed."""
        return not space.is_wide and len(space.batches.shifts) < 2

    def fit(self, rows: Ints, shares: Floats) -> Forest:
        """With many labels, grow them again without the columns that they hardly used."""
        columns = self.space.representation.views["standard"].columns
        in_turn = np.argsort(self.space.turns[rows])
        X, shares = dense(self.space.rows.table[rows[in_turn]][:, columns]), shares[in_turn]
        forest = self._grow(X, shares, columns)
        if len(rows) < _LABELS_TO_PRUNE:
            return forest
        losses = _shuffling_losses(forest, X[:: len(X) // _ROWS_TO_PRUNE + 1], self.space)
        kept = losses >= _LEAST_LOSS * losses.mean()
        return forest if kept.all() else self._grow(X[:, kept], shares, columns[kept])

    def _grow(self, X: Floats, shares: Floats, columns: Ints) -> Forest:
        # With few labels, the best of many columns is mostly luck.
        n_tried = ceil(len(columns) * min(max(len(columns) ** -0.5, len(X) / 400), 0.8))
        options = self._n_trees, n_tried, _ROWS_OF_A_TREE, self.space.seed, self.space.threads
        return Forest(columns, self._n_trees, *_core.grow_forest(X, shares, *options))


def _shuffling_losses(forest: Forest, X: Floats, space: Space) -> Floats:
    """Return how far the shares move when each column in turn is shuffled."""
    shuffled = X[np.random.default_rng(space.seed).permutation(len(X))]
    tables = np.where(np.eye(X.shape[1], dtype=bool)[:, None], shuffled, X)
    moved = forest.shares(np.vstack(list(tables)), space.threads).reshape(X.shape[1], len(X), -1)
    return np.square(moved - forest.shares(X, space.threads)).sum(axis=(1, 2))
