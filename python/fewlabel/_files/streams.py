"""Opens a file as bytes or as lines, within the limits."""

import codecs
import gzip
import io
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import webencodings

from fewlabel._files import limits

_CHUNK_BYTES = 1 << 20
DELIMITERS = "\t;,|"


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
    stream.writelines(_chunks(path, _measure))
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
        pieces, _ = webencodings.iter_decode(_chunks(path, _measure_text), stated, errors="strict")
        for number, line in enumerate(_split_lines(pieces, path), 1):
            if "\0" in line:  # No text holds one.
                raise UnicodeError
            limits.check_limit(path, number, limits.MAX_ROWS, "rows")
            if len(line) > limits.MAX_COLUMNS:
                limits.check_shape(path, 1, max(map(line.count, DELIMITERS)))
            yield line
    except UnicodeError:
        raise ValueError(
            f"{path} is not {encoding} text. Save it as 'CSV UTF-8', or name its encoding, "
            "such as --encoding cp1252 or --encoding utf-16-le."
        ) from None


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


def _chunks(path: Path, measure: Callable[[Iterator[bytes], Path], None]) -> Iterator[bytes]:
    """Measure the file before reading it, which is far quicker than parsing up to a limit."""
    limits.check_bytes(path, path.stat().st_size)
    with path.open("rb") as file:
        is_packed = file.peek(2).startswith(b"\x1f\x8b")

        def unpacked() -> Iterator[bytes]:
            stream, size = gzip.GzipFile(fileobj=file) if is_packed else file, 0
            while chunk := stream.read(_CHUNK_BYTES):
                size += len(chunk)
                limits.check_bytes(path, size)
                yield chunk

        try:
            if file.seekable():
                measure(unpacked(), path)
                file.seek(0)
            yield from unpacked()
        except (EOFError, gzip.BadGzipFile, zlib.error):
            raise ValueError(f"{path} is cut short or damaged. Copy or pack it again.") from None


def _measure(chunks: Iterator[bytes], path: Path) -> None:
    limits.check_bytes(path, sum(map(len, chunks)))


def _measure_text(chunks: Iterator[bytes], path: Path) -> None:
    marks = f"\n\r{DELIMITERS}".encode()
    counts = np.zeros(len(marks), dtype=np.int64)
    for chunk in chunks:
        codes = np.frombuffer(chunk, dtype=np.uint8)
        counts += np.array([np.count_nonzero(codes == mark) for mark in marks])
        limits.check_limit(path, counts[:2].max(), limits.MAX_ROWS, "rows")
        limits.check_limit(path, counts[2:].max(), limits.MAX_CELLS, "cells")
