"""Reads MATLAB files up to version 7, through SciPy."""

import warnings
from collections.abc import Iterator
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.io import matlab

from fewlabel._files.arrays import read_arrays
from fewlabel._files.limits import check_shape
from fewlabel._files.matlab_sizes import check_cell_array, measure_variables
from fewlabel._files.matrix import Matrix, as_text
from fewlabel._files.request import Request
from fewlabel._files.streams import read_bytes, reported_as_damage

_KIND = "a MATLAB file"


def read_matlab(request: Request) -> Matrix:
    path, stream = request.path, read_bytes(request.path)
    with reported_as_damage(path, _KIND):
        version, _ = matlab.matfile_version(stream)
    if version == 2:
        raise ValueError(f"{path} is a version 7.3 file. Save it again with save(..., '-v7').")
    with reported_as_damage(path, _KIND):
        starts = measure_variables(stream, path) if version == 1 else []
        variables = matlab.whosmat(stream, chars_as_strings=False)
    names = [name for name, _, _ in variables]

    def load(name: str) -> NDArray[Any]:
        _, shape, kind = variables[names.index(name)]
        if kind in ("struct", "object", "function", "opaque", "unknown"):
            raise ValueError(
                f"{name} in {path} is a MATLAB {kind}. Save it as a matrix or a cell array."
            )
        check_shape(path, prod(shape[:1]), prod(shape[1:]))
        with reported_as_damage(path, _KIND), warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)
            if kind == "cell":
                check_cell_array(stream, starts[names.index(name)])
            array = matlab.loadmat(stream, variable_names=[name])[name]
            if sparse.issparse(array):
                array = array.tocsc()
                array.check_format()  # Wrong indices would write outside the dense array.
                return array.toarray()
            if kind == "cell":
                cells = [request.separator.join(_contents(cell)) for cell in array.ravel()]
                return np.array(cells, dtype=object).reshape(array.shape)
            return array

    return read_arrays(names, load, request, first_class=1)


def _contents(cell: NDArray[Any]) -> Iterator[str]:
    """Yield what one cell lists: a name, some numbers, or a cell array of those."""
    if cell.dtype.names:
        raise ValueError("a cell holds a struct")
    for value in cell.ravel().tolist():
        yield from _contents(value) if cell.dtype == object else [as_text(value)]
