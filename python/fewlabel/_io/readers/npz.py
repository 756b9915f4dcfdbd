"""Reads NumPy's .npz archives, and never a pickle."""

from math import prod
from typing import Any

from numpy.lib import format as npy
from numpy.typing import NDArray

from fewlabel._io.readers import limits
from fewlabel._io.readers.archive import open_archive
from fewlabel._io.readers.arrays import checked_text, read_arrays
from fewlabel._io.readers.matrix import Matrix
from fewlabel._io.readers.request import Request
from fewlabel._io.readers.streams import read_bytes, reported_as_damage

_KIND = "an .npz archive"


def read_npz(request: Request) -> Matrix:
    path = request.path
    archive, size = open_archive(read_bytes(path), path, _KIND)
    limits.check_bytes(path, size)
    members = {member.filename.removesuffix(".npy"): member for member in archive.infolist()}

    def load(name: str) -> NDArray[Any]:
        with reported_as_damage(path, _KIND), archive.open(members[name]) as file:
            is_first_version = npy.read_magic(file) == (1, 0)
            read = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
            shape, _, dtype = read(file)
            limits.check_shape(path, prod(shape[:1]), prod(shape[1:]))
            limits.check_bytes(path, prod(shape) * dtype.itemsize)
            if not dtype.hasobject:
                file.seek(0)
                return checked_text(npy.read_array(file, allow_pickle=False))
        raise ValueError(
            f"{name} in {path} is a pickle, which could run code. Save it as numbers or "
            f"strings, such as {name}.astype(str)."
        )

    return read_arrays(members, load, request, first_class=0)
