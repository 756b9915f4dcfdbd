"""Opens a file as bytes or as lines, within the limits."""

import codecs
import gzip
import io
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import webencodings

from fewlabel._files import limits

CHUNK_BYTES = 1 << 20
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
    stream.writelines(_chunks(path))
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
        pieces, _ = webencodings.iter_decode(_chunks(path), stated, errors="strict")
        for number, line in enumerate(_split_lines(pieces, path), 1):
            if number == 1 and line.count("\0") > len(line) / 4:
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


def _chunks(path: Path) -> Iterator[bytes]:
    limits.check_bytes(path, path.stat().st_size)
    with path.open("rb") as file:
        if not file.peek(2).startswith(b"\x1f\x8b"):
            yield from _counted(file, path)
            return
        try:
            if file.seekable():
                _survey(gzip.GzipFile(fileobj=file), path)
                file.seek(0)
            yield from _counted(gzip.GzipFile(fileobj=file), path)
        except (EOFError, gzip.BadGzipFile, zlib.error):
            raise ValueError(f"{path} is cut short or damaged. Copy or pack it again.") from None


def _counted(file: io.BufferedIOBase, path: Path) -> Iterator[bytes]:
    size = 0
    while chunk := file.read(CHUNK_BYTES):
        size += len(chunk)
        limits.check_bytes(path, size)
        yield chunk


def _survey(file: gzip.GzipFile, path: Path) -> None:
    """Measure a packed table without keeping it: far quicker than parsing up to a limit."""
    counts: Counter[str] = Counter()
    for chunk in _counted(file, path):
        counts.update({mark: chunk.count(ord(mark)) for mark in "\n\t;," if ord(mark) in chunk})
        limits.check_limit(path, counts["\n"], limits.MAX_ROWS, "rows")
        limits.check_limit(path, max(counts.values(), default=0), limits.MAX_CELLS, "cells")
