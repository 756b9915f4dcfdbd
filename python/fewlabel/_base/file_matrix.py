"""A matrix that stays in its .h5ad file, and is read a range of rows at a time."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy import sparse

from fewlabel._base.types import Ints, Matrix


@dataclass(frozen=True)
class FileMatrix:
    """It holds no open file, so a worker on another machine can read it too."""

    path: Path
    name: str
    shape_in_file: tuple[int, int]
    dtype: np.dtype[Any]
    n_stored: int
    stamp: tuple[int, int]  # The file's size, and the second in which it was last changed.
    is_sparse: bool
    # The file's columns to read, if not all in their order. -1 gives a column of gaps.
    picked: list[int] | None = None
    columns: list[str] | None = None  # Their names, if no AnnData holds them.

    @classmethod
    def of(cls, part: Any) -> Self | None:
        """Take a dataset or group of h5py. Return None for one that is stored by columns."""
        is_dense = hasattr(part, "shape")
        if not is_dense and part.attrs.get("encoding-type") != "csr_matrix":
            return None
        n_rows, n_columns = map(int, part.shape if is_dense else part.attrs["shape"])
        values, path = part if is_dense else part["data"], Path(part.file.filename).resolve()
        shape = n_rows, n_columns
        return cls(path, part.name, shape, values.dtype, values.size, _stamp(path), not is_dense)

    @property
    def shape(self) -> tuple[int, int]:
        n_rows, n_columns = self.shape_in_file
        return n_rows, n_columns if self.picked is None else len(self.picked)

    def with_columns(self, picked: list[int], names: list[str]) -> Self:
        are_all = picked == list(range(self.shape_in_file[1]))
        return replace(self, picked=None if are_all else picked, columns=names)

    def __getitem__(self, rows: slice) -> Matrix:
        import h5py

        with suppress(ImportError):  # It adds zstd and others, which most files do not need.
            import hdf5plugin  # noqa: F401
        if not self.path.is_file():
            raise ValueError(
                f"{self.path} cannot be found. It must stay in place during the run, and on a "
                "cluster every worker must see it under that path."
            )
        if _stamp(self.path) != self.stamp:
            raise ValueError(f"{self.path} has changed since it was opened. Run again.")
        try:
            with h5py.File(self.path, "r") as root:
                part, rows = root[self.name], slice(*rows.indices(self.shape[0])[:2])
                block = self._sparse_rows(part, rows) if self.is_sparse else part[rows]
        except BlockingIOError as error:
            raise locked_error(self.path) from error
        except PermissionError:
            raise
        except (OSError, KeyError, ValueError, IndexError) as error:
            raise ValueError(f"{self.path} is damaged ({error}). Copy or save it again.") from error
        return block if self.picked is None else _picked_columns(block, np.array(self.picked))

    def _sparse_rows(self, part: Any, rows: slice) -> Matrix:
        """anndata's own slicing costs 10 ms a block, which adds half to a large file's fit."""
        starts = part["indptr"][rows.start : rows.stop + 1].astype(np.int64)
        cells, shape = slice(starts[0], starts[-1]), (rows.stop - rows.start, self.shape_in_file[1])
        starts -= starts[0]
        if starts.min() < 0 or starts.max() > min(shape[0] * shape[1], 2**31 - 1):
            raise ValueError("its rows claim more cells than they have")
        arrays = part["data"][cells], part["indices"][cells], starts.astype(np.int32)
        return checked_sparse(sparse.csr_array(arrays, shape))


def _picked_columns(block: Matrix, picked: Ints) -> Matrix:
    if (picked < 0).any():
        gaps = np.full((block.shape[0], 1), np.nan, dtype=np.float32)
        is_sparse = sparse.issparse(block)
        parts = [block, sparse.csr_array(gaps) if is_sparse else gaps]
        block = sparse.hstack(parts, format="csr") if is_sparse else np.hstack(parts)
    return block[:, picked]


def checked_sparse(matrix: Any) -> Matrix:
    """Wrong indices in a file would make SciPy write outside its arrays."""
    if matrix.format not in ("csr", "csc"):
        return sparse.csr_array(matrix)
    matrix.check_format()
    if (matrix.indptr[1:] < matrix.indptr[:-1]).any():  # SciPy skips this if the last one is 0.
        raise ValueError("a sparse matrix has its rows or columns out of order")
    return sparse.csr_array(matrix) if matrix.format == "csr" else sparse.csc_array(matrix)


def locked_error(path: Path) -> ValueError:
    return ValueError(
        f"{path} is open for writing in another program, such as a notebook. Close it there, or "
        "open it there with backed='r'."
    )


def _stamp(path: Path) -> tuple[int, int]:
    """Whole seconds, since machines that share a file may not agree on finer times."""
    status = path.stat()
    return status.st_size, int(status.st_mtime)
