"""Extremely randomised trees, for thresholds and interactions among a few columns."""

from dataclasses import dataclass
from math import ceil

from fewlabel import _core
from fewlabel._auto.members.base import Member, Predictor
from fewlabel._auto.representation import Rows
from fewlabel._auto.training import TrainingSet
from fewlabel._base.types import Floats, Ints
from fewlabel._preprocessing.matrix import WIDE, dense

_TREES = 100
_ROWS_OF_A_TREE = 2000


@dataclass(frozen=True)
class Forest(Predictor):
    """cpp/scoring/forest.hpp gives the layout."""

    columns: Ints
    n_trees: int
    links: Ints
    thresholds: Floats
    leaves: Floats

    def scores(self, rows: Rows, threads: int) -> Floats:
        X = dense(rows.values[:, self.columns])
        return _core.forest_shares(
            X, self.n_trees, self.links, self.thresholds, self.leaves, threads
        )


class Trees(Member):
    reads_shares = False

    @classmethod
    def suits(cls, data: TrainingSet) -> bool:
        """They read the columns themselves, from which no batch effect is removed."""
        columns = data.representation.spaces["standard"].columns
        return len(columns) < WIDE and len(data.batches.shifts) < 2

    def fit(self, rows: Ints, shares: Floats) -> Forest:
        data, columns = self.data, self.data.representation.spaces["standard"].columns
        X = dense(data.rows.table[rows][:, columns])
        # With few labels, the best of many columns is mostly luck.
        n_tried = ceil(len(columns) * min(max(len(columns) ** -0.5, len(rows) / 400), 0.8))
        found = _core.grow_forest(
            X, shares, _TREES, n_tried, _ROWS_OF_A_TREE, data.seed, data.threads
        )
        return Forest(columns, _TREES, *found)
