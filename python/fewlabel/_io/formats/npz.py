"""Reads NumPy's .npz archives, and never a pickle."""

from io import BytesIO
from math import prod
from typing import Any

import numpy as np
from scipy import sparse

from fewlabel._base.file_matrix import checked_sparse
from fewlabel._io import limits
from fewlabel._io.errors import UnreadableError, reported_as_damage
from fewlabel._io.formats.archive import open_archive
from fewlabel._io.formats.arrays import read_arrays
from fewlabel._io.formats.streams import InputFile
from fewlabel._io.raw.matrix import Matrix
from fewlabel._io.request import Request

_KIND = "an .npz archive"


def read(file: InputFile, request: Request) -> Matrix:
    path, content = request.path, file.content().getvalue()
    limits.check_bytes(path, open_archive(BytesIO(content), path, _KIND)[1])
    with reported_as_damage(path, _KIND):
        arrays = np.load(BytesIO(content), allow_pickle=False)

    def load(name: str) -> Any:
        with reported_as_damage(path, _KIND):
            if name == "data" and "format" in arrays:  # As scipy.sparse.save_npz names them.
                limits.check_shape(path, max(arrays["shape"]), min(arrays["shape"]), 0)
                return checked_sparse(sparse.load_npz(BytesIO(content)))
            try:
                return np.asarray(arrays[name])
            except MemoryError as error:  # NumPy allocates what the array declares.
                n_cells = prod(getattr(error, "shape", ()))
                limits.check_bytes(path, n_cells * getattr(error, "dtype", np.dtype("b")).itemsize)
                raise
            except ValueError as error:
                if "allow_pickle" not in str(error):
                    raise
        raise UnreadableError(
            f"{name} in {path} is a pickle, which could run code. Save it as numbers or strings, "
            f"such as {name}.astype(str)."
        )

    with arrays:
        return read_arrays(arrays.files, load, request, first_class=0)
