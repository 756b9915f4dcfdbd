"""Reads CSV and TSV."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain

from fewlabel._io.readers.grid import Grid, Row, build_grid
from fewlabel._io.readers.header import below_title, count_names, may_hold_names
from fewlabel._io.readers.request import Request
from fewlabel._io.readers.streams import DELIMITERS

_QUOTED = re.compile(r'"[^"]*"')


def read_delimited(head: list[str], rest: Iterator[str], request: Request) -> Grid:
    delimiter = _delimiter(head, request)
    rows = split_rows(chain(head, rest), delimiter, 0, request)
    grid = build_grid(below_title(rows, request, "line"), request, "line")
    grid.has_semicolons = delimiter == ";"
    return grid


def split_rows(
    lines: Iterable[str], delimiter: str, skipped: int, request: Request
) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    end = skipped
    try:
        for cells in reader:
            start, end = end + 1, skipped + reader.line_num
            # A note may run over several lines, but it does not hold a whole row's delimiters.
            in_a_row = max(len(cells) - 1, 1)
            if end > start and any("\n" in c and c.count(delimiter) >= in_a_row for c in cells):
                raise ValueError(
                    f"A quote opens on line {start} of {request.path} and swallows the rows after "
                    "it. Close it or delete it."
                )
            yield end, cells
    except csv.Error as error:
        raise ValueError(
            f"Line {end + 1} of {request.path}: {error}. Look there for a quote that is not closed."
        ) from None


def _delimiter(head: list[str], request: Request) -> str:
    """Return the mark that sets off a known name, or else splits the most lines alike."""
    head = [line for line in head if line.strip()]
    bare = [_QUOTED.sub("", line) for line in head]

    def agreement(mark: str) -> int:
        counts = Counter(line.count(mark) for line in bare if mark in line)
        return max(counts.values(), default=0)

    # In a tie the comma comes late, since it may be a decimal mark.
    agreements = {mark: count for mark in DELIMITERS if (count := agreement(mark))}
    marks = sorted(agreements, key=lambda mark: -agreements[mark])
    if request.header and len(marks) > 1:
        lines = [line.replace('"', "") for line in head if may_hold_names(line, request)]
        for mark in marks:
            if any(mark in line and count_names(line.split(mark), request) for line in lines):
                return mark
    if marks:
        return marks[0]
    if count_names([head[0].replace('"', "")], request):  # The table's only column.
        return "\t"
    raise ValueError(
        f"{request.path} has no columns. Separate them with commas, semicolons or tabs."
    )
