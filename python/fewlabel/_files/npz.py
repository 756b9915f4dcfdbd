"""Reads NumPy's .npz archives, and never a pickle."""

from math import prod
from typing import Any
from zipfile import ZipFile

from numpy.lib import format as npy
from numpy.typing import NDArray

from fewlabel._files import limits
from fewlabel._files.arrays import read_arrays
from fewlabel._files.matrix import Matrix
from fewlabel._files.request import Request
from fewlabel._files.streams import read_bytes, reported_as_damage

_KIND = "an .npz archive"


def read_npz(request: Request) -> Matrix:
    path, stream = request.path, read_bytes(request.path)
    with reported_as_damage(path, _KIND):
        archive = ZipFile(stream)
    members = {member.filename.removesuffix(".npy"): member for member in archive.infolist()}
    limits.check_bytes(path, sum(member.file_size for member in members.values()))

    def load(name: str) -> NDArray[Any]:
        with reported_as_damage(path, _KIND), archive.open(members[name]) as file:
            is_first_version = npy.read_magic(file) == (1, 0)
            read = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
            shape, _, dtype = read(file)
            limits.check_shape(path, prod(shape[:1]), prod(shape[1:]))
            limits.check_bytes(path, prod(shape) * dtype.itemsize)
            if not dtype.hasobject:
                file.seek(0)
                return npy.read_array(file, allow_pickle=False)
        raise ValueError(
            f"{name} in {path} is a pickle, which could run code. Save it as numbers or "
            f"strings, such as {name}.astype(str)."
        )

    return read_arrays(members, load, request, first_class=0)
