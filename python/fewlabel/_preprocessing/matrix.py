"""What the stages do alike to dense and sparse tables. Sparse stays sparse, and float32 float32."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from fewlabel import _core
from fewlabel._base.types import Floats, Ints, Matrix
from fewlabel._base.validation import MAX_DENSE_CELLS

WIDE = 100  # From this many columns on, a table is treated as omics data may need.
LONG = 2000  # Of more rows, samples are drawn. They go by the rows' values, so order cannot matter.
GOLDEN = 0.618034  # Its multiples fall in step with no pattern of rows or columns.
_BLOCK_CELLS = 4_000_000
_FEWEST_SAMPLED = 50


def blocks(n_rows: int, width: int, cells: int = _BLOCK_CELLS) -> list[slice]:
    size = max(cells // width, 200)
    return [slice(start, start + size) for start in range(0, n_rows, size)]


def _sparse_view(values: Any, indices: Ints, starts: Ints, width: int) -> Matrix:
    """SciPy's constructor would copy arrays that are a small part of a larger one."""
    view = sparse.csr_array((len(starts) - 1, width), dtype=values.dtype)
    view.data, view.indices, view.indptr = values, indices, starts
    return view


def row_range(X: Any, start: int, stop: int) -> Matrix:
    """Return a view, so do not write. SciPy's own slicing would look at every value."""
    if not sparse.issparse(X):
        return X[start:stop]
    starts = X.indptr[start : stop + 1]
    cells = slice(starts[0], starts[-1])
    return _sparse_view(X.data[cells], X.indices[cells], starts - starts[0], X.shape[1])


def stacked(parts: list[Matrix]) -> Matrix:
    if len(parts) == 1:
        return parts[0]
    return sparse.vstack(parts, format="csr") if sparse.issparse(parts[0]) else np.vstack(parts)


def sparse_columns(X: Matrix, columns: Ints, threads: int, widened: bool = False) -> Matrix:
    """Return some ascending columns as a sparse table; if ``widened``, one of float64."""
    places = np.full(X.shape[1], -1, dtype=np.int32)
    places[columns] = np.arange(len(columns))
    values, indices, starts = _core.sparse_cells(X, places, widened, threads)
    starts = starts.astype(np.int32) if starts[-1] < 2**31 else starts  # Or SciPy widens both.
    return sparse.csr_array((values, indices, starts), (X.shape[0], len(columns)))


def in_core_form(X: Matrix) -> Matrix:
    """A product of SciPy's may have unsorted or wide indices, or run down the columns."""
    if not sparse.issparse(X):
        return np.ascontiguousarray(X)
    X = X.tocsr().sorted_indices()
    return _sparse_view(X.data, X.indices.astype(np.int32), X.indptr.astype(np.int32), X.shape[1])


def take_columns(X: Matrix, columns: Ints, threads: int, widened: bool = False) -> Matrix:
    """Return a copy of some ascending columns, in the form of X."""
    if sparse.issparse(X):
        return sparse_columns(X, columns, threads, widened)
    return _core.take_columns(X, columns, widened, threads)


def columns_of(X: Matrix) -> Ints:
    """Return the column of each value along the last axis of ``stored(X)``."""
    return X.indices if sparse.issparse(X) else np.arange(X.shape[1])


def stored(X: Matrix) -> Any:
    """Return the values that X holds in memory."""
    return X.data if sparse.issparse(X) else X


def with_stored(X: Matrix, values: Any) -> Matrix:
    if not sparse.issparse(X):
        return values
    assert X.format == "csr"  # Or SciPy would write outside the view's arrays.
    return _sparse_view(values, X.indices, X.indptr, X.shape[1])


def erased(X: Matrix, columns: Ints) -> Matrix:
    """Return X with zeros in these columns."""
    return with_columns(X, columns, with_stored(X, np.broadcast_to(0, stored(X).shape)))


def with_columns(X: Matrix, columns: Ints, source: Matrix) -> Matrix:
    """Return X with these columns from a table that stores the same cells."""
    if len(columns) == 0:
        return X
    values, cells = stored(X).copy(), (..., np.flatnonzero(np.isin(columns_of(X), columns)))
    values[cells] = stored(source)[cells]
    return with_stored(X, values)


def dense(X: Matrix) -> Floats:
    """Return X as an array of float64, for a method that takes nothing else."""
    if sparse.issparse(X) and X.shape[0] * X.shape[1] > MAX_DENSE_CELLS:
        raise ValueError(
            f"This method makes a sparse table dense, so it may have at most {MAX_DENSE_CELLS:,} "
            f"cells; its shape is {X.shape}. Use the default method, or fewer columns."
        )
    return np.asarray(X.toarray() if sparse.issparse(X) else X, dtype=float)


def row_keys(X: Matrix, threads: int = 1) -> Floats:
    """Return a number for each row that comes from its values, and not from its place."""
    return _core.row_sums(X, np.random.default_rng(0).random(X.shape[1]), threads)[0]


def sample_of(X: Matrix, columns: Ints, cells: int = _BLOCK_CELLS) -> Floats:
    """Return some ascending columns of evenly spaced rows, about so many cells. Do not write."""
    step = X.shape[0] // max(cells // max(len(columns), 1), _FEWEST_SAMPLED) + 1
    is_long = step > 1 and X.shape[0] > LONG
    rows = X[np.argsort(row_keys(X), kind="stable")[::step]] if is_long else X[::step]
    return dense(rows if len(columns) == X.shape[1] else take_columns(rows, columns, 1))


def quantiles(sample: Floats, most: int, threads: int) -> Floats:
    """Return evenly spaced ones by column, among which ``_core.mid_ranks`` ranks a value."""
    levels = min(len(sample), most)
    places = ((np.arange(levels) + 0.5) * len(sample) / levels).astype(int)
    return np.ascontiguousarray(_core.sort_columns(sample, threads)[places].T)


def medians(X: Floats, threads: int = 1) -> Floats:
    """Return each column's median, or NaN if it has only gaps. Far quicker than nanmedian."""
    ordered = _core.sort_columns(X, threads)
    found = ordered[(len(X) - 1) // 2] / 2 + ordered[len(X) // 2] / 2
    if len(thinned := np.flatnonzero(np.isnan(ordered[-1]))):
        counts = len(X) - np.isnan(ordered[:, thinned]).sum(axis=0)
        found[thinned] = (ordered[np.stack([counts - 1, counts]) // 2, thinned] / 2).sum(axis=0)
    return found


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
    """A table plus one row, ``shift``. So a centred table can be held sparse.

    Products are in the precision of the values.
    """

    values: Matrix
    shift: Floats
    threads: int

    def dense(self, rows: Any = slice(None)) -> Floats:
        return dense(self.values[rows]) + self.shift

    def squared_lengths(self) -> Floats:
        sums = _core.row_moments(self.values, self.shift, False, self.threads)
        return sums[1] + 2 * sums[2] + self.shift @ self.shift

    def times(self, B: Floats) -> Floats:
        product = self._product(B, transposed=False)
        product += self.shift.astype(B.dtype, copy=False) @ B
        return product

    def transposed_times(self, B: Floats) -> Floats:
        product = self._product(B, transposed=True)
        product += np.outer(self.shift.astype(B.dtype, copy=False), B.sum(axis=0))
        return product

    def _product(self, B: Floats, transposed: bool) -> Floats:
        if sparse.issparse(self.values):
            return _core.product(self.values, B, transposed, self.threads)
        B = B.astype(self.values.dtype, copy=False)
        return (B.T @ self.values).T if transposed else self.values @ B
