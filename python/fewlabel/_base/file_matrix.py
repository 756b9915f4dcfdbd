"""A matrix that stays in its .h5ad file, and is read a range of rows at a time."""

from dataclasses import dataclass, replace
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
    shape_in_file: tuple[int, int]
    dtype: np.dtype[Any]
    n_stored: int
    stamp: tuple[int, int]  # The file's size, and the second in which it was last changed.
    picked: list[int] | None = None  # The file's columns to read, if not all in their order.
    columns: list[str] | None = None  # Their names, if no AnnData holds them.

    @classmethod
    def of(cls, part: Any) -> Self | None:
        """Take a dataset or group of h5py. Return None for one that is stored by columns."""
        is_dense = hasattr(part, "shape")
        if not is_dense and part.attrs.get("encoding-type") != "csr_matrix":
            return None
        n_rows, n_columns = map(int, part.shape if is_dense else part.attrs["shape"])
        values, path = part if is_dense else part["data"], Path(part.file.filename).resolve()
        return cls(path, part.name, (n_rows, n_columns), values.dtype, values.size, _stamp(path))

    @property
    def shape(self) -> tuple[int, int]:
        n_rows, n_columns = self.shape_in_file
        return n_rows, n_columns if self.picked is None else len(self.picked)

    def with_columns(self, picked: list[int], names: list[str]) -> Self:
        are_all = picked == list(range(self.shape_in_file[1]))
        return replace(self, picked=None if are_all else picked, columns=names)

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
                block = self._read(root[self.name], *rows.indices(self.shape[0])[:2])
        except BlockingIOError as error:
            raise locked_error(self.path) from error
        except PermissionError:
            raise
        except (OSError, KeyError, ValueError, IndexError) as error:
            raise ValueError(f"{self.path} is damaged ({error}). Copy or save it again.") from error
        return block if self.picked is None else block[:, self.picked]

    def _read(self, part: Any, start: int, stop: int) -> Matrix:
        if hasattr(part, "shape"):
            return part[start:stop]
        starts = part["indptr"][start : stop + 1].astype(np.int64)
        if (
            not 0
            <= starts[-1] - starts[0]
            <= min((stop - start) * self.shape_in_file[1], 2**31 - 1)
        ):
            raise ValueError("its rows claim more cells than they have")
        cells = slice(starts[0], starts[-1])
        values = part["data"][cells]
        values = values.astype(np.float32 if values.dtype.str[1:] == "f4" else float, copy=False)
        starts = (starts - starts[0]).astype(np.int32)
        block = sparse.csr_array(
            (values, part["indices"][cells], starts), (stop - start, self.shape_in_file[1])
        )
        block.check_format(full_check=True)
        return block


def locked_error(path: Path) -> ValueError:
    return ValueError(
        f"{path} is open for writing in another program, such as a notebook. Close it there, or "
        "open it there with backed='r'."
    )


def _stamp(path: Path) -> tuple[int, int]:
    """Whole seconds, since machines that share a file may not agree on finer times."""
    status = path.stat()
    return status.st_size, int(status.st_mtime)
