"""Weakly labelled problems, and the changes of form that should not matter."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from hypothesis import strategies as st


class Problem(NamedTuple):
    X: np.ndarray
    candidates: np.ndarray
    truth: np.ndarray
    new: np.ndarray


@cache
def problem(seed, gap=1.0):
    """Classes overlap and no two distances tie. Every number is exact in float32 and int32."""
    rng = np.random.default_rng(seed)
    n_rows, n_columns, n_classes = rng.integers(24, 40), rng.integers(4, 9), 3 - seed % 3 // 2
    truth = np.arange(n_rows + 6) % n_classes
    centers = rng.permuted(np.tile(np.arange(n_classes), (n_columns, 1)), axis=1).T
    X = np.round(1e5 * (gap * centers[truth] + rng.normal(size=(len(truth), n_columns))))
    candidates = np.eye(n_classes, dtype=bool)[truth[:n_rows]]
    candidates[np.arange(12, 18), rng.integers(0, n_classes, 6)] = True
    candidates[18:] = True
    return Problem(X[:n_rows], candidates, truth[:n_rows], X[n_rows:])


def orders(count):
    """Never the order that things are in, with which hypothesis would begin."""
    shuffled = st.integers(0, 999).map(lambda seed: np.random.default_rng(seed).permutation(count))
    return shuffled.filter(lambda order: (order != np.arange(count)).any())


def named(candidates, names):
    return [None if row.all() else {names[k] for k in np.flatnonzero(row)} for row in candidates]


SORTED_NAMES = st.sampled_from([["ALL", "b c", "é"], [-7, 0, 2**40], ["10", "9", "x"], [2.0, 3, 5]])


def read_only(array):
    array = array.view()
    array.flags.writeable = False
    return array


def unaligned(array):
    records = np.zeros(array.shape, [("pad", "u1"), ("value", array.dtype)])
    records["value"] = array
    return records["value"]


LAYOUTS = [
    np.array,
    np.asfortranarray,
    lambda array: np.repeat(array, 2, axis=-1)[..., ::2],
    lambda array: np.flip(np.flip(array).copy()),
    unaligned,
    lambda array: np.frombuffer(b" " + array.tobytes(), array.dtype, offset=1).reshape(array.shape),
]
TYPES = ["f8", "f4", ">f8", "longdouble", "i4", ">i8", object]
HOLDERS = [np.asarray, np.ndarray.tolist, np.ma.array, pd.DataFrame]


def forms(types=TYPES, holders=HOLDERS):
    """Functions that give an array another type and layout, and forbid writing to it."""

    def form(dtype, layout, holder):
        # Objects have no raw bytes.
        arrange = np.asfortranarray if dtype is object else layout
        return lambda array: holder(read_only(arrange(array.astype(dtype))))

    return st.builds(form, *map(st.sampled_from, (types, LAYOUTS, holders)))
