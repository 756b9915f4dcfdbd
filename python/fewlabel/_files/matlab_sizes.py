"""Checks the sizes in a version 5 to 7 MATLAB file, since SciPy allocates what they declare."""

import io
import re
import struct
import zlib
from collections.abc import Iterator
from math import prod
from pathlib import Path

from fewlabel._files.limits import check_bytes

_HEADER_BYTES = 128
_COMPRESSED = 15
_PACKED_CHUNK = 1 << 14  # Unpacks to 17 MB at most.


def measure_variables(stream: io.BytesIO, path: Path) -> list[int]:
    """Unpack every variable without keeping it, and return where each starts."""
    starts, size = [], 0
    start = _HEADER_BYTES
    while start < stream.getbuffer().nbytes:
        for chunk in _unpacked(stream, start):
            size += len(chunk)
            check_bytes(path, size)
        starts.append(start)
        start = stream.tell()
    return starts


def check_cell_array(stream: io.BytesIO, start: int) -> None:
    """Each cell is an array with a shape of its own, and each element takes a byte or more."""
    order, content = _byte_order(stream), b"".join(_unpacked(stream, start))
    # An array begins with the tag of its flags, the flags, and the tag of its shape.
    flags, shape = struct.pack(f"{order}II", 6, 8), struct.pack(f"{order}I", 5)
    declared = 0
    for match in re.finditer(re.escape(flags) + b".{8}" + re.escape(shape), content, re.DOTALL):
        (length,) = struct.unpack_from(f"{order}I", content, match.end())
        sizes = struct.unpack_from(f"{order}{min(length // 4, 32)}I", content, match.end() + 4)
        declared += prod(sizes)
    if declared > len(content):
        raise ValueError("a cell array declares more than it holds")


def _byte_order(stream: io.BytesIO) -> str:
    stream.seek(_HEADER_BYTES - 2)
    return "<" if stream.read(2) == b"IM" else ">"


def _unpacked(stream: io.BytesIO, start: int) -> Iterator[bytes]:
    order = _byte_order(stream)
    stream.seek(start)
    kind, length = struct.unpack(f"{order}II", stream.read(8))
    unpacker = zlib.decompressobj()
    while length:
        if not (chunk := stream.read(min(length, _PACKED_CHUNK))):
            raise EOFError("it ends inside a variable")
        length -= len(chunk)
        yield unpacker.decompress(chunk) if kind == _COMPRESSED else chunk
