"""Principal coordinates of the rows, under several scalings of the columns.

Coordinates have a mean squared length of 1. One more column holds a row's distance from the span
of the axes: 0 for the rows that they come from, but most of a new row's length in a wide table.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from fewlabel import _core
from fewlabel._base.distances import squared_lengths
from fewlabel._base.types import Floats, Ints
from fewlabel._preprocessing.scaling import Scaling, unit_variance

_FARTHEST = 1e6  # In deviations. Rows beyond it would overflow, and all their distances would tie.
_BLOCK_CELLS = 4_000_000


def blocks(n_rows: int, width: int) -> Iterator[slice]:
    size = max(_BLOCK_CELLS // width, 200)
    return (slice(start, start + size) for start in range(0, n_rows, size))


@dataclass(frozen=True)
class Rows:
    """Some rows, in both forms that a member can read."""

    table: Floats
    coordinates: dict[str, Floats]  # By the name of their space.
    positions: Ints  # In ``table``, which is too wide to copy unasked.

    @property
    def values(self) -> Floats:
        """The preprocessed columns."""
        return self.table[self.positions]

    def take(self, rows: Ints) -> "Rows":
        coordinates = {name: points[rows] for name, points in self.coordinates.items()}
        return Rows(self.table, coordinates, self.positions[rows])


@dataclass(frozen=True)
class Ranks:
    """Maps a value to its centred rank among the training values."""

    ordered: Floats  # By column.

    def __call__(self, X: Floats, threads: int) -> Floats:
        varies = self.ordered[:, 0] < self.ordered[:, -1]
        return (_core.mid_ranks(self.ordered, X, threads) - 0.5) * varies


def scalings(X: Floats) -> dict[str, Scaling | Ranks]:
    standard = unit_variance(X)
    varies = np.isfinite(standard.width)
    widest = np.where(varies, standard.width[varies].max(initial=0), np.inf)
    ranks = Ranks(np.sort(np.array(X.T, order="C")))
    return {"standard": standard, "ranks": ranks, "raw": Scaling(standard.offset, widest)}


def scaled(scaling: Scaling | Ranks, X: Floats, threads: int) -> Floats:
    if isinstance(scaling, Ranks):
        return scaling(X, threads)
    with np.errstate(over="ignore"):
        return scaling(X).clip(-_FARTHEST, _FARTHEST)


@dataclass(frozen=True)
class Space:
    scaling: Scaling | Ranks
    length: float  # The root mean squared length of the scaled rows.
    axes: Floats  # Orthonormal columns.

    @classmethod
    def fit(cls, scaling: Scaling | Ranks, X: Floats, threads: int) -> Self:
        rows = scaled(scaling, X, threads)
        wide = rows.shape[1] > len(rows)
        values, vectors = np.linalg.eigh(rows @ rows.T if wide else rows.T @ rows)
        kept = values > 1e-10 * values[-1]
        axes = rows.T @ (vectors[:, kept] / np.sqrt(values[kept])) if wide else vectors[:, kept]
        return cls(scaling, float(np.linalg.norm(rows) / np.sqrt(len(X))), axes)

    def project(self, X: Floats, threads: int) -> Floats:
        rows = scaled(self.scaling, X, threads) / self.length
        inside, whole = rows @ self.axes, squared_lengths(rows)
        outside = whole - squared_lengths(inside)
        return np.c_[inside, np.sqrt(np.where(outside > 1e-6 * whole, outside, 0))]


@dataclass(frozen=True)
class Representation:
    spaces: dict[str, Space]

    @classmethod
    def fit(cls, X: Floats, threads: int) -> Self:
        return cls({name: Space.fit(scaling, X, threads) for name, scaling in scalings(X).items()})

    def transform(self, X: Floats, threads: int) -> Rows:
        coordinates = {
            name: np.vstack([space.project(X[block], threads) for block in blocks(*X.shape)])
            for name, space in self.spaces.items()
        }
        return Rows(X, coordinates, np.arange(len(X)))
