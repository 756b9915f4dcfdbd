"""Opens a file as bytes or as lines, within the limits."""

import codecs
import gzip
import io
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cached_property
from importlib import import_module
from itertools import islice, tee
from pathlib import Path
from typing import Any

import webencodings

from fewlabel._io.readers import limits

DELIMITERS = "\t;,|"
SEARCHED_ROWS = 30
_CHUNK_BYTES = 1 << 20


@contextmanager
def reported_as_damage(path: Path, kind: str, *, quiet: str = "") -> Iterator[None]:
    """Make one message of the many kinds of error that other libraries' readers raise.

    The modules that match ``quiet`` warn of things that are no concern of the user's. Filters are
    shared by all threads, so it must be narrow.
    """
    try:
        with warnings.catch_warnings() if quiet else nullcontext():
            if quiet:
                warnings.filterwarnings("ignore", module=quiet)
            yield
    except (limits.TooLargeError, MemoryError):
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:100].rstrip(".") or type(error).__name__
        raise ValueError(
            f"{path} is cut short, damaged or not {kind} ({cause}). Copy or save it again."
        ) from None


def from_extra(module: str, extra: str, path: Path) -> Any:
    """Import a library that only some formats need."""
    try:
        return import_module(module)
    except ImportError:
        raise ValueError(
            f'Reading {path} needs the {extra} extra. Run pip install ".[{extra}]" in the '
            "checkout of fewlabel."
        ) from None


class InputFile:
    """A file that may be gzipped. It is read only once, since it may be a pipe."""

    def __init__(self, path: Path, encoding: str):
        self.path, self._encoding = path, encoding
        self.lines = self._decoded()

    def content(self, *, is_text: bool = False) -> io.BytesIO:
        """Return the unpacked bytes."""
        limits.check_bytes(self.path, self.path.stat().st_size)
        with self.path.open("rb") as file:
            (stream := io.BytesIO()).writelines(self._chunks(file))
        content = stream.getvalue()
        if content.startswith(b"\x1f\x8b"):
            with reported_as_damage(self.path, "a gzip file"):
                self._measure(content, f"\n\r{DELIMITERS}" if is_text else "")
                content = gzip.decompress(content)
        if not content:
            raise ValueError(f"{self.path} is empty.")
        return io.BytesIO(content)

    @cached_property
    def head(self) -> list[str]:
        """The first filled lines, by which to tell the format. They stay in ``lines``."""
        self.lines, ahead = tee(self.lines)
        if head := list(islice(filter(str.strip, ahead), SEARCHED_ROWS)):
            return head
        raise ValueError(f"{self.path} is empty.")

    def _decoded(self) -> Iterator[str]:
        path, stated, stream = self.path, self._encoding, self.content(is_text=True)
        advice = (
            "Save it as 'CSV UTF-8', or name its encoding, such as `encoding='cp1252'`, "
            "`encoding='utf-16-le'` or `encoding='utf-32'`."
        )
        try:
            "".encode(stated)  # Unlike a look-up, this refuses codecs such as 'hex'.
        except LookupError:
            raise ValueError(f"{stated!r} is not an encoding. Try utf-8 or cp1252.") from None
        try:
            default = webencodings.Encoding(stated, codecs.lookup(stated))
            # The byte-order mark of UTF-32 begins like that of UTF-16.
            mark = b"" if default.codec_info.name.startswith("utf-32") else stream.getvalue()[:3]
            _, encoding = webencodings.decode(mark, default)
            text = io.TextIOWrapper(stream, encoding.codec_info.name)
            longest = limits.MAX_LINE_CHARACTERS
            for number, line in enumerate(iter(lambda: text.readline(longest + 1), ""), 1):
                if "\0" in line:
                    raise UnicodeError(f"a NUL character on line {number}")
                limits.check_limit(path, len(line), longest, "characters a line")
                limits.check_limit(path, number, limits.MAX_ROWS, "rows")
                if len(line) > limits.MAX_COLUMNS:
                    limits.check_shape(path, 1, max(map(line.count, DELIMITERS)) or line.count(" "))
                yield line.removeprefix("\ufeff")
        except UnicodeError as error:
            cause = getattr(error, "reason", error)
            raise ValueError(f"{path} is not {stated} text ({cause}). {advice}") from None

    def _chunks(self, file: io.BufferedIOBase) -> Iterator[bytes]:
        size = 0
        while chunk := file.read(_CHUNK_BYTES):
            limits.check_bytes(self.path, size := size + len(chunk))
            yield chunk

    def _measure(self, packed: bytes, marks: str) -> None:
        """A small file may unpack to a huge table, so count its cells without keeping them."""
        counts: Counter[str] = Counter()
        for chunk in self._chunks(gzip.GzipFile(fileobj=io.BytesIO(packed))):
            counts.update({mark: chunk.count(ord(mark)) for mark in marks if ord(mark) in chunk})
            limits.check_limit(self.path, max(counts["\n"], counts["\r"]), limits.MAX_ROWS, "rows")
            limits.check_limit(self.path, max([0, *counts.values()]), limits.MAX_CELLS, "cells")
