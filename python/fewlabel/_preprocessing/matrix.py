"""What the stages do alike to dense and sparse tables. Sparse stays sparse, and float32 float32."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from fewlabel import _core
from fewlabel._base.distances import squared_lengths
from fewlabel._base.types import Floats, Ints, Matrix
from fewlabel._base.validation import MAX_DENSE_CELLS

WIDE = 100  # From this many columns on, a table is treated as omics data may need.
_BLOCK_CELLS = 4_000_000
_FEWEST_SAMPLED = 50


def blocks(n_rows: int, width: int) -> Iterator[slice]:
    size = max(_BLOCK_CELLS // width, 200)
    return (slice(start, start + size) for start in range(0, n_rows, size))


def column_blocks(X: Matrix, columns: Ints) -> Iterator[Matrix]:
    """Yield these columns, so few at a time that they can be made dense."""
    chosen = X[:, columns].tocsc() if sparse.issparse(X) else None
    size = max(_BLOCK_CELLS // 4 // X.shape[0], 1)
    for block in (slice(start, start + size) for start in range(0, len(columns), size)):
        yield X.take(columns[block], axis=1) if chosen is None else chosen[:, block]


def columns_of(X: Matrix) -> Ints:
    """Return the column of each value along the last axis of ``stored(X)``."""
    return X.indices if sparse.issparse(X) else np.arange(X.shape[1])


def stored(X: Matrix) -> Any:
    """Return the values that X holds in memory."""
    return X.data if sparse.issparse(X) else X


def with_stored(X: Matrix, values: Any) -> Matrix:
    return (
        sparse.csr_array((values, X.indices, X.indptr), X.shape) if sparse.issparse(X) else values
    )


def dense(X: Matrix) -> Floats:
    """Return X as an array of float64, for a method that takes nothing else."""
    if sparse.issparse(X) and X.shape[0] * X.shape[1] > MAX_DENSE_CELLS:
        raise ValueError(
            f"This method makes a sparse X dense, so it may have at most {MAX_DENSE_CELLS:,} "
            f"cells; its shape is {X.shape}. Use the default method, or fewer columns."
        )
    return np.asarray(X.toarray() if sparse.issparse(X) else X, dtype=float)


def sample_of(X: Matrix, columns: Ints) -> Floats:
    """Return these columns of evenly spaced rows, about as many as make a block."""
    rows = X[:: X.shape[0] // max(_BLOCK_CELLS // max(len(columns), 1), _FEWEST_SAMPLED) + 1]
    return dense(rows[:, columns] if sparse.issparse(X) else rows.take(columns, axis=1))


def medians(X: Floats) -> Floats:
    """Return each column's median, or NaN if it has only gaps. Far quicker than nanmedian."""
    ordered = np.sort(X, axis=0)
    counts = len(ordered) - np.isnan(ordered).sum(axis=0)
    return (np.take_along_axis(ordered, np.stack([counts - 1, counts]) // 2, 0) / 2).sum(axis=0)


class Moments(NamedTuple):
    """By column, over the cells that are not gaps."""

    low: Floats
    high: Floats
    mean: Floats
    deviation: Floats
    gaps: Floats


def moments_of(X: Matrix, threads: int) -> Moments:
    moments = Moments(*_core.column_moments(X, threads))
    if len(overflowed := np.flatnonzero(~np.isfinite(moments.deviation))):
        raise ValueError(
            f"The range of column {overflowed[0]} is too large for float64; rescale X."
        )
    return moments


@dataclass(frozen=True)
class Shifted:
    """A table plus one row, ``shift``. So a centred table can be held sparse."""

    values: Matrix
    shift: Floats
    threads: int

    def dense(self, rows: Any = slice(None)) -> Floats:
        return dense(self.values[rows]) + self.shift

    def times(self, B: Floats) -> tuple[Floats, Floats]:
        """Return the product, and the squared length of each row."""
        if sparse.issparse(self.values):
            product, squares = _core.product(self.values, B, self.shift, self.threads)
            product += self.shift @ B
            return product, squares + self.shift @ self.shift
        product, squares = np.empty((len(self.values), B.shape[1])), np.empty(len(self.values))
        for block in blocks(*self.values.shape):
            rows = self.dense(block)
            product[block], squares[block] = rows @ B, squared_lengths(rows)
        return product, squares

    def transposed_times(self, B: Floats) -> Floats:
        product = np.outer(self.shift, B.sum(axis=0))
        if sparse.issparse(self.values):
            return product + _core.transposed_product(self.values, B, self.threads)
        for block in blocks(*self.values.shape):
            product += dense(self.values[block]).T @ B[block]
        return product
