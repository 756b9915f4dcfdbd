"""A table of text that lists only its filled cells, as a sparse ARFF file gives it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from fewlabel._base.types import Floats
from fewlabel._io.cells import JOINT
from fewlabel._io.raw.grid import Grid
from fewlabel._io.raw.numbers import parse_numbers
from fewlabel._io.raw.source import Source


@dataclass(kw_only=True, eq=False)
class SparseGrid(Source):
    rows: list[str]  # Only the cells that the file lists.
    positions: list[NDArray[np.int32]]  # Their columns.
    lines: list[int]
    defaults: list[str]  # What each column holds elsewhere.

    def __len__(self) -> int:
        return len(self.rows)

    def cells(self, columns: Sequence[int]) -> Iterator[list[str]]:
        for row, positions in zip(self.rows, self.positions, strict=True):
            listed = dict(zip(positions.tolist(), row.split(JOINT), strict=False))
            yield [listed.get(at, self.defaults[at]) for at in columns]

    def numbers(self, columns: list[int]) -> Floats:
        grid = Grid.copy_of(self, columns)
        grid.lines, grid.unit = self.lines, "line"
        return grid.numbers(list(range(len(columns))))

    def sparse_numbers(self, columns: list[int]) -> sparse.csr_array | None:
        if any(self.defaults[at] != "0" for at in columns):
            return None
        places = np.full(len(self.header), -1, dtype=np.int32)
        places[columns] = np.arange(len(columns))
        mark, values, indices = self.request.decimal, [], []
        for row, positions in zip(self.rows, self.positions, strict=True):
            picks = np.flatnonzero(places[positions] >= 0).tolist()
            values.append(parse_numbers([row], picks, mark or ".", is_stated=bool(mark))[0])
            indices.append(places[positions[picks]])
        parts = np.concatenate(values), np.concatenate(indices), np.cumsum([0, *map(len, values)])
        return sparse.csr_array(parts, shape=(len(self), len(columns)))

    def place(self, row: int, column: int) -> str:
        return f"line {self.lines[row]}"
