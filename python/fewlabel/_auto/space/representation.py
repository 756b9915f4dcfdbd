"""Principal coordinates of all rows, under three scalings of the columns.

Scaled rows have a mean squared length of 1. One more coordinate holds how much further a row lies
from the axes than any training row does: 0 for those, but most of a new row in a wide table.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
from scipy import sparse

from fewlabel import _core
from fewlabel._auto.space.principal_axes import exact_axes, is_small, iterated_axes
from fewlabel._base.distances import squared_lengths
from fewlabel._base.threads import on_threads
from fewlabel._base.types import Floats, Ints, Matrix
from fewlabel._preprocessing.matrix import (
    WIDE,
    Moments,
    Shifted,
    blocks,
    moments_of,
    quantiles,
    sample_of,
    stacked,
    take_columns,
    with_stored,
)
from fewlabel._preprocessing.row_blocks import RowBlocks, each_block
from fewlabel._preprocessing.scaling import Scaling
from fewlabel._preprocessing.stage import Preprocessed, Sample

# For each view, the most columns and the most axes. Columns that vary most are kept.
_SIZES = {"standard": (5000, 200), "ranks": (5000, 100), "variable": (2000, 51)}
_MANY_ROWS, _AXES_OF_MANY_ROWS = 10_000, 51  # To spare memory, if there are more columns than axes.
_RANK_LEVELS = 128
_FARTHEST = 1e6  # In deviations. Rows beyond it would overflow, and all their distances would tie.


@dataclass(frozen=True)
class Rows:
    """Some rows, in both forms that a member can read."""

    table: Matrix | RowBlocks
    coordinates: dict[str, Floats]  # By the name of their view.
    positions: Ints  # In ``table``, which is too wide to copy unasked.
    missing: Floats  # The share of the features that each row of ``table`` lacked.
    apart: Ints  # See ``Preprocessed``.
    moves: Floats | None = None  # Along the standard axes, if batches were aligned.

    @property
    def values(self) -> Matrix:
        """The preprocessed columns."""
        return self.table[self.positions]

    def columns(self, columns: Ints, threads: int) -> Matrix:
        """Return some ascending columns, without a copy of all the others."""
        table = self.table
        if isinstance(table, RowBlocks):
            return table.then(partial(_columns_of_block, columns))[self.positions]
        pieces = blocks(len(self.positions), table.shape[1])
        return stacked([take_columns(table[self.positions[at]], columns, threads) for at in pieces])

    def take(self, rows: Ints | slice) -> "Rows":
        coordinates = {name: points[rows] for name, points in self.coordinates.items()}
        moves = None if self.moves is None else self.moves[rows]
        return replace(self, coordinates=coordinates, positions=self.positions[rows], moves=moves)


def _columns_of_block(columns: Ints, X: Matrix, _: Ints) -> Matrix:
    return take_columns(X, columns, 1)


@dataclass(frozen=True)
class Ranks:
    """Maps a value to its centred rank among some training values."""

    ordered: Floats  # By column.


def scaled(
    X: Matrix, columns: Ints, scaling: Scaling | Ranks, threads: int, widened: bool = True
) -> Shifted:
    """Take some ascending columns. Unless ``widened``, float32 stays float32."""

    def overwrite(table: Matrix) -> Floats:
        if isinstance(scaling, Ranks):
            return _core.mid_ranks(table, scaling.ordered, threads)
        return _core.standardise(table, scaling.offset, scaling.width, _FARTHEST, threads)

    zeros, chosen = np.zeros((1, len(columns))), take_columns(X, columns, threads, widened)
    if not sparse.issparse(X):
        return Shifted(overwrite(chosen), zeros[0], threads)
    return Shifted(with_stored(chosen, overwrite(chosen)), overwrite(zeros)[0], threads)


def scaling_for(
    view: str, X: Matrix, columns: Ints, moments: Moments, threads: int
) -> Scaling | Ranks:
    mean, deviation = moments.mean[columns], moments.deviation[columns]
    if view == "standard":
        return Scaling(mean, deviation)
    if view == "variable":  # Halfway to standardising, so that columns that vary more count more.
        return Scaling(mean, np.sqrt(deviation) * np.sqrt(deviation.max()))
    return ranks_among(sample_of(X, columns), threads)


def ranks_among(sample: Floats, threads: int) -> Ranks:
    return Ranks(quantiles(sample, _RANK_LEVELS, threads))


@dataclass(frozen=True)
class View:
    columns: Ints
    scaling: Scaling | Ranks
    centre: Floats  # Of the scaled rows.
    length: float  # Their root mean squared distance from it.
    axes: Floats  # Orthonormal columns, the main one first.
    residual: float  # The most that a training row's squared length lies outside them.

    @classmethod
    def fit(
        cls, name: str, sample: Sample, n_rows: int, seed: int, threads: int
    ) -> tuple[Self, Floats | None]:
        """Return the view, and ``place`` of the sample if that came for free."""
        (X, moments), (n_columns, n_axes) = sample, _SIZES[name]
        columns = _widest(moments.deviation, n_columns)
        if n_rows > _MANY_ROWS and len(columns) > n_axes:
            n_axes = _AXES_OF_MANY_ROWS
        scaling = scaling_for(name, X, columns, moments, threads)
        is_exact = is_small(X.shape[0], len(columns), n_axes)
        table = scaled(X, columns, scaling, threads, widened=is_exact)
        own = moments_of(table.values, threads)
        centre, table = own.mean + table.shift, replace(table, shift=-own.mean)
        length, placed = float(np.linalg.norm(own.deviation)), None
        if is_exact:
            axes, inside = exact_axes(table, n_axes)
            placed = np.c_[inside / length, table.squared_lengths() / length**2]
        else:
            axes = iterated_axes(table, n_axes, seed)
        return cls(columns, scaling, centre, length, axes, 0.0), placed

    def place(self, X: Matrix, threads: int) -> Floats:
        """Return the coordinates along the axes, and last each row's whole squared length."""
        table = scaled(X, self.columns, self.scaling, threads)
        table = replace(table, shift=table.shift - self.centre)
        return np.c_[table.times(self.axes) / self.length, table.squared_lengths() / self.length**2]

    def loadings(self, columns: Ints) -> Floats:
        """Return by axis and column how far a move along a standardised view's axis takes it."""
        assert isinstance(self.scaling, Scaling)
        found, places = (
            np.zeros((self.axes.shape[1] + 1, len(columns))),
            self.columns.searchsorted(columns),
        )
        places = places[is_held := np.isin(columns, self.columns)]
        found[:-1, is_held] = self.axes[places].T * self.length * self.scaling.width[places]
        return found

    def outside(self, placed: Floats) -> Floats:
        """Return by how much the rows' squared distances from the axes exceed the residual."""
        excess = placed[:, -1] - squared_lengths(placed[:, :-1]) - self.residual
        return np.where(excess > 1e-6 * placed[:, -1], excess, 0)


@dataclass(frozen=True)
class Representation:
    views: dict[str, View]
    allows_for_gaps: bool

    @classmethod
    def fit(cls, table: Preprocessed, seed: int, threads: int) -> tuple[Self, Rows]:
        X, n_rows = table.values, len(table.missing)
        sample = table.sample or Sample(X, moments_of(X, threads))
        if not sample.moments.deviation.any():
            raise ValueError("Every column is constant or empty, so no row can be told apart.")
        sample = sample.without(table.apart)
        fit = partial(View.fit, sample=sample, n_rows=n_rows, seed=seed, threads=threads)
        fits = dict(zip(_SIZES, on_threads(fit, list(_SIZES), threads), strict=True))
        views = {name: view for name, (view, _) in fits.items()}
        known = {name: at for name, (_, at) in fits.items() if at is not None and len(at) == n_rows}
        left = {name: view for name, view in views.items() if name not in known}
        found = {**known, **_placed(left, X, threads)}
        coordinates = {name: found[name] for name in views}
        for name, points in coordinates.items():
            views[name] = replace(views[name], residual=float(views[name].outside(points).max()))
            points[:, -1] = 0
        fitted = cls(views, allows_for_gaps=X.shape[1] >= WIDE)
        return fitted, fitted._rows(table, coordinates)

    def transform(self, table: Preprocessed, threads: int) -> Rows:
        coordinates = _placed(self.views, table.values, threads)
        for name, points in coordinates.items():
            points[:, -1] = np.sqrt(self.views[name].outside(points))
        return self._rows(table, coordinates)

    def _rows(self, table: Preprocessed, coordinates: dict[str, Floats]) -> Rows:
        """In a wide table, filled gaps pull a row to the centre by their share of its columns."""
        for points in coordinates.values() if self.allows_for_gaps else ():
            points /= np.maximum(1 - table.missing, 0.5)[:, None]
        positions = np.arange(len(table.missing))
        return Rows(table.values, coordinates, positions, table.missing, table.apart)


def own_coordinates(rows: Rows, view: str, threads: int) -> Floats:
    """Return the coordinates that some new rows would have as a table of their own."""
    values = rows.values
    sample = Sample(values, moments_of(values, threads)).without(rows.apart)
    fitted, placed = View.fit(view, sample, len(rows.positions), 0, threads)
    return fitted.place(values, threads) if placed is None else placed


def _widest(deviations: Floats, count: int) -> Ints:
    """Return at most so many columns that vary, in order. Among equals the first are taken."""
    least = np.sort(deviations)[-count:][0]
    is_wider, is_level = deviations > least, (deviations == least) & (least > 0)
    return np.flatnonzero(is_wider | (is_level & (is_level.cumsum() <= count - is_wider.sum())))


def _placed(views: dict[str, View], X: Matrix | RowBlocks, threads: int) -> dict[str, Floats]:
    found = {name: np.empty((X.shape[0], one.axes.shape[1] + 1)) for name, one in views.items()}
    task = partial(_place_block, list(views.values()), threads)
    for rows, parts in each_block(X, task, "Placing rows", threads) if views else ():
        for points, part in zip(found.values(), parts, strict=True):
            points[rows] = part
    return found


def _place_block(
    views: list[View], threads: int, X: Matrix, rows: Ints
) -> tuple[Ints, list[Floats]]:
    return rows, [view.place(X, threads) for view in views]
