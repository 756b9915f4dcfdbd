"""Opens an HDF5 file, through h5py, and checks what a part declares before it is read."""

from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any

from fewlabel._base.file_matrix import locked_error
from fewlabel._io.readers import limits
from fewlabel._io.readers.streams import InputFile, from_extra, reported_as_damage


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


def checked(group: Any, name: str, path: Path, is_loaded: bool = True) -> Any:
    """Return the part of that name, if all that it holds lies in this file, within the limits."""
    import h5py

    if isinstance(group.get(name, getlink=True), h5py.ExternalLink | h5py.SoftLink):
        raise ValueError(f"{name} is a link")
    if isinstance(part := group[name], h5py.Group):
        for inner in part:
            checked(part, inner, path, is_loaded)
    elif part.external or part.is_virtual:
        raise ValueError(f"{name} lies in another file")
    elif is_loaded:
        limits.check_shape(path, 0, 0, part.size or 0)
        limits.check_bytes(path, (part.size or 0) * part.dtype.itemsize)
    return part
