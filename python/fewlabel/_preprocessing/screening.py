"""Decides which columns and rows of an encoded table the default must not learn from."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from fewlabel._base.labels import Labels
from fewlabel._base.types import Ints, Matrix
from fewlabel._preprocessing.ids import id_columns
from fewlabel._preprocessing.leaks import leaking_columns, lopsided_columns
from fewlabel._preprocessing.wild import Wild, tamed

KEEP = "keep:"  # In a column's name, it vouches for the column.


@dataclass(frozen=True)
class Screening:
    """Columns go by their position in the user's table."""

    lopsided: Ints
    leaks: Ints
    n_marked: Ints  # The labelled rows that each leak sets apart from the blank ones.
    ids: Ints
    wild: Wild

    @property
    def columns(self) -> Ints:
        return np.r_[self.lopsided, self.leaks, self.ids]

    @classmethod
    def fit(
        cls, X: Matrix, sources: Ints, names: pd.Index, n_numeric: int, labels: Labels, threads: int
    ) -> tuple[Self, Matrix]:
        """Also return X with its wild cells tamed. ``sources`` is that of its encoding."""
        is_kept = np.asarray(names.str.contains(KEEP, regex=False), dtype=bool)
        values, wild = tamed(X, labels)
        lopsided = np.unique(sources[lopsided_columns(X, labels.blank, threads)])
        lopsided = lopsided[~is_kept[lopsided]]
        is_kept[lopsided] = True  # One reason for each column is enough.
        leaks, n_marked = leaking_columns(X, labels, wild.rows)
        marks = np.zeros(len(names), dtype=np.int64)
        np.maximum.at(marks, sources[leaks], n_marked)
        leaks = np.flatnonzero(marks * ~is_kept)
        ids = sources[id_columns(X, names[sources[:n_numeric]])]
        ids = ids[~is_kept[ids] & (marks[ids] == 0)]
        if len(ids) == len(names):  # A table of nothing else is a grid of real values.
            ids = ids[:0]
        wild = Wild(wild.rows, wild.cell_rows, sources[wild.cell_columns])
        wild = wild.outside(np.r_[lopsided, leaks, ids])
        return cls(lopsided, leaks, marks[leaks], ids, wild), values
