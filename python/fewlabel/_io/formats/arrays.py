"""Finds the table and its notes among the named arrays of a MATLAB or NumPy file."""

from collections.abc import Callable, Collection
from math import prod
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from fewlabel._base.messages import Message, refusal
from fewlabel._base.wording import listed
from fewlabel._io import limits
from fewlabel._io.cells import as_text
from fewlabel._io.errors import warn
from fewlabel._io.raw.frame import Frame
from fewlabel._io.raw.matrix import Matrix
from fewlabel._io.request import Request

_TABLES = ("X", "x", "data", "fea")
# Candidates come first: a file that also holds exact labels keeps those as the hidden truth.
_LABELS = ("partial_target", "candidates", "Y", "y", "gnd", "labels", "target")


def read_arrays(
    names: Collection[str], load: Callable[[str], Any], request: Request, first_class: int
) -> Matrix:
    """Load only the arrays that have a role. They go by samples and features, not by axes."""
    path, held = request.path, f"It holds {listed(sorted(names), 10) or 'nothing'}."
    if (table := next((name for name in _TABLES if name in names), None)) is None:
        raise ValueError(f"{path} has no table. {held} Save the table as X.")
    X = load(table).T if request.features_in_rows else load(table)
    n_rows, n_columns = Matrix.checked_shape(X, request)

    def texts(name: str, count: int) -> list[str]:
        array = load(name)
        limits.check_shape(path, prod(array.shape[:1]), prod(array.shape[1:]))
        array = array.toarray() if sparse.issparse(array) else array
        if name == target and array.ndim == 2 and min(array.shape) > 1 and count in array.shape:
            # MATLAB's label matrices are classes by rows, which only matters if they are square.
            by_class = len(array) != count or (array.shape[1] == count and name.endswith("target"))
            return _candidate_cells(array.T if by_class else array, name, request, first_class)
        if array.dtype.names:
            raise ValueError(f"{name} in {path} holds records. Save numbers or strings.")
        if array.size != count or count not in array.shape:
            raise refusal(
                "{} in {} has shape {}, which does not fit {:,} rows by {:,} features. Mend it, "
                "or if the table is the other way round, add or omit {features_in_rows}.",
                *(name, path, array.shape, n_rows, n_columns),
            )
        return [as_text(value) for value in array.ravel().tolist()]

    target = request.target or next((name for name in _LABELS if name in names), None)
    target = target if request.wants_own_labels else None
    named = [target, request.id_column, *(role.name for role in request.groupings)]
    notes = {name: texts(name, n_rows) for name in ("ids", *named) if name and name in names}
    columns = None
    if "feature_names" in names:
        columns = Frame.of(pd.DataFrame({"name": texts("feature_names", n_columns)}), request)
    rows = marked_notes(notes, target, request)
    matrix = Matrix.of(X, request, rows, columns, rows_are="samples")
    for name in named if request.labels is None else ():
        if name and not matrix.has(name):
            raise ValueError(f"{path} has no array or column named {name!r}. {held}")
    return matrix


def marked_notes(notes: dict[str, list[str]], target: str | None, request: Request) -> Frame | None:
    """Keep -1 as a class where the only other is 1, as these formats write two classes."""
    if not notes:
        return None
    frame, names = Frame.of(pd.DataFrame(notes, dtype=object), request), list(notes)
    frame.id_at = names.index("ids") if "ids" in notes else None
    if target in notes:
        frame.target_at, classes = names.index(target), set(notes[target]) - {""}
        frame.literal = {frame.target_at} if classes == {"-1", "1"} else set()
        if classes == {"-1", "0", "1"} and request.unlabeled is None:
            warn(
                Message(
                    "The labels are -1, 0 and 1, and -1 is read as blank. If 0 marks the blank "
                    "rows, pass {unlabeled:0}; if all three are classes, pass {unlabeled:?}."
                )
            )
    return frame


def _candidate_cells(y: NDArray[Any], name: str, request: Request, first_class: int) -> list[str]:
    limits.check_limit(request.path, y.shape[1], limits.MAX_CLASSES, "classes")
    if y.dtype.kind not in "biuf" or not (np.isin(y, (0, 1)).all() or np.isin(y, (-1, 1)).all()):
        raise refusal(
            "{} in {} must hold one label for each row, or be a matrix of 0 and 1 that marks each "
            "row's candidates. Choose another array with {target}.",
            name,
            request.path,
        )
    classes = (np.flatnonzero(row == 1) + first_class for row in y)
    return [request.separator.join(map(str, row)) for row in classes]
