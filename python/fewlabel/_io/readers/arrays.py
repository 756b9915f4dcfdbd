"""Finds the table and the labels among the named arrays of a MATLAB or NumPy file."""

from collections.abc import Callable, Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fewlabel._base.wording import listed
from fewlabel._io.readers import limits
from fewlabel._io.readers.cells import as_text, cleaned
from fewlabel._io.readers.matrix import Matrix
from fewlabel._io.readers.request import Request
from fewlabel._io.readers.source import numbered

_TABLES = ("X", "x", "data", "fea")
# Candidates come first: a file that also holds exact labels keeps those as the hidden truth.
_LABELS = ("partial_target", "candidates", "Y", "y", "gnd", "labels", "target")

Loader = Callable[[str], NDArray[Any]]


def read_arrays(names: Collection[str], load: Loader, request: Request, first_class: int) -> Matrix:
    held = f"It holds {listed(sorted(names), 10) or 'nothing'}."
    if (table := next((name for name in _TABLES if name in names), None)) is None:
        raise ValueError(f"{request.path} has no table. {held} Save the table as X.")
    X = load(table)
    if X.ndim != 2 or X.dtype.kind not in "biuf" or not X.size:
        raise ValueError(
            f"{table} in {request.path} must be a matrix of real numbers, but it has shape "
            f"{X.shape} and type {X.dtype.name}. Save other tables as CSV."
        )
    X = X.T if request.features_in_rows else X
    limits.check_shape(request.path, *X.shape)
    values = np.asarray(X, dtype=np.float64)
    matrix = Matrix(request, numbered(values.shape[1]), is_numbered=True, values=values)

    def texts(name: str, array: NDArray[Any], count: int) -> list[str]:
        if array.dtype.names:
            raise ValueError(f"{name} in {request.path} holds records. Save numbers or strings.")
        if array.size != count or count not in array.shape:
            raise ValueError(
                f"{name} in {request.path} has shape {array.shape}, which does not fit "
                f"{values.shape[0]:,} rows by {values.shape[1]:,} features. Mend it, or if the "
                "table is the other way round, change `features_in_rows`."
            )
        return [as_text(value).strip() for value in array.ravel().tolist()]

    if "feature_names" in names:
        features = texts("feature_names", load("feature_names"), X.shape[1])
        matrix.header, matrix.is_numbered = list(map(cleaned, features)), False
    if "ids" in names:
        matrix.ids = texts("ids", load("ids"), len(values))
    target = request.target or next((name for name in _LABELS if name in names), None)
    if target is None or not request.wants_own_labels:
        return matrix
    if target not in names:
        if matrix.find(target):
            return matrix
        raise ValueError(f"{request.path} has no array or column named {target!r}. {held}")
    y = load(target)
    if y.ndim == 2 and min(y.shape) > 1 and len(values) in y.shape:
        # MATLAB's label matrices are classes by rows, which only matters if they are square.
        by_class = len(y) != len(values) or (y.shape[1] == len(y) and target.endswith("target"))
        cells = _candidate_cells(y.T if by_class else y, target, request, first_class)
    else:
        cells = texts(target, y, len(values))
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
