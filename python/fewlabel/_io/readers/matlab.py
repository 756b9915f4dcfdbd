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
from fewlabel._io.readers.matlab_checks import check_variable, measure_variables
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
        starts = measure_variables(stream, path) if version == 1 else []
        variables = matlab.whosmat(stream, chars_as_strings=False)
    names = [name for name, _, _ in variables]

    def load(name: str) -> Any:
        _, shape, kind = variables[names.index(name)]
        if kind in ("struct", "object", "function", "opaque", "unknown"):
            raise ValueError(
                f"{name} in {path} is a MATLAB {kind}. Save it as a matrix or a cell array."
            )
        may_be_sparse = kind in ("sparse", "logical")  # Its size is then checked once it is known.
        check_shape(path, prod(shape[:1]), prod(shape[1:]), 0 if may_be_sparse else None)
        with reported_as_damage(path, _KIND), warnings.catch_warnings():
            warnings.filterwarnings("ignore", category=DeprecationWarning, module=_READERS)
            if version == 1:
                check_variable(stream, starts[names.index(name)])
            array = matlab.loadmat(stream, variable_names=[name])[name]
            if sparse.issparse(array):
                return checked_sparse(array.tocsc())
            if kind == "cell":
                cells = [request.separator.join(_contents(cell)) for cell in array.ravel()]
                return np.array(cells, dtype=object).reshape(array.shape)
            return array

    return read_arrays(names, load, request, first_class=1)


def _contents(cell: NDArray[Any]) -> Iterator[str]:
    """Yield what one cell lists: a name, some numbers, or a cell array of those."""
    for value in cell.ravel().tolist():
        yield from _contents(value) if cell.dtype == object else [as_text(value)]
