"""The file itself: an uncompressed zip archive of a JSON header and NumPy arrays."""

import json
import sys
from io import BytesIO
from math import prod
from pathlib import Path
from typing import Any, Literal
from zipfile import ZipFile, ZipInfo

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray
from pydantic import BaseModel, PositiveInt, ValidationError

from fewlabel._base.versions import FORMAT_VERSION
from fewlabel._io import limits
from fewlabel._io.errors import reported_as_damage
from fewlabel._io.formats.archive import open_archive
from fewlabel._io.models.migrations import refuse_later

Arrays = dict[str, NDArray[Any]]
KIND = "a fewlabel model"
_HEADER = "header.json"
_NPY_VERSION = (1, 0)


class Header(BaseModel, strict=True):
    format: Literal["fewlabel model"]
    version: PositiveInt
    model: Any = None


def pack(model: Any, arrays: Arrays) -> bytes:
    header = Header(format="fewlabel model", version=FORMAT_VERSION, model=model)
    stream = BytesIO()
    with ZipFile(stream, "w") as archive:
        # A bare ZipInfo has a fixed date, so equal models give equal files.
        archive.writestr(ZipInfo(_HEADER), json.dumps(dict(header), allow_nan=False))
        for name, array in arrays.items():
            with archive.open(ZipInfo(f"{name}.npy"), "w", force_zip64=True) as file:
                npy.write_array(file, array, _NPY_VERSION, allow_pickle=False)
    if stream.tell() > limits.MAX_BYTES:
        raise ValueError(f"it takes more than {limits.MAX_BYTES:,} bytes, which is the limit")
    return stream.getvalue()


def unpack(path: Path) -> tuple[Header, Arrays]:
    """Return the header and all arrays, which take no more memory than the file's size."""
    size = path.stat().st_size
    limits.check_bytes(path, size)
    archive, unpacked_size = open_archive(BytesIO(path.read_bytes()), path, KIND)
    with reported_as_damage(path, KIND):
        if _HEADER not in archive.namelist():
            raise ValueError(f"it has no {_HEADER}")
        if unpacked_size > size:
            raise ValueError("it unpacks to more than its own size, and models are not compressed")
        header = _read_header(archive)
    refuse_later(path, header.version)
    with reported_as_damage(path, KIND):
        members = [member for member in archive.infolist() if member.filename != _HEADER]
        return header, {
            member.filename.removesuffix(".npy"): _read_array(archive, member) for member in members
        }


def _read_header(archive: ZipFile) -> Header:
    with archive.open(_HEADER) as file:
        # Without a count, zipfile would unpack a member in one piece, whatever size it declares.
        header = json.loads(file.read(archive.getinfo(_HEADER).file_size))
    try:
        return Header.model_validate(header)
    except ValidationError:
        raise ValueError(f"its {_HEADER} is of another format, or has no valid version") from None


def _read_array(archive: ZipFile, member: ZipInfo) -> NDArray[Any]:
    with archive.open(member) as file:
        if npy.read_magic(file) != _NPY_VERSION:
            raise ValueError(f"{member.filename} is in another version of the .npy format")
        shape, _, dtype = npy.read_array_header_1_0(file)
        if dtype.hasobject:
            raise ValueError(f"{member.filename} is a pickle, which could run code")
        # An exact fit also means that the member is read to its end, where its checksum is tested.
        if not dtype.itemsize or prod(shape) * dtype.itemsize != member.file_size - file.tell():
            raise ValueError(f"{member.filename} declares another size than it has")
        file.seek(0)
        # The memory order is kept, since the rounding of a matrix product depends on it.
        array = npy.read_array(file, allow_pickle=False).astype(dtype.newbyteorder("="), copy=False)
    if dtype.kind in "bU":
        unit, most = (np.uint8, 1) if dtype.kind == "b" else (np.uint32, sys.maxunicode)
        if array.ravel().view(unit).max(initial=0) > most:
            raise ValueError(f"{member.filename} holds bytes that its type does not allow")
    return array
