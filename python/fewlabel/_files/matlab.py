"""Reads MATLAB files up to version 7, through SciPy."""

import io
import struct
import warnings
import zlib
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.io import matlab

from fewlabel._files import limits
from fewlabel._files.arrays import read_arrays
from fewlabel._files.matrix import Matrix, as_text
from fewlabel._files.request import Request
from fewlabel._files.streams import read_bytes, reported_as_damage

_KIND = "a MATLAB file"
_HEADER_BYTES = 128
_COMPRESSED = 15
_PACKED_CHUNK = 1 << 14  # Unpacks to 17 MB at most.


def read_matlab(request: Request) -> Matrix:
    path, stream = request.path, read_bytes(request.path)
    with reported_as_damage(path, _KIND):
        version, _ = matlab.matfile_version(stream)
    if version == 2:
        raise ValueError(f"{path} is a version 7.3 file. Save it again with save(..., '-v7').")
    with reported_as_damage(path, _KIND):
        if version == 1:
            _survey(stream, path)
        shapes = {name: shape for name, shape, _ in matlab.whosmat(stream)}

    def load(name: str) -> NDArray[Any]:
        limits.check_shape(path, prod(shapes[name][:1]), prod(shapes[name][1:]))
        with reported_as_damage(path, _KIND), warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)
            array = matlab.loadmat(stream, variable_names=[name])[name]
            if sparse.issparse(array):
                array = array.tocsc()
                array.check_format()  # Wrong indices would write outside the dense array.
                return array.toarray()
            if array.dtype == object:  # A cell array: each cell is an array of its own.
                cells = [
                    request.separator.join(map(as_text, cell.ravel().tolist()))
                    for cell in array.ravel()
                ]
                return np.array(cells, dtype=object).reshape(array.shape)
            return array

    return read_arrays(shapes, load, request, first_class=1)


def _survey(stream: io.BytesIO, path: Path) -> None:
    """Unpack every variable without keeping it, since SciPy trusts the sizes that they declare."""
    stream.seek(_HEADER_BYTES - 2)
    layout = "<II" if stream.read(2) == b"IM" else ">II"
    size = 0
    while tag := stream.read(8):
        kind, length = struct.unpack(layout, tag)
        unpacker = zlib.decompressobj()
        while length:
            if not (chunk := stream.read(min(length, _PACKED_CHUNK))):
                raise EOFError("it ends inside a variable")
            length -= len(chunk)
            size += len(unpacker.decompress(chunk) if kind == _COMPRESSED else chunk)
            limits.check_bytes(path, size)
