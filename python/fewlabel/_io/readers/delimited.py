"""Reads CSV and TSV.

NumPy's reader parses the numbers, and Python's the lines with quotes. pandas' and Arrow's work
column by column, and on 200 x 20,000 numbers took two and four times as long as NumPy's. pandas'
also pads short rows, which would hide them.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain

from fewlabel._io.readers.cells import JOINT, Row, packed
from fewlabel._io.readers.grid import Grid, build_grid
from fewlabel._io.readers.header import below_title, count_names
from fewlabel._io.readers.request import Request
from fewlabel._io.readers.streams import DELIMITERS, InputFile


def read(file: InputFile, request: Request) -> Grid:
    delimiter = _delimiter(file.head, request)
    grid = build_grid(below_title(split_rows(file, delimiter), request, "line"), request, "line")
    grid.has_semicolons = delimiter == ";"
    return grid


def split_rows(file: InputFile, delimiter: str, lines_read: int = 0) -> Iterator[Row]:
    for line in file.lines:
        lines_read = start = lines_read + 1
        if '"' not in line:  # A string for each cell costs more than parsing its number.
            yield start, line.removesuffix("\n").replace(JOINT, " ").replace(delimiter, JOINT)
            continue
        reader = csv.reader(chain([line], file.lines), delimiter=delimiter, skipinitialspace=True)
        try:
            cells = next(reader)
            # A note may run over several lines, but it does not hold a whole row's delimiters.
            notes = (cell for cell in cells if "\n" in cell) if reader.line_num > 1 else ()
            if any(note.count(delimiter) >= max(len(cells) - 1, 1) for note in notes):
                raise csv.Error("a cell holds a whole row")
        except csv.Error as error:
            raise ValueError(
                f"A quote opens on line {start} of {file.path} and swallows the rows after it "
                f"({error}). Close it or delete it."
            ) from None
        lines_read += reader.line_num - 1
        yield lines_read, packed(cells)


def _delimiter(head: list[str], request: Request) -> str:
    """Return the mark that sets off a known name, or else splits the most lines alike.

    Titles and decimal commas mislead ``csv.Sniffer``.
    """
    bare = [re.sub(r'"[^"]*"', "", line) for line in head]

    def agreement(mark: str) -> int:
        return max(Counter(line.count(mark) for line in bare if mark in line).values(), default=0)

    def names(line: str, mark: str) -> int:
        return count_names(line.replace('"', "").replace(mark, JOINT), request)

    # In a tie the comma comes late, since it may be a decimal mark.
    marks = sorted(filter(agreement, DELIMITERS), key=agreement, reverse=True)
    for mark in marks if request.header and len(marks) > 1 else ():
        if any(mark in line and names(line, mark) for line in head):
            return mark
    if marks or names(head[0], "\t"):  # A known name may be the table's only column.
        return [*marks, "\t"][0]
    raise ValueError(
        f"{request.path} has no columns. Separate them with commas, semicolons or tabs."
    )
