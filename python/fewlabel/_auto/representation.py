"""Principal coordinates of all rows, under three scalings of the columns.

Scaled rows have a mean squared length of 1. One more coordinate holds how much further a row lies
from the axes than any training row does: 0 for those, but most of a new row in a wide table.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from fewlabel import _core
from fewlabel._base.distances import squared_lengths
from fewlabel._base.types import Floats, Ints, Matrix
from fewlabel._preprocessing.matrix import (
    WIDE,
    Moments,
    Shifted,
    blocks,
    moments_of,
    sample_of,
    with_stored,
)
from fewlabel._preprocessing.scaling import Scaling
from fewlabel._preprocessing.stage import Preprocessed

# For each space, the most columns and the most axes. Columns that vary most are kept.
_SIZES = {"standard": (5000, 200), "ranks": (5000, 100), "variable": (2000, 51)}
_MANY_ROWS, _AXES_OF_MANY_ROWS = 10_000, 51  # To spare memory, if there are more columns than axes.
_SMALL = 1_000_000  # Stored values.
_RANK_LEVELS = 128
_FARTHEST = 1e6  # In deviations. Rows beyond it would overflow, and all their distances would tie.
_MOST_EXACT_WORK, _MOST_EXACT_SIDE = 2e10, 1200
_SPARE_AXES, _POWER_STEPS = 12, 3


@dataclass(frozen=True)
class Rows:
    """Some rows, in both forms that a member can read."""

    table: Matrix
    coordinates: dict[str, Floats]  # By the name of their space.
    positions: Ints  # In ``table``, which is too wide to copy unasked.
    missing: Floats  # The share of the features that each row of ``table`` lacked.

    @property
    def values(self) -> Matrix:
        """The preprocessed columns."""
        return self.table[self.positions]

    def take(self, rows: Ints) -> "Rows":
        coordinates = {name: points[rows] for name, points in self.coordinates.items()}
        return Rows(self.table, coordinates, self.positions[rows], self.missing)


@dataclass(frozen=True)
class Ranks:
    """Maps a value to its centred rank among some training values."""

    ordered: Floats  # By column.


def scaled(X: Matrix, columns: Ints, scaling: Scaling | Ranks, threads: int) -> Shifted:
    def overwrite(table: Matrix) -> Floats:
        if isinstance(scaling, Ranks):
            return _core.mid_ranks(table, scaling.ordered, threads)
        return _core.standardise(table, scaling.offset, scaling.width, _FARTHEST, threads)

    zeros = np.zeros((1, len(columns)))
    if X.size <= _SMALL:  # Memory is no concern, so the type of X need not change the result.
        X = X.astype(np.float64, copy=False)
    if not sparse.issparse(X):
        return Shifted(overwrite(X.take(columns, axis=1)), zeros[0], threads)
    chosen = X[:, columns]
    return Shifted(with_stored(chosen, overwrite(chosen)), overwrite(zeros)[0], threads)


def scaling_for(space: str, X: Matrix, columns: Ints, moments: Moments) -> Scaling | Ranks:
    mean, deviation = moments.mean[columns], moments.deviation[columns]
    if space == "standard":
        return Scaling(mean, deviation)
    if space == "variable":  # Halfway to standardising, so that columns that vary more count more.
        return Scaling(mean, np.sqrt(deviation) * np.sqrt(deviation.max()))
    ordered = np.sort(np.array(sample_of(X, columns).T, order="C"))
    n_values = ordered.shape[1]
    levels = min(n_values, _RANK_LEVELS)
    return Ranks(ordered.take(((np.arange(levels) + 0.5) * n_values / levels).astype(int), axis=1))


@dataclass(frozen=True)
class Space:
    columns: Ints
    scaling: Scaling | Ranks
    centre: Floats  # Of the scaled rows.
    length: float  # Their root mean squared distance from it.
    axes: Floats  # Orthonormal columns, the main one first.
    residual: float  # The most that a training row's squared length lies outside them.

    @classmethod
    def fit(
        cls, name: str, X: Matrix, moments: Moments, seed: int, threads: int
    ) -> tuple[Self, Floats]:
        """Return the space, and the coordinates of X."""
        n_columns, n_axes = _SIZES[name]
        widest_first = np.argsort(-moments.deviation, kind="stable")
        columns = np.sort(widest_first[: min(n_columns, np.count_nonzero(moments.deviation))])
        if X.shape[0] > _MANY_ROWS and len(columns) > n_axes:
            n_axes = _AXES_OF_MANY_ROWS
        scaling = scaling_for(name, X, columns, moments)
        table = scaled(X, columns, scaling, threads)
        own = moments_of(table.values, threads)
        centre, table = own.mean + table.shift, replace(table, shift=-own.mean)
        axes = principal_axes(table, n_axes, seed)
        space = cls(columns, scaling, centre, float(np.linalg.norm(own.deviation)), axes, 0.0)
        coordinates = space._coordinates(table)
        space, coordinates[:, -1] = replace(space, residual=float(coordinates[:, -1].max() ** 2)), 0
        return space, coordinates

    def project(self, X: Matrix, threads: int) -> Floats:
        table = scaled(X, self.columns, self.scaling, threads)
        return self._coordinates(replace(table, shift=table.shift - self.centre))

    def _coordinates(self, table: Shifted) -> Floats:
        inside, whole = table.times(self.axes)
        inside, whole = inside / self.length, whole / self.length**2
        outside = whole - squared_lengths(inside) - self.residual
        return np.c_[inside, np.sqrt(np.where(outside > 1e-6 * whole, outside, 0))]


def principal_axes(table: Shifted, n_axes: int, seed: int) -> Floats:
    """Solve a small table exactly, and a large one by subspace iteration.

    After Halko, Martinsson and Tropp, "Finding Structure with Randomness".
    """
    n_rows, n_columns = table.values.shape
    side = min(n_rows, n_columns)
    is_small = side <= _MOST_EXACT_SIDE and n_rows * n_columns * side <= _MOST_EXACT_WORK
    if not is_small and side > 2 * n_axes:
        basis = np.random.default_rng(seed).normal(size=(n_columns, n_axes + _SPARE_AXES))
        for _ in range(_POWER_STEPS):
            basis = np.linalg.qr(table.transposed_times(table.times(basis)[0])).Q
        rotated = table.times(basis)[0]
        return basis @ _leading(rotated.T @ rotated, n_axes)[1]
    if n_columns > n_rows:
        rows = table.dense()
        values, vectors = _leading(rows @ rows.T, n_axes)
        return rows.T @ (vectors / np.sqrt(values))
    pieces = (table.dense(block) for block in blocks(n_rows, n_columns))
    return _leading(sum((rows.T @ rows for rows in pieces), np.zeros((side, side))), n_axes)[1]


def _leading(products: Floats, count: int) -> tuple[Floats, Floats]:
    values, vectors = np.linalg.eigh(products)
    kept = np.flatnonzero(values > 1e-10 * values[-1])[::-1][:count]
    return values[kept], np.ascontiguousarray(vectors[:, kept])


@dataclass(frozen=True)
class Representation:
    spaces: dict[str, Space]
    allows_for_gaps: bool

    @classmethod
    def fit(cls, table: Preprocessed, seed: int, threads: int) -> tuple[Self, Rows]:
        X, moments = table.values, moments_of(table.values, threads)
        if not moments.deviation.any():
            raise ValueError("Every column of X is constant or empty, so no row can be told apart.")
        spaces, coordinates = {}, {}
        for name in _SIZES:
            spaces[name], coordinates[name] = Space.fit(name, X, moments, seed, threads)
        fitted = cls(spaces, allows_for_gaps=X.shape[1] >= WIDE)
        return fitted, fitted._rows(table, coordinates)

    def transform(self, table: Preprocessed, threads: int) -> Rows:
        spaces = self.spaces.items()
        return self._rows(table, {name: one.project(table.values, threads) for name, one in spaces})

    def _rows(self, table: Preprocessed, coordinates: dict[str, Floats]) -> Rows:
        """In a wide table, filled gaps pull a row to the centre by their share of its columns."""
        for points in coordinates.values() if self.allows_for_gaps else ():
            points /= np.maximum(1 - table.missing, 0.5)[:, None]
        return Rows(table.values, coordinates, np.arange(len(table.missing)), table.missing)
