"""Decides which columns and rows of an encoded table the default must not learn from."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from fewlabel._base.labels import Labels
from fewlabel._base.types import Flags, Ints, Matrix
from fewlabel._preprocessing.ids import id_columns
from fewlabel._preprocessing.leaks import leaking_columns, lopsided_columns
from fewlabel._preprocessing.row_blocks import RowBlocks
from fewlabel._preprocessing.wild import Wild, tamed

KEEP = "keep:"  # In a column's name, it vouches for the column.
_LABELS_OF_A_CLASS = 200


def screened_rows(sampled: Ints, labels: Labels) -> Ints:
    """Add to a sample of the rows enough labelled ones of each class."""
    labelled = np.flatnonzero(~labels.blank)
    held = labels.candidates[labelled]
    return np.union1d(
        sampled, labelled[(held & (held.cumsum(axis=0) <= _LABELS_OF_A_CLASS)).any(axis=1)]
    )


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
        cls,
        X: Matrix | RowBlocks,
        sources: Ints,
        names: pd.Index,
        n_numeric: int,
        labels: Labels,
        threads: int,
        sample: tuple[Ints, Matrix],
        of_one_unit: Flags,
    ) -> tuple[Self, Any]:
        """Also return X with its wild cells tamed. ``sources`` is that of its encoding.

        Columns are judged on ``sample``: the rows of ``screened_rows``, and their values.
        """
        is_kept = np.array([KEEP in name for name in names.tolist()], dtype=bool)
        values, wild = tamed(X, labels, of_one_unit, threads)
        (rows, some), labels = sample, labels.take(sample[0])
        lopsided = np.unique(sources[lopsided_columns(some, labels.blank, threads)])
        lopsided = lopsided[~is_kept[lopsided]]
        is_kept[lopsided] = True  # One reason for each column is enough.
        skipped = np.flatnonzero(np.isin(rows, wild.rows))
        leaks, n_marked = leaking_columns(some, labels, skipped, threads)
        marks = np.zeros(len(names), dtype=np.int64)
        np.maximum.at(marks, sources[leaks], n_marked)
        leaks = np.flatnonzero(marks * ~is_kept)
        ids = sources[id_columns(X, names[sources[:n_numeric]])]
        ids = ids[~is_kept[ids] & (marks[ids] == 0)]
        if len(ids) == len(names):  # A table of nothing else is a grid of real values.
            ids = ids[:0]
        wild = replace(wild, cell_columns=sources[wild.cell_columns])
        wild = wild.outside(np.r_[lopsided, leaks, ids])
        return cls(lopsided, leaks, marks[leaks], ids, wild), values
