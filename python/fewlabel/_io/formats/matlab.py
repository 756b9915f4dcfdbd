"""Reads MATLAB files up to version 7, through SciPy."""

from collections.abc import Iterator
from functools import partial
from io import BytesIO
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.io import matlab

from fewlabel._base.file_matrix import checked_sparse
from fewlabel._io.cells import as_text
from fewlabel._io.errors import reported_as_damage
from fewlabel._io.formats.arrays import read_arrays
from fewlabel._io.formats.streams import InputFile
from fewlabel._io.limits import check_shape
from fewlabel._io.raw.matrix import Matrix
from fewlabel._io.request import Request


def read(file: InputFile, request: Request) -> Matrix:
    path, stream = file.path, file.content()
    parsing = partial(reported_as_damage, path, "a MATLAB file", quiet=rf"scipy\.io|{__name__}")
    with parsing():
        version, _ = matlab.matfile_version(stream)
    if version == 2:
        raise ValueError(f"{path} is a version 7.3 file. Save it again with save(..., '-v7').")
    with parsing():
        parts = [part for _, part in matlab.varmats_from_mat(stream)] if version else [stream]
        variables = {name: rest for part in reversed(parts) for name, *rest in _variables(part)}

    def load(name: str) -> Any:
        shape, kind, part = variables[name]
        if kind.endswith(("struct", "object")):
            raise ValueError(
                f"{name} in {path} is a MATLAB {kind}. Save it as a matrix or a cell array, such "
                "as table2array and cellstr give."
            )
        # The size of a sparse matrix is checked once it is known.
        check_shape(path, prod(shape[:1]), prod(shape[1:]), 0 if kind == "sparse" else None)
        with parsing():
            array = matlab.loadmat(part, variable_names=[name])[name]
            if kind == "cell":
                cells = [request.separator.join(_contents(cell)) for cell in array.ravel()]
                return np.array(cells, dtype=object).reshape(array.shape)
            return checked_sparse(array) if sparse.issparse(array) else array

    return read_arrays(variables, load, request, first_class=1)


def _variables(part: BytesIO) -> list[tuple[Any, ...]]:
    try:
        return [(*each, part) for each in matlab.whosmat(part, chars_as_strings=False)]
    except TypeError:  # SciPy cannot list an object, whose name stands in its first field.
        found = [(key, held) for key, held in matlab.loadmat(part).items() if key[:2] != "__"]
        names = [as_text(held[0][0]) if key == "None" else key for key, held in found]
        return [(name, (), "string, table or other object", part) for name in names]


def _contents(cell: NDArray[Any]) -> Iterator[str]:
    """Yield what one cell lists: a name, some numbers, or a cell array of those."""
    if cell.dtype.names:
        raise ValueError("a cell holds a struct or an object")
    for value in cell.ravel().tolist():
        yield from _contents(value) if cell.dtype == object else [as_text(value)]
