"""Opens a file as bytes or as lines, within the limits."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import islice, tee
from pathlib import Path
from typing import Any

import webencodings

from fewlabel._base.messages import refusal
from fewlabel._io import limits
from fewlabel._io.errors import reported_as_damage
from fewlabel._io.request import extension

DELIMITERS = "\t;,|"
SEARCHED_ROWS = 30
_CHUNK_BYTES = 1 << 20
_OF_TEXT = ("", ".csv", ".tsv", ".txt", ".tab", ".dat", ".data", ".arff", ".gct", ".cls")


class InputFile:
    """A file that may be gzipped. It is read only once, since it may be a pipe."""

    def __init__(self, path: Path, encoding: str | None = None):
        self.path, self._encoding = path, encoding
        self.lines = self._decoded()

    def content(self) -> io.BytesIO:
        """Return the unpacked bytes."""
        content = io.BytesIO()
        with self._unpacked() as stream:
            while chunk := stream.read(_CHUNK_BYTES):
                limits.check_bytes(self.path, content.tell() + len(chunk))
                content.write(chunk)
        if not content.tell():
            raise ValueError(f"{self.path} is empty.")
        content.seek(0)
        return content

    @cached_property
    def head(self) -> list[str]:
        """The first filled lines, by which to tell the format. They stay in ``lines``."""
        self.lines, ahead = tee(self.lines)
        if head := list(islice(filter(str.strip, ahead), SEARCHED_ROWS)):
            return head
        raise ValueError(f"{self.path} is empty.")

    @contextmanager
    def _unpacked(self) -> Iterator[Any]:
        limits.check_bytes(self.path, self.path.stat().st_size)
        with self.path.open("rb") as file:
            try:
                yield gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
            except (EOFError, gzip.BadGzipFile, zlib.error):
                with reported_as_damage(self.path, "a gzip file"):
                    raise

    def _decoded(self) -> Iterator[str]:
        try:
            with self._unpacked() as stream:
                _, marked = webencodings.decode(stream.peek(3)[:3], "utf-8")
                with io.TextIOWrapper(stream, self._encoding or marked.name) as text:
                    yield from self._checked_lines(text)
        except LookupError:
            raise ValueError(f"{self._encoding!r} is not an encoding. Try cp1252.") from None
        except UnicodeError as error:
            raise self._no_text(getattr(error, "reason", error)) from None

    def _checked_lines(self, text: io.TextIOBase) -> Iterator[str]:
        path, longest, size = self.path, limits.MAX_LINE_CHARACTERS, 0
        for number, line in enumerate(iter(lambda: text.readline(longest + 1), ""), 1):
            if "\0" in line:
                raise UnicodeError(f"a NUL character on line {number}")
            limits.check_limit(path, len(line), longest, "characters a line")
            limits.check_limit(path, number, limits.MAX_ROWS, "rows")
            limits.check_bytes(path, size := size + len(line))
            if len(line) > limits.MAX_COLUMNS:
                limits.check_shape(path, 1, max(map(line.count, DELIMITERS)) or line.count(" "))
            yield line.removeprefix("\ufeff")

    def _no_text(self, cause: object) -> ValueError:
        if self._encoding is None and (kind := extension(self.path)) not in _OF_TEXT:
            return ValueError(
                f"{self.path} is not plain UTF-8 text, and fewlabel has no reader for {kind} "
                "files. Save its table as 'CSV UTF-8'."
            )
        return refusal(
            "{} is not {} text ({}). Save it as 'CSV UTF-8', or name its encoding, such as "
            "{encoding:cp1252}, {encoding:utf-16-le} or {encoding:utf-32}. If it is a workbook or "
            "another kind of file, give it that kind's extension.",
            self.path,
            self._encoding or "utf-8",
            cause,
        )
