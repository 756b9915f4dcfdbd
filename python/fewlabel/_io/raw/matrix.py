"""A table of numbers, as single-cell, libsvm, MATLAB and NumPy files give it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from fewlabel._base.file_matrix import FileMatrix
from fewlabel._base.types import Floats
from fewlabel._base.types import Matrix as Values
from fewlabel._io.cells import as_text, cleaned, numbered
from fewlabel._io.errors import UnreadableError
from fewlabel._io.limits import check_shape
from fewlabel._io.raw.source import Source
from fewlabel._io.request import Request
from fewlabel._preprocessing.matrix import blocks, stacked, stored


@dataclass(kw_only=True, eq=False)
class Matrix(Source):
    values: Values  # Or a FileMatrix, of which only the columns that are asked for are loaded.

    @classmethod
    def of(
        cls, X: Any, request: Request, rows: Source | None, columns: Source | None, **facts: Any
    ) -> Self:
        """``rows`` and ``columns`` are the notes on those. The columns' first one names them."""
        path, (n_rows, n_columns) = request.path, cls.checked_shape(X, request)
        for notes, count, kind in (rows, n_rows, "rows"), (columns, n_columns, "columns"):
            if notes is not None and len(notes) != count:
                raise UnreadableError(
                    f"{path} names {len(notes):,} {kind}, but its matrix has {count:,}. Copy or "
                    "save all of it again."
                )
        header = numbered(n_columns) if columns is None else list(map(cleaned, columns.texts(0)))
        values = X if isinstance(X, FileMatrix) else _as_floats(X)
        facts |= {"is_numbered": columns is None, "notes": rows, "column_notes": columns}
        return cls(request, header, values=values, **facts)

    @staticmethod
    def checked_shape(X: Any, request: Request) -> tuple[int, int]:
        if X.dtype.kind not in "biuf" or len(X.shape) != 2 or 0 in X.shape:
            raise UnreadableError(
                f"The table in {request.path} must be a matrix of real numbers, but it has shape "
                f"{X.shape} and type {X.dtype.name}. Save other tables as CSV."
            )
        # It may yet be turned.
        n_stored = 0 if isinstance(X, FileMatrix) else X.size
        check_shape(request.path, max(X.shape), min(X.shape), n_stored)
        return X.shape

    def __len__(self) -> int:
        return self.values.shape[0]

    def cells(self, columns: Sequence[int]) -> Iterator[list[str]]:
        picked = self.loaded(list(columns))
        for block in blocks(len(self), 100 * len(columns) + 1):
            for row in picked[block].toarray() if sparse.issparse(picked) else picked[block]:
                yield list(map(as_text, row.tolist()))

    def numbers(self, columns: list[int]) -> Floats:
        values = self.loaded(columns)
        return np.asarray(values.toarray() if sparse.issparse(values) else values, dtype=float)

    def sparse_numbers(self, columns: list[int]) -> sparse.csr_array | None:
        is_sparse = sparse.issparse(self.values) or getattr(self.values, "is_sparse", False)
        return self.loaded(columns) if is_sparse else None

    def loaded(self, columns: list[int]) -> Values:
        X, path = self.values, self.request.path
        are_all = columns == list(range(len(self.header)))
        if not isinstance(X, FileMatrix):
            return X if are_all else X[:, columns]
        if are_all:
            check_shape(path, *X.shape, X.n_stored)
            return _as_floats(X[:])
        parts, n_stored = [], 0
        for block in blocks(len(self), X.n_stored // len(self) + 1):
            parts.append(X[block][:, columns])
            check_shape(path, 0, 0, n_stored := n_stored + stored(parts[-1]).size)
        return _as_floats(stacked(parts))


def _as_floats(X: Values) -> Values:
    """Make no copy where X holds floats. Sparse stays sparse, and float32 float32."""
    X = X.astype(np.float32 if X.dtype == np.float32 else np.float64, copy=False)
    if sparse.issparse(X):
        X = sparse.csr_array(X) if X.format == "csr" else sparse.csc_array(X)
        X.sum_duplicates()
    return X
