"""Reads CSV and TSV."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from statistics import multimode

from fewlabel._files.cells import folded, looks_numeric
from fewlabel._files.grid import Grid, Row, build_grid
from fewlabel._files.header import (
    SEARCHED_ROWS,
    check_is_header,
    filled,
    first_table_row,
    names_held,
)
from fewlabel._files.request import Request
from fewlabel._files.streams import DELIMITERS


def read_delimited(lines: Iterator[str], request: Request) -> Grid:
    head = list(islice(lines, SEARCHED_ROWS))
    if not any(map(str.strip, head)):
        raise ValueError(f"{request.path} is empty.")
    delimiter, skipped = _header_by_name(head, request) or _header_by_shape(head, request)
    rows = split_rows(chain(head[skipped:], lines), delimiter, skipped, request)
    return build_grid(rows, request)


def split_rows(
    lines: Iterable[str], delimiter: str, skipped: int, request: Request
) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    end = skipped
    try:
        for cells in reader:
            start, end = end + 1, skipped + reader.line_num
            if end > start and any("\n" in cell and delimiter in cell for cell in cells):
                raise ValueError(
                    f"A quote opens on line {start} and swallows the rows after it. "
                    "Close it or delete it."
                )
            yield end, cells
    except csv.Error as error:
        raise ValueError(
            f"Line {end + 1} of {request.path}: {error}. Look there for a quote that is not closed."
        ) from None


def _split(line: str, delimiter: str) -> list[str]:
    if delimiter not in line:
        return [line]
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:  # The wrong delimiter makes one cell of a wide line.
        return [line]


def _header_by_name(head: list[str], request: Request) -> tuple[str, int] | None:
    """Return the delimiter and the widest early line that holds names which the user gave."""
    known = [folded(name) for name in request.known_names if not looks_numeric(name)]
    if not known or not request.header or request.features_in_rows:
        return None
    splits = [
        (names_held(cells, request), filled(cells), delimiter, number)
        for number, line in enumerate(head)
        if any(map(folded(line).__contains__, known))
        for delimiter in DELIMITERS
        for cells in [_split(line, delimiter)]
    ]
    best = max(splits, key=lambda split: split[:2], default=None)
    if best is None or not best[0]:
        return None
    # A lone name is a title, unless it is the only column.
    is_title = best[1] == 1 and any(mark in line for line in head for mark in "\t;")
    return None if is_title else best[2:]


def _header_by_shape(head: list[str], request: Request) -> tuple[str, int]:
    """Return the first delimiter that splits most lines, and the first line of the table."""
    for delimiter in DELIMITERS:  # The comma comes late, since it may be a decimal mark.
        shapes = [
            (len(cells), filled(cells)) for line in head for cells in [_split(line, delimiter)]
        ]
        if max(multimode(width for width, count in shapes if count), default=0) > 1:
            break
    else:
        raise ValueError(
            f"{request.path} has no columns. Separate them with commas, semicolons or tabs."
        )
    widths, counts = zip(*shapes, strict=True)
    # Without a header, a first row with many gaps must not pass for a title.
    number = first_table_row(counts if request.header else widths)
    if request.header:
        check_is_header(_split(head[number], delimiter), f"Line {number + 1}", request)
    return delimiter, number
