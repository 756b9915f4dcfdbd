"""Reads NumPy's .npz archives, and never a pickle."""

import sys
from math import prod
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from fewlabel._io.readers import limits
from fewlabel._io.readers.archive import open_archive
from fewlabel._io.readers.arrays import read_arrays
from fewlabel._io.readers.matrix import Matrix
from fewlabel._io.readers.request import Request
from fewlabel._io.readers.streams import InputFile, reported_as_damage

_KIND = "an .npz archive"


def read(file: InputFile, request: Request) -> Matrix:
    path = request.path
    archive, size = open_archive(file.content(), path, _KIND)
    limits.check_bytes(path, size)
    members = {member.filename.removesuffix(".npy"): member for member in archive.infolist()}

    def load(name: str) -> NDArray[Any]:
        with reported_as_damage(path, _KIND), archive.open(members[name]) as member:
            is_first = npy.read_magic(member) == (1, 0)
            read_header = npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0
            shape, _, dtype = read_header(member)
            limits.check_shape(path, prod(shape[:1]), prod(shape[1:]))
            limits.check_bytes(path, prod(shape) * dtype.itemsize)
            if not dtype.hasobject:
                member.seek(0)
                return _checked_text(npy.read_array(member, allow_pickle=False))
        raise ValueError(
            f"{name} in {path} is a pickle, which could run code. Save it as numbers or "
            f"strings, such as {name}.astype(str)."
        )

    return read_arrays(members, load, request, first_class=0)


def _checked_text(array: NDArray[Any]) -> NDArray[Any]:
    """NumPy takes any four bytes as a character, but Python cannot make a string of them."""
    if array.dtype.kind == "U":
        codes = np.frombuffer(array.tobytes(), f"{array.dtype.byteorder}u4")
        if (codes > sys.maxunicode).any():
            raise ValueError("its text is not Unicode")
    return array
