"""Checks the structure of a version 5 to 7 MATLAB file.

SciPy trusts it: it allocates whatever size is declared, and a wrong type code ends the process.
"""

import io
import struct
import zlib
from collections.abc import Iterator
from math import prod
from pathlib import Path
from typing import NamedTuple

from fewlabel._io.readers.limits import check_bytes

_HEADER_BYTES = 128
_COMPRESSED = 15
_PACKED_CHUNK = 1 << 14  # Unpacks to 17 MB at most.
_ARRAY_HEADER_BYTES = 1 << 14  # MATLAB's names have at most 2,048 characters.
_MOST_DIMENSIONS = 32
_CELL, _CHARACTERS, _SPARSE, _NUMERIC, _OPAQUE = 1, 4, 5, range(6, 16), 17
_KINDS: dict[int | None, str] = {
    _CELL: "cell",
    2: "struct",
    _SPARSE: "sparse",
    _OPAQUE: "string, table or other object",
}
_COMPLEX = 1 << 11
_DATA_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}


class Variable(NamedTuple):
    name: str
    shape: tuple[int, ...]
    kind: str
    start: int = 0


def list_variables(stream: io.BytesIO, path: Path) -> list[Variable]:
    """Unpack every variable without keeping it, and check its header.

    SciPy's ``whosmat`` fails on a string, a table or a datetime.
    """
    variables, size = [], 0
    start = _HEADER_BYTES
    while start < stream.getbuffer().nbytes:
        head = bytearray()
        for chunk in _unpacked(stream, start):
            size += len(chunk)
            check_bytes(path, size)
            head += chunk[: _ARRAY_HEADER_BYTES - len(head)]
        end = stream.tell()
        code, _, shape, name = _Elements(head, _byte_order(stream)).header()
        kind = "matrix" if code in (_CHARACTERS, *_NUMERIC) else _KINDS.get(code, "object")
        variables += [Variable(name, shape, kind, start)] if name else []
        start = end
    return variables


def check_variable(stream: io.BytesIO, start: int) -> None:
    content = bytearray()
    for chunk in _unpacked(stream, start):
        content += chunk
    _Elements(content, _byte_order(stream)).check_array()


class _Elements:
    """Steps through an unpacked variable just as SciPy will."""

    def __init__(self, content: bytearray, order: str):
        self._content, self._order = content, order
        self._at = self._declared = 0

    def check_array(self) -> None:
        kind, is_complex, shape, _ = self.header()
        size = prod(shape)
        # Each value takes a byte or more, except the zeros of a sparse matrix.
        self._declared += 0 if kind == _SPARSE else size
        if self._declared > len(self._content):
            raise ValueError("an array declares more than it holds")
        if kind == _CELL:
            for _ in range(size):
                self.check_array()
        elif kind == _CHARACTERS:
            self._element()
        elif kind in _NUMERIC or kind == _SPARSE:
            for _ in range((3 if kind == _SPARSE else 1) + is_complex):
                self._element()
        elif kind is not None:
            raise ValueError("a cell holds a struct or an object")

    def header(self) -> tuple[int | None, bool, tuple[int, ...], str]:
        """Return an array's class (None if it is empty), whether it is complex, shape and name."""
        if not self._words(2)[1]:
            return None, False, (0,), ""
        flags = self._words(4)[2]
        if flags & 0xFF == _OPAQUE:  # It has no shape.
            return _OPAQUE, False, (0,), self._name()
        start, length = self._element()
        if not 2 <= length // 4 <= _MOST_DIMENSIONS:
            raise ValueError("an array has no valid shape")
        shape = struct.unpack_from(f"{self._order}{length // 4}I", self._content, start)
        return flags & 0xFF, bool(flags & _COMPLEX), shape, self._name()

    def _name(self) -> str:
        start, length = self._element()
        return self._content[start : start + length].decode("latin-1")

    def _element(self) -> tuple[int, int]:
        """Pass over some numbers or text, and return their start and length."""
        kind, length = self._words(2)
        if kind >> 16:  # Up to four bytes lie inside their tag.
            kind, length, start = kind & 0xFFFF, kind >> 16, self._at - 4
        else:
            start = self._at
            self._at += length + -length % 8
        if kind not in _DATA_TYPES:
            raise ValueError("it holds data of an unknown type")
        if start + length > len(self._content):
            raise ValueError("an array declares more than it holds")
        return start, length

    def _words(self, count: int) -> tuple[int, ...]:
        start, self._at = self._at, self._at + 4 * count
        if self._at > len(self._content):
            raise EOFError("it ends inside a variable")
        return struct.unpack_from(f"{self._order}{count}I", self._content, start)


def _byte_order(stream: io.BytesIO) -> str:
    stream.seek(_HEADER_BYTES - 2)
    return "<" if stream.read(2) == b"IM" else ">"


def _unpacked(stream: io.BytesIO, start: int) -> Iterator[bytes]:
    order = _byte_order(stream)
    stream.seek(start)
    kind, length = struct.unpack(f"{order}II", tag := stream.read(8))
    if kind != _COMPRESSED:  # A compressed variable has the array's tag inside.
        yield tag
    unpacker = zlib.decompressobj()
    while length:
        if not (chunk := stream.read(min(length, _PACKED_CHUNK))):
            raise EOFError("it ends inside a variable")
        length -= len(chunk)
        yield unpacker.decompress(chunk) if kind == _COMPRESSED else chunk
