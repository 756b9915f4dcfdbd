"""A table of numbers, as single-cell, libsvm, MATLAB and NumPy files give it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from fewlabel._base.file_matrix import FileMatrix
from fewlabel._base.types import Floats
from fewlabel._base.types import Matrix as Values
from fewlabel._io.readers.cells import as_text
from fewlabel._io.readers.limits import check_shape
from fewlabel._io.readers.source import LabelCells, Source
from fewlabel._io.readers.suspects import warn
from fewlabel._preprocessing.matrix import blocks


def as_values(X: Values) -> Values:
    """Return floats, with no copy where X holds them. Sparse stays sparse, and float32 float32."""
    X = X.astype(np.float32 if X.dtype == np.float32 else np.float64, copy=False)
    if sparse.issparse(X):
        X.sum_duplicates()
    return X


@dataclass(kw_only=True, eq=False)
class Matrix(Source):
    values: Values

    def __len__(self) -> int:
        return self.values.shape[0]

    def cells(self, columns: Sequence[int]) -> Iterator[list[str]]:
        if sparse.issparse(self.values):
            picked = self._columns(list(columns))
            rows = (
                row
                for block in blocks(len(self), len(columns) + 1)
                for row in picked[block].toarray()
            )
        else:
            rows = (row[list(columns)] for row in self.values)
        return (list(map(as_text, row.tolist())) for row in rows)

    def numbers(self, columns: list[int]) -> Floats:
        values = self._columns(columns)
        return np.asarray(values.toarray() if sparse.issparse(values) else values, dtype=float)

    def sparse_numbers(self, columns: list[int]) -> sparse.csr_array | None:
        return self._columns(columns) if sparse.issparse(self.values) else None

    def _columns(self, columns: list[int]) -> Values:
        return self.values if columns == list(range(len(self.header))) else self.values[:, columns]

    def set_labels(self, cells: list[str]) -> None:
        """Keep -1 as a class where the only other is 1, as these formats write two classes."""
        classes = set(cells) - {""}
        if classes == {"-1", "0", "1"} and self.request.unlabeled is None:
            warn(
                "The labels are -1, 0 and 1, and -1 is read as blank. If 0 marks the blank rows, "
                "pass `unlabeled='0'`; if all three are classes, pass `unlabeled='?'`."
            )
        unlabeled = "?" if classes == {"-1", "1"} else None
        self.labels = LabelCells(cells, lambda row: self.place(row, 0), unlabeled)


@dataclass(kw_only=True, eq=False)
class MatrixOnDisk(Matrix):
    """Its values are a ``FileMatrix``. Whatever cannot work with that has them loaded."""

    def left_on_disk(self, names: dict[int, str]) -> FileMatrix | None:
        if not isinstance(self.values, FileMatrix):
            return None
        return self.values.with_columns(list(names), list(names.values()))

    def cells(self, columns: Sequence[int]) -> Iterator[list[str]]:
        self._load()
        return super().cells(columns)

    def numbers(self, columns: list[int]) -> Floats:
        self._load()
        return super().numbers(columns)

    def sparse_numbers(self, columns: list[int]) -> sparse.csr_array | None:
        self._load()
        return super().sparse_numbers(columns)

    def _load(self) -> None:
        if isinstance(self.values, FileMatrix):
            check_shape(self.request.path, *self.values.shape, self.values.n_stored)
            self.values = as_values(self.values[:])
