"""Reads NumPy's .npz archives, and never a pickle."""

import sys
from collections.abc import Collection
from functools import partial
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray
from scipy import sparse

from fewlabel._io.readers import limits
from fewlabel._io.readers.archive import open_archive
from fewlabel._io.readers.arrays import Loader, checked_sparse, read_arrays
from fewlabel._io.readers.cells import as_text
from fewlabel._io.readers.matrix import Matrix
from fewlabel._io.readers.request import Request
from fewlabel._io.readers.streams import InputFile, reported_as_damage

_KIND = "an .npz archive"
_SPARSE_PARTS = {"format", "shape", "data"}  # As scipy.sparse.save_npz names them.


def read(file: InputFile, request: Request) -> Matrix:
    path = request.path
    archive, size = open_archive(file.content(), path, _KIND)
    limits.check_bytes(path, size)
    members = {member.filename.removesuffix(".npy"): member for member in archive.infolist()}

    def load(name: str, is_part: bool = False) -> NDArray[Any]:
        with reported_as_damage(path, _KIND), archive.open(members[name]) as member:
            is_first = npy.read_magic(member) == (1, 0)
            read_header = npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0
            shape, _, dtype = read_header(member)
            if is_part:
                limits.check_shape(path, 0, 0, prod(shape))
            else:
                limits.check_shape(path, prod(shape[:1]), prod(shape[1:]))
            limits.check_bytes(path, prod(shape) * dtype.itemsize)
            if not dtype.hasobject:
                member.seek(0)
                return _checked_text(npy.read_array(member, allow_pickle=False))
        raise ValueError(
            f"{name} in {path} is a pickle, which could run code. Save it as numbers or "
            f"strings, such as {name}.astype(str)."
        )

    def load_or_assemble(name: str) -> Any:
        if name == "data" and _SPARSE_PARTS.issubset(members):
            return _assembled(partial(load, is_part=True), members, path)
        return load(name)

    return read_arrays(members, load_or_assemble, request, first_class=0)


def _assembled(load: Loader, names: Collection[str], path: Path) -> sparse.csr_array:
    """SciPy's own loader would trust the declared sizes and the indices."""
    with reported_as_damage(path, _KIND):
        layout, (n_rows, n_columns) = as_text(load("format").item()), map(int, load("shape"))
        limits.check_shape(path, n_rows, n_columns, 0)
        data, shape = load("data"), (n_rows, n_columns)
        if layout in ("csr", "csc"):
            build = sparse.csr_array if layout == "csr" else sparse.csc_array
            return checked_sparse(build((data, load("indices"), load("indptr")), shape=shape))
        if layout == "coo":
            places = load("coords") if "coords" in names else (load("row"), load("col"))
            return sparse.csr_array((data, tuple(places)), shape=shape)
    raise ValueError(f"{path} holds a sparse matrix as {layout[:9]!r}. Save X.tocsr() instead.")


def _checked_text(array: NDArray[Any]) -> NDArray[Any]:
    """NumPy takes any four bytes as a character, but Python cannot make a string of them."""
    if array.dtype.kind == "U":
        codes = np.frombuffer(array.tobytes(), f"{array.dtype.byteorder}u4")
        if (codes > sys.maxunicode).any():
            raise ValueError("its text is not Unicode")
    return array
