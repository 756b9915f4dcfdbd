"""Chooses how the default holds a table: dense or sparse, and whole or in blocks."""

from functools import partial

import numpy as np
from scipy import sparse

from fewlabel._base.frames import is_outside_memory
from fewlabel._base.types import Floats, Ints, Matrix
from fewlabel._preprocessing.encoding import checked_block
from fewlabel._preprocessing.matrix import LONG, WIDE, row_keys, sparse_columns
from fewlabel._preprocessing.row_blocks import RowBlocks, each_block

# Scales and axes are learned from a random sample of a table that has more rows than this allows.
_MOST_SAMPLED, _FEWEST_SAMPLED, _DENSE_CELLS_SAMPLED = 20_000, 5000, 100_000_000
_FIRST_ROWS = 200
_MOST_NONZERO, _FEWEST_CELLS = 0.2, 1_000_000  # For a dense table to be held sparse.


def held(X: Matrix, is_lean: bool, threads: int, verbose: bool = False) -> Matrix | RowBlocks:
    """Unless ``is_lean``, return X whole and in its own form, as a classifier may need it."""
    is_outside, (n_rows, width) = is_outside_memory(X), X.shape
    if is_outside:
        X = RowBlocks(X, False, threads, verbose, (checked_block,))
    first = X[:_FIRST_ROWS] if is_outside or not sparse.issparse(X) else X
    is_sparse, steps = sparse.issparse(first), X.steps if is_outside else ()
    may_change = is_lean and width >= WIDE and n_rows * width > _FEWEST_CELLS
    if may_change and not is_sparse and np.count_nonzero(first != 0) < _MOST_NONZERO * first.size:
        is_sparse, compress = True, partial(_compressed, threads)
        X, steps = (X, (*steps, compress)) if is_outside else (compress(X), steps)
    blocks = RowBlocks(X.source if is_outside else X, is_sparse, threads, verbose, steps)
    if may_change and n_rows > _sample_size(blocks):
        return blocks
    return blocks[:] if is_outside else X


def row_order(X: Matrix | RowBlocks, threads: int) -> Ints:
    """Return the rows in the order in which to sample them. That of a long table is its own."""
    if X.shape[0] <= LONG:
        return np.arange(X.shape[0])
    keys = np.concatenate(list(each_block(X, _keys, "Ordering rows", threads)))
    return np.argsort(keys, kind="stable")[np.random.default_rng(0).permutation(len(keys))]


def _keys(X: Matrix, _: Ints) -> Floats:
    return row_keys(X)


def sampled_rows(X: RowBlocks, order: Ints) -> Ints:
    """The draw ignores the labels, since the axes fit their own rows a little better."""
    return np.sort(order[: _sample_size(X)])


def _sample_size(X: RowBlocks) -> int:
    fitting = _MOST_SAMPLED if X.is_sparse else _DENSE_CELLS_SAMPLED // X.shape[1]
    return min(max(fitting, _FEWEST_SAMPLED), _MOST_SAMPLED)


def _compressed(threads: int, X: Matrix, _: object = None) -> Matrix:
    return sparse_columns(X, np.arange(X.shape[1]), threads)
