"""The principal coordinates of a sample of rows, under three scalings of its columns.

Coordinates have a mean squared length of 1 over the sample. One more column holds a row's distance
from the sample's span: 0 for its own rows, but most of a new row's length in a wide table.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from fewlabel import _core
from fewlabel._base.distances import squared_lengths
from fewlabel._base.types import Floats, Ints
from fewlabel._preprocessing.scaling import Scaling, unit_variance

_FARTHEST = 1e6  # In deviations. Rows beyond it would overflow, and all their distances would tie.
_BLOCK_CELLS = 4_000_000


def _standard(sample: Floats, _: int) -> Callable[[Floats], Floats]:
    return _bounded(unit_variance(sample))


def _raw(sample: Floats, _: int) -> Callable[[Floats], Floats]:
    standard = unit_variance(sample)
    varies = np.isfinite(standard.width)
    widest = standard.width[varies].max(initial=0)
    return _bounded(Scaling(standard.offset, np.where(varies, widest, np.inf)))


def _ranks(sample: Floats, threads: int) -> Callable[[Floats], Floats]:
    ordered = np.array(sample.T, order="C")
    ordered.sort()
    varies = ordered[:, 0] < ordered[:, -1]
    return lambda X: (_core.mid_ranks(ordered, X, threads) - 0.5) * varies


def _bounded(scaling: Scaling) -> Callable[[Floats], Floats]:
    def scale(X: Floats) -> Floats:
        with np.errstate(over="ignore"):
            scaled = scaling(X)
        return scaled.clip(-_FARTHEST, _FARTHEST, out=scaled)

    return scale


SCALINGS = {"standard": _standard, "ranks": _ranks, "raw": _raw}


class Space:
    """One scaling of the sample."""

    def __init__(self, scaling: str, sample: Floats, threads: int):
        self.scale = SCALINGS[scaling](sample, threads)
        self.rows = self.scale(sample)
        self.length = np.linalg.norm(self.rows) / np.sqrt(len(sample))

    def principal_coordinates(self) -> Floats:
        wide = self.rows.shape[1] > len(self.rows)
        values, vectors = np.linalg.eigh(
            self.rows @ self.rows.T if wide else self.rows.T @ self.rows
        )
        kept = values > 1e-10 * values[-1]
        found = vectors[:, kept] * np.sqrt(values[kept]) if wide else self.rows @ vectors[:, kept]
        return np.c_[found / self.length, np.zeros(len(found))]

    def project(self, X: Floats, coordinates: Floats) -> Floats:
        """Return the place of other rows, given the sample's ``coordinates``."""
        scaled = self.scale(X) / self.length
        back = coordinates[:, :-1] / (squared_lengths(coordinates[:, :-1].T) * self.length)
        inside = np.linalg.multi_dot([scaled, self.rows.T, back])
        whole = squared_lengths(scaled)
        outside = whole - squared_lengths(inside)
        return np.c_[inside, np.sqrt(np.where(outside > 1e-6 * whole, outside, 0))]


@dataclass(frozen=True)
class Sample:
    """The sample in one space."""

    coordinates: Floats
    nodes: Ints  # Equal rows share a number.
    threads: int


class Geometry:
    """The sample in every space. A model keeps only the rows and their coordinates."""

    def __init__(self, rows: Floats, threads: int, coordinates: dict[str, Floats] | None = None):
        self.spaces = {name: Space(name, rows, threads) for name in SCALINGS}
        self.coordinates = coordinates or {
            name: space.principal_coordinates() for name, space in self.spaces.items()
        }
        nodes = np.unique(_core.first_copies(rows, threads), return_inverse=True)[1]
        self.samples = {name: Sample(self.coordinates[name], nodes, threads) for name in SCALINGS}
        self._block_rows = max(_BLOCK_CELLS // max(rows.shape), 200)

    def blocks(self, n_rows: int) -> Iterator[slice]:
        return (slice(at, at + self._block_rows) for at in range(0, n_rows, self._block_rows))

    def place(self, X: Floats) -> dict[str, Floats]:
        """Return other rows' coordinates in each space."""
        return {
            name: np.vstack(
                [space.project(X[block], self.coordinates[name]) for block in self.blocks(len(X))]
            )
            for name, space in self.spaces.items()
        }
