"""Reads MATLAB files up to version 7, through SciPy."""

import warnings
from collections.abc import Iterator
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.io import matlab

from fewlabel._io.readers.arrays import checked_sparse, read_arrays
from fewlabel._io.readers.cells import as_text
from fewlabel._io.readers.limits import check_shape
from fewlabel._io.readers.matlab_checks import Variable, check_variable, list_variables
from fewlabel._io.readers.matrix import Matrix
from fewlabel._io.readers.request import Request
from fewlabel._io.readers.streams import InputFile, reported_as_damage

_KIND = "a MATLAB file"
_READERS = r"scipy\.io|fewlabel"  # Filters are shared by all threads, so ours must be narrow.


def read(file: InputFile, request: Request) -> Matrix:
    path, stream = file.path, file.content()
    with reported_as_damage(path, _KIND):
        version, _ = matlab.matfile_version(stream)
    if version == 2:
        raise ValueError(f"{path} is a version 7.3 file. Save it again with save(..., '-v7').")
    with reported_as_damage(path, _KIND):
        if version == 1:
            found = list_variables(stream, path)
        else:
            found = [Variable(*each) for each in matlab.whosmat(stream, chars_as_strings=False)]
    variables = {variable.name: variable for variable in reversed(found)}  # SciPy takes the first.

    def load(name: str) -> Any:
        _, shape, kind, start = variables[name]
        if kind.endswith(("struct", "object")):
            raise ValueError(
                f"{name} in {path} is a MATLAB {kind}. Save it as a matrix or a cell array, such "
                "as table2array and cellstr give."
            )
        # The size of a sparse matrix is checked once it is known.
        check_shape(path, prod(shape[:1]), prod(shape[1:]), 0 if kind == "sparse" else None)
        with reported_as_damage(path, _KIND), warnings.catch_warnings():
            warnings.filterwarnings("ignore", category=DeprecationWarning, module=_READERS)
            if version == 1:
                check_variable(stream, start)
            array = matlab.loadmat(stream, variable_names=[name])[name]
            if sparse.issparse(array):
                return checked_sparse(array.tocsc())
            if kind == "cell":
                cells = [request.separator.join(_contents(cell)) for cell in array.ravel()]
                return np.array(cells, dtype=object).reshape(array.shape)
            return array

    return read_arrays(variables, load, request, first_class=1)


def _contents(cell: NDArray[Any]) -> Iterator[str]:
    """Yield what one cell lists: a name, some numbers, or a cell array of those."""
    for value in cell.ravel().tolist():
        yield from _contents(value) if cell.dtype == object else [as_text(value)]
