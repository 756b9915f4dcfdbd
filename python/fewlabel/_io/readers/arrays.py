"""Finds the table and the labels among the named arrays of a MATLAB or NumPy file."""

from collections.abc import Callable, Collection
from math import prod
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from fewlabel._base.wording import listed
from fewlabel._io.readers import limits
from fewlabel._io.readers.cells import as_text, cleaned
from fewlabel._io.readers.frame import Frame
from fewlabel._io.readers.groupings import taken_error
from fewlabel._io.readers.matrix import Matrix, as_values
from fewlabel._io.readers.request import Request
from fewlabel._io.readers.source import numbered

_TABLES = ("X", "x", "data", "fea")
# Candidates come first: a file that also holds exact labels keeps those as the hidden truth.
_LABELS = ("partial_target", "candidates", "Y", "y", "gnd", "labels", "target")

Loader = Callable[[str], Any]  # Gives an array, or a sparse matrix from ``checked_sparse``.


def checked_sparse(matrix: Any) -> Any:
    """Take CSR or CSC, whose wrong indices would make SciPy write outside its arrays."""
    matrix.check_format()
    if (matrix.indptr[1:] < matrix.indptr[:-1]).any():  # SciPy skips this if the last one is 0.
        raise ValueError("a sparse matrix has its rows or columns out of order")
    return matrix


def read_arrays(names: Collection[str], load: Loader, request: Request, first_class: int) -> Matrix:
    held = f"It holds {listed(sorted(names), 10) or 'nothing'}."
    if (table := next((name for name in _TABLES if name in names), None)) is None:
        raise ValueError(f"{request.path} has no table. {held} Save the table as X.")
    X = load(table)
    if X.ndim != 2 or X.dtype.kind not in "biuf" or not prod(X.shape):
        raise ValueError(
            f"{table} in {request.path} must be a matrix of real numbers, but it has shape "
            f"{X.shape} and type {X.dtype.name}. Save other tables as CSV."
        )
    X = X.T if request.features_in_rows else X
    n_rows, n_columns = X.shape
    limits.check_shape(request.path, n_rows, n_columns, X.size)
    values = as_values(sparse.csr_array(X) if sparse.issparse(X) else X)
    matrix = Matrix(request, numbered(n_columns), is_numbered=True, values=values)

    def load_dense(name: str) -> NDArray[Any]:
        array = load(name)
        limits.check_shape(request.path, prod(array.shape[:1]), prod(array.shape[1:]))
        return array.toarray() if sparse.issparse(array) else array

    def texts(name: str, array: NDArray[Any], count: int) -> list[str]:
        if array.dtype.names:
            raise ValueError(f"{name} in {request.path} holds records. Save numbers or strings.")
        if array.size != count or count not in array.shape:
            raise ValueError(
                f"{name} in {request.path} has shape {array.shape}, which does not fit "
                f"{n_rows:,} rows by {n_columns:,} features. Mend it, or if the "
                "table is the other way round, change `features_in_rows`."
            )
        return [as_text(value).strip() for value in array.ravel().tolist()]

    if "feature_names" in names:
        features = texts("feature_names", load_dense("feature_names"), n_columns)
        matrix.header, matrix.is_numbered = list(map(cleaned, features)), False
    if "ids" in names:
        matrix.ids = texts("ids", load_dense("ids"), n_rows)
    target = request.target or next((name for name in _LABELS if name in names), None)
    target = target if request.wants_own_labels else None
    notes = {}
    for role, name in request.groupings:
        if name in names:
            if name == target or (name, role) == ("ids", "batch"):
                raise taken_error(role, name, holds_labels=name == target)
            notes[name] = texts(name, load_dense(name), n_rows)
        elif request.labels is None and not matrix.find(name):
            raise ValueError(f"{request.path} has no array or column named {name!r}. {held}")
    matrix.notes = Frame.of(pd.DataFrame(notes), request) if notes else None
    if target is None:
        return matrix
    if target not in names:
        if matrix.find(target):
            return matrix
        raise ValueError(f"{request.path} has no array or column named {target!r}. {held}")
    y = load_dense(target)
    if y.ndim == 2 and min(y.shape) > 1 and n_rows in y.shape:
        # MATLAB's label matrices are classes by rows, which only matters if they are square.
        by_class = len(y) != n_rows or (y.shape[1] == len(y) and target.endswith("target"))
        cells = _candidate_cells(y.T if by_class else y, target, request, first_class)
    else:
        cells = texts(target, y, n_rows)
    matrix.set_labels(cells)
    return matrix


def _candidate_cells(y: NDArray[Any], name: str, request: Request, first_class: int) -> list[str]:
    limits.check_limit(request.path, y.shape[1], limits.MAX_CLASSES, "classes")
    if y.dtype.kind not in "biuf" or not (np.isin(y, (0, 1)).all() or np.isin(y, (-1, 1)).all()):
        raise ValueError(
            f"{name} in {request.path} must hold one label for each row, or be a matrix of 0 and "
            "1 that marks each row's candidates. Choose another array with `target`."
        )
    classes = (np.flatnonzero(row == 1) + first_class for row in y)
    return [request.separator.join(map(str, row)) for row in classes]
