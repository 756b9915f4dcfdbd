"""Opens a file as bytes or as lines, within the limits."""

import codecs
import gzip
import io
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import webencodings

from fewlabel._io.readers import limits

_CHUNK_BYTES = 1 << 20
DELIMITERS = "\t;,|"
_MARKS = f"\n\r{DELIMITERS}".encode()
_ENCODING_ADVICE = (
    "Save it as 'CSV UTF-8', or name its encoding, such as --encoding cp1252 or "
    "--encoding utf-16-le."
)


@contextmanager
def reported_as_damage(path: Path, kind: str) -> Iterator[None]:
    """Make one message of the many kinds of error that other libraries' readers raise."""
    try:
        yield
    except (limits.TooLargeError, MemoryError):
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:100].rstrip(".") or type(error).__name__
        raise ValueError(
            f"{path} is cut short, damaged or not {kind} ({cause}). Copy or save it again."
        ) from None


def read_bytes(path: Path) -> io.BytesIO:
    stream = io.BytesIO()
    stream.writelines(_chunks(path, is_text=False))
    if not stream.tell():
        raise ValueError(f"{path} is empty.")
    stream.seek(0)
    return stream


def read_lines(path: Path, encoding: str) -> Iterator[str]:
    """Yield lines, each ending in a line feed. A byte-order mark overrules ``encoding``."""
    try:
        "".encode(encoding)  # Unlike a look-up, this refuses codecs such as 'hex'.
    except LookupError:
        raise ValueError(f"{encoding!r} is not an encoding. Try utf-8, utf-16 or cp1252.") from None
    stated = webencodings.Encoding(encoding, codecs.lookup(encoding))
    try:
        pieces, _ = webencodings.iter_decode(_chunks(path, is_text=True), stated, errors="strict")
        for number, line in enumerate(_split_lines(pieces, path), 1):
            if "\0" in line:
                raise ValueError(
                    f"Line {number} of {path} holds a NUL character, so it is not {encoding} text. "
                    f"{_ENCODING_ADVICE}"
                )
            limits.check_limit(path, number, limits.MAX_ROWS, "rows")
            if len(line) > limits.MAX_COLUMNS:
                limits.check_shape(path, 1, max(map(line.count, DELIMITERS)))
            yield line
    except UnicodeError:
        raise ValueError(f"{path} is not {encoding} text. {_ENCODING_ADVICE}") from None


def _split_lines(pieces: Iterator[str], path: Path) -> Iterator[str]:
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    unfinished = ""
    for piece in pieces:
        first, *others = newlines.decode(piece).split("\n")
        unfinished += first
        limits.check_limit(path, len(unfinished), limits.MAX_LINE_CHARACTERS, "characters a line")
        for line in others:
            yield unfinished + "\n"
            unfinished = line
    if unfinished:
        yield unfinished + "\n"


def _chunks(path: Path, *, is_text: bool) -> Iterator[bytes]:
    """Measure the file before reading it, which is far quicker than parsing up to a limit."""
    limits.check_bytes(path, path.stat().st_size)
    with path.open("rb") as file:
        if file.seekable():  # A pipe can be read only once.
            _measure(_unpacked(file, path), _MARKS if is_text else b"", path)
            file.seek(0)
        yield from _unpacked(file, path)


def _unpacked(file: io.BufferedReader, path: Path) -> Iterator[bytes]:
    stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
    size = 0
    try:
        while chunk := stream.read(_CHUNK_BYTES):
            size += len(chunk)
            limits.check_bytes(path, size)
            yield chunk
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise ValueError(f"{path} is cut short or damaged. Copy or pack it again.") from None


def _measure(chunks: Iterator[bytes], marks: bytes, path: Path) -> None:
    counts: Counter[str] = Counter()
    for chunk in chunks:
        codes = np.frombuffer(chunk, dtype=np.uint8)
        for mark in marks:
            if mark in chunk:
                counts[chr(mark)] += int(np.count_nonzero(codes == mark))
        limits.check_limit(path, max(counts["\n"], counts["\r"]), limits.MAX_ROWS, "rows")
        limits.check_limit(path, max(counts.values(), default=0), limits.MAX_CELLS, "cells")
