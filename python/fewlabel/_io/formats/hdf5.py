"""Opens an HDF5 file, through h5py, and checks what a part declares before it is read."""

from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any

from fewlabel._base.file_matrix import locked_error
from fewlabel._io import limits
from fewlabel._io.errors import UnreadableError, from_extra, reported_as_damage
from fewlabel._io.formats.streams import InputFile


def stored(file: InputFile) -> Path | BytesIO:
    """Leave the file on the disk if possible, since most of it may be of no use here."""
    if not file.path.is_file() or file.path.suffix.lower() == ".gz":
        return file.content()
    file.path.open("rb").close()  # A file that may not be read is not a damaged one.
    return file.path


def open_hdf5(content: Path | BytesIO, path: Path, kind: str) -> Any:
    h5py = from_extra("h5py", "anndata", path)
    with reported_as_damage(path, kind), suppress(BlockingIOError):
        return h5py.File(content, "r")
    raise locked_error(path)


def checked(part: Any, path: Path, is_loaded: bool = True) -> Any:
    """Return a part of HDF5 or Zarr, once all that it holds can be read within the limits."""
    if not hasattr(part, "dtype"):
        for name in part:
            checked(part[name], path, is_loaded)
        return part
    if getattr(part, "external", None):  # These could be the bytes of any file of the user's.
        raise UnreadableError(f"{part.name} of {path} lies in another file. Save it all as one.")
    if getattr(part, "compression", None) == "unknown":
        from_extra("hdf5plugin", "anndata", path)  # Importing it adds zstd, Blosc and others.
    if is_loaded:
        limits.check_shape(path, 0, 0, part.size or 0)
        limits.check_bytes(path, (part.size or 0) * part.dtype.itemsize)
    return part
