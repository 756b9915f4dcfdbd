"""The main axes of a centred table: exactly for a small one, and by iteration for a large one."""

import numpy as np
from scipy import sparse

from fewlabel._base.types import Floats, Matrix
from fewlabel._preprocessing.matrix import Shifted, blocks, with_stored

_MOST_EXACT_WORK, _MOST_EXACT_SIDE = 2e10, 1200
_SPARE_AXES, _POWER_STEPS = 12, 3


def is_small(n_rows: int, n_columns: int, n_axes: int) -> bool:
    side = min(n_rows, n_columns)
    is_quick = side <= _MOST_EXACT_SIDE and n_rows * n_columns * side <= _MOST_EXACT_WORK
    return is_quick or side <= 2 * n_axes


def exact_axes(table: Shifted, n_axes: int) -> tuple[Floats, Floats]:
    """Return orthonormal columns, the main one first, and the rows' coordinates along them."""
    n_rows, n_columns = table.values.shape
    if n_columns > n_rows:
        rows = table.dense()
        values, vectors = _leading(products := rows @ rows.T, n_axes)
        vectors /= np.sqrt(values)
        return rows.T @ vectors, products @ vectors
    products = np.zeros((n_columns, n_columns))
    for rows in map(table.dense, blocks(n_rows, n_columns)):
        products += rows.T @ rows
    axes = _leading(products, n_axes)[1]
    return axes, table.times(axes)


def iterated_axes(table: Shifted, n_axes: int, seed: int) -> Floats:
    """Use subspace iteration, in single precision, whose rounding is far below its own error.

    After Halko, Martinsson and Tropp, "Finding Structure with Randomness".
    """
    values = table.values.data if sparse.issparse(table.values) else table.values
    values = with_stored(table.values, values.astype(np.float32, copy=False))
    table = Shifted(values, table.shift, table.threads)
    shape = values.shape[1], n_axes + _SPARE_AXES
    basis: Matrix = np.random.default_rng(seed).standard_normal(shape, dtype=np.float32)
    for _ in range(_POWER_STEPS):
        basis = _orthonormal(table.transposed_times(table.times(basis))).astype(np.float32)
    rotated = table.times(basis).astype(float)
    return _orthonormal(basis @ _leading(rotated.T @ rotated, n_axes)[1])


def _orthonormal(basis: Floats) -> Floats:
    """Go by Cholesky's factor, which takes a fifth of the time of a QR decomposition."""
    basis = basis.astype(float, copy=False)
    products = basis.T @ basis
    # In a table of low rank, some columns are only rounding errors of the others.
    products[np.diag_indices_from(products)] *= 1 + 1e-13
    return basis @ np.linalg.inv(np.linalg.cholesky(products)).T


def _leading(products: Floats, count: int) -> tuple[Floats, Floats]:
    values, vectors = np.linalg.eigh(products)
    kept = np.flatnonzero(values > 1e-10 * values[-1])[::-1][:count]
    return values[kept], np.ascontiguousarray(vectors[:, kept])
