"""Cuts a CSV or TSV file into a header and rows of text."""

import csv
import io
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from unicodedata import normalize

_DELIMITERS = ",;\t|"
_HEADER_SEARCH_ROWS = 30


@dataclass(frozen=True)
class Grid:
    header: list[str]
    rows: list[list[str]]
    lines: list[int]  # Where each row ends in the file, for messages.
    delimiter: str

    def columns(self, name: str) -> list[int]:
        """Return the columns of that name. Case matters only if some column matches exactly."""
        found = [at for at, known in enumerate(self.header) if known == name] or [
            at for at, known in enumerate(self.header) if _folded(known) == _folded(name)
        ]
        if not found:
            raise ValueError(_unknown_column_message(name, self.header))
        return found

    def column(self, name: str) -> int:
        first, *more = self.columns(name)
        if more:
            raise ValueError(f"{len(more) + 1} columns are named {name!r}. Rename all but one.")
        return first


def _folded(name: str) -> str:
    return normalize("NFC", name).casefold()


def read_grid(path: Path, known_column: str, encoding: str) -> Grid:
    """Read the table whose header names ``known_column``, skipping any title above it."""
    try:
        text = path.read_text(encoding=encoding).removeprefix("\ufeff")
    except LookupError:
        raise ValueError(f"{encoding!r} is not an encoding. Try utf-8, utf-16 or cp1252.") from None
    except UnicodeError:
        raise ValueError(
            f"{path} is not {encoding} text. Save it as 'CSV UTF-8', or name its encoding, "
            "such as --encoding utf-16 or --encoding cp1252."
        ) from None
    if not text.strip():
        raise ValueError(f"{path} is empty.")
    delimiter, header_line = _find_header(text, known_column, path)
    stream = io.StringIO(text)
    for _ in range(header_line):
        stream.readline()
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True)
    rows, lines = [], []
    try:
        header = [name.strip() for name in next(reader)]
        end = reader.line_num
        for row in reader:
            start, end = end + 1, reader.line_num
            if end > start and any("\n" in cell and delimiter in cell for cell in row):
                raise ValueError(
                    f"A quote opens on line {header_line + start} and swallows the rows after it. "
                    "Close it or delete it."
                )
            if any(map(str.strip, row)):
                rows.append(row)
                lines.append(header_line + reader.line_num)
    except csv.Error as error:
        raise ValueError(f"Line {header_line + reader.line_num} of {path}: {error}.") from None
    if not rows:
        raise ValueError(f"{path} has a header but no rows.")
    return _squared(Grid(header, rows, lines, delimiter))


def _unknown_column_message(name: str, names: list[str]) -> str:
    by_lower_case = {known.lower(): known for known in names if known}
    if nearest := get_close_matches(name.lower(), by_lower_case, n=1):
        return f"No column is named {name!r}. Did you mean {by_lower_case[nearest[0]]!r}?"
    shown = ", ".join(repr(known[:30]) for known in names[:5]) + (", ..." if names[5:] else "")
    return f"No column is named {name!r}. The columns are {shown}."


def _find_header(text: str, known_column: str, path: Path) -> tuple[str, int]:
    """Return the delimiter, and the number of the widest early line that names the column."""
    splits = []
    for number, line in enumerate(text.split("\n", _HEADER_SEARCH_ROWS)[:_HEADER_SEARCH_ROWS]):
        for delimiter in filter(line.__contains__, _DELIMITERS):
            try:
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            except csv.Error:  # The wrong delimiter makes one cell of a wide line.
                continue
            splits.append(([cell.strip() for cell in cells], delimiter, number))
    if not splits:
        raise ValueError(f"{path} has no columns. Separate them with commas, semicolons or tabs.")
    naming = [split for split in splits if _folded(known_column) in map(_folded, split[0])]
    cells, delimiter, number = max(naming or splits, key=lambda split: sum(map(bool, split[0])))
    if not naming:
        header = next(
            split[0] for split in splits if 2 * sum(map(bool, split[0])) >= sum(map(bool, cells))
        )
        raise ValueError(_unknown_column_message(known_column, header))
    return delimiter, number


def _squared(grid: Grid) -> Grid:
    """Give every row the header's width, without the columns that have neither name nor value."""
    width = max(at for at, name in enumerate(grid.header) if name) + 1
    for row, line in zip(grid.rows, grid.lines, strict=True):
        if len(row) < width or any(map(str.strip, row[width:])):
            raise ValueError(
                f"Line {line} has {len(row)} cells, but the header names {width}. Name every "
                f"column, quote any cell that holds {grid.delimiter!r}, and delete notes."
            )
        row[width:] = []
    header = grid.header[:width]
    for at in reversed(range(width)):
        if not header[at] and not any(row[at].strip() for row in grid.rows):
            for row in (header, *grid.rows):
                del row[at]
    return Grid(header, grid.rows, grid.lines, grid.delimiter)
