"""Finds row numbers and numeric ids. They give the class away where a file is sorted by it."""

import re
from functools import partial

import numpy as np
import pandas as pd

from fewlabel._base.types import Floats, Ints, Matrix
from fewlabel._preprocessing.matrix import dense, take_columns
from fewlabel._preprocessing.row_blocks import RowBlocks, each_block

_ID_NAME = re.compile(
    r"(?i:(.*[ _.-])?id|id[ _.-].*|index|idx|unnamed: 0(\.\d)?|mrn|barcode|.*编号|序号"
    r"|(sample|patient|subject|case|record|accession|row|serial)[ _.-]?(id|no\.?|nr|num|number)?)"
    r"|.*[a-z]I[Dd]"
)
_FEWEST_ROWS, _FIRST_ROWS = 10, 64
_FEWEST_STEPS = 15
_MOST_COLUMNS = 20  # More that run in order are a table of curves or totals.
_MOST_REPEATS = 10  # Of one subject.


def is_named_like_an_id(name: str) -> bool:
    return bool(name and _ID_NAME.fullmatch(name))


def id_columns(X: Matrix | RowBlocks, names: pd.Index) -> Ints:
    """Look among the first columns, which are numeric and have these names."""
    if X.shape[0] < _FEWEST_ROWS:
        return np.empty(0, dtype=np.int64)
    first = dense(X[:_FIRST_ROWS])[:, : len(names)]
    rises, falls = (
        steps.view(np.uint8).sum(axis=0, dtype=np.int16)
        for steps in (first[1:] > first[:-1], first[1:] < first[:-1])
    )
    runs = np.maximum(rises, falls) >= 5 * np.maximum(np.minimum(rises, falls), 1)
    is_named = np.array(list(map(is_named_like_an_id, names.tolist())), bool)
    runs &= runs.sum() <= _MOST_COLUMNS
    columns = np.flatnonzero(runs | is_named & (is_named.sum() <= _MOST_COLUMNS))
    if len(columns) == 0:
        return columns
    chosen = np.vstack(list(each_block(X, partial(_columns, columns), "Looking for ids", 1)))
    held = (values[~np.isnan(values)] for values in chosen.T)
    found = [
        len(values) >= _FEWEST_ROWS and (_counts(values) or (named and _tells_apart(values)))
        for values, named in zip(held, is_named[columns], strict=True)
    ]
    return columns[np.array(found, dtype=bool)]


def _columns(columns: Ints, X: Matrix, _: Ints) -> Floats:
    return dense(take_columns(X, columns, 1))


def _tells_apart(values: Floats) -> bool:
    n_distinct = len(np.unique(values))
    return bool((values % 1 == 0).all()) and n_distinct >= max(len(values) / _MOST_REPEATS, 10)


def _counts(values: Floats) -> bool:
    """Tell running numbers from a sorted measurement, whose ties and gaps come by chance."""
    steps = np.diff(values / 2)
    steps *= 1 if np.sum(steps > 0) >= np.sum(steps < 0) else -1
    # It may start again a few times, as in files that were joined.
    if not (steps > 0).any() or np.sum(steps < 0) > min(len(steps) // 20, 10):
        return False
    n_least = np.sum((steps > 0) & (steps <= 1.01 * steps[steps > 0].min()))
    # A measurement that often moves by its least step also ties about half as often.
    if n_least - 10 * np.sum(steps == 0) >= min(_FEWEST_STEPS, len(steps)):
        return True
    repeats = np.diff(np.r_[-1, np.flatnonzero(steps), len(steps)])
    usual = np.median(repeats)
    if n_least < _FEWEST_STEPS or usual > _MOST_REPEATS:
        return False
    is_regular = usual > 1 and np.mean(repeats == usual) >= 0.9
    from_one = values.min() in (0, 1) and np.ptp(values) == n_least == len(repeats) - 1
    return bool(is_regular or (from_one and n_least >= max(2 * _FEWEST_STEPS, len(values) / 5)))
