"""A matrix that stays in its .h5ad file, and is read a range of rows at a time."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy import sparse

from fewlabel._base.types import Matrix


@dataclass(frozen=True)
class FileMatrix:
    """It holds no open file, so a worker on another machine can read it too."""

    path: Path
    name: str
    shape: tuple[int, int]
    dtype: np.dtype[Any]
    is_sparse: bool
    stamp: tuple[int, int]  # The file's size, and the second in which it was last changed.
    columns: Any = None  # Their names, if no AnnData holds them.

    @classmethod
    def of(cls, part: Any) -> Self | None:
        """Take a dataset or group of h5py. Return None for one that is stored by columns."""
        is_sparse = not hasattr(part, "shape")
        if is_sparse and part.attrs.get("encoding-type") != "csr_matrix":
            return None
        n_rows, n_columns = map(int, part.attrs["shape"] if is_sparse else part.shape)
        dtype, path = (
            (part["data"] if is_sparse else part).dtype,
            Path(part.file.filename).resolve(),
        )
        return cls(path, part.name, (n_rows, n_columns), dtype, is_sparse, _stamp(path))

    def __getitem__(self, rows: slice) -> Matrix:
        import h5py

        if not self.path.is_file():
            raise ValueError(
                f"{self.path} cannot be found. It must stay in place during the run, and on a "
                "cluster every worker must see it under that path."
            )
        if _stamp(self.path) != self.stamp:
            raise ValueError(f"{self.path} has changed since it was opened. Run again.")
        try:
            with h5py.File(self.path, "r") as root:
                return self._read(root[self.name], *rows.indices(self.shape[0])[:2])
        except (OSError, KeyError, ValueError, IndexError) as error:
            raise ValueError(f"{self.path} is damaged ({error}). Copy or save it again.") from error

    def _read(self, part: Any, start: int, stop: int) -> Matrix:
        if not self.is_sparse:
            return part[start:stop]
        starts = part["indptr"][start : stop + 1].astype(np.int64)
        cells = slice(starts[0], starts[-1])
        values = part["data"][cells]
        values = values.astype(np.float32 if values.dtype.str[1:] == "f4" else float, copy=False)
        starts = (starts - starts[0]).astype(np.int32)
        block = sparse.csr_array(
            (values, part["indices"][cells], starts), (stop - start, self.shape[1])
        )
        block.check_format(full_check=True)
        return block


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, int(status.st_mtime)
