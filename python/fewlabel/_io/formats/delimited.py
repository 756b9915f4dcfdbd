"""Reads CSV and TSV.

Python's reader takes the lines with quotes, and the core parses the numbers. pandas' and Arrow's
readers work column by column, which is slow on wide tables, and pandas' pads short rows.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, dropwhile, islice

from fewlabel._io.cells import JOINT, Row, extent, packed, split
from fewlabel._io.errors import warn
from fewlabel._io.formats.header import below_title, count_names
from fewlabel._io.formats.streams import DELIMITERS, SEARCHED_ROWS, InputFile
from fewlabel._io.limits import MAX_LINE_CHARACTERS
from fewlabel._io.raw.grid import Grid, build_grid
from fewlabel._io.request import Request

_STATED = re.compile(r'"?sep=(.)"?[,;\s]*', re.IGNORECASE)  # Excel's hint on the first line.
# Markdown's fence and rule, and the lines below the header in which QIIME 2 and Perseus give types.
_NO_ROW = re.compile(
    r"\s*((```|~~~)[\w`~ ]*|\|?( *:?-{3,}:? *\|)+( *:?-{3,}:?)?|#q2:types.*|#!\{.*)\s*"
)
_QUOTED_NAMES = re.compile(r'"[^"]+"(?:([ \t,;|])"[^"]+")+\s*')


def read(file: InputFile, request: Request) -> Grid:
    head = [line for line in file.head if not _NO_ROW.fullmatch(line)] or file.head
    file.lines = ("\n" if _NO_ROW.fullmatch(line) else line for line in file.lines)
    stated = _STATED.fullmatch(head[0])
    delimiter = stated[1] if stated else _delimiter(head, request)
    is_quoted = any(map(_QUOTED_NAMES.fullmatch, head[:2]))
    if delimiter == " " and is_quoted:  # As R writes it, where two spaces enclose an empty cell.
        file.lines = (line.replace('\\"', '""') for line in file.lines)
    elif delimiter == " ":  # The columns may be aligned.
        file.lines = (re.sub("  +", " ", line.strip()) + "\n" for line in file.lines)
    rows = split_rows(file, delimiter)
    if stated:
        rows = islice(dropwhile(lambda row: not extent(row[1]), rows), 1, None)
    rows = below_title(rows, request, "line")
    if request.header:
        rows = _with_row_names(rows, request, is_quoted=is_quoted)
    grid = build_grid(rows, request, "line")
    grid.has_semicolons = delimiter == ";"
    return grid


def split_rows(file: InputFile, delimiter: str, lines_read: int = 0) -> Iterator[Row]:
    # The limit is shared by the whole process, so it is never lowered.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    for line in file.lines:
        lines_read += 1
        if '"' not in line:  # A string for each cell costs more than parsing its number.
            yield lines_read, line.removesuffix("\n").replace(JOINT, " ").replace(delimiter, JOINT)
            continue
        try:
            cells, n_lines = _quoted_row(line, file.lines, delimiter)
        except csv.Error as error:
            raise ValueError(
                f"A quote opens on line {lines_read} of {file.path} and swallows the rows after it "
                f"({error}). Close it or delete it."
            ) from None
        lines_read += n_lines - 1
        yield lines_read, packed(cells)


def _quoted_row(first: str, rest: Iterator[str], delimiter: str) -> tuple[list[str], int]:
    """Return the cells, and the number of lines that they take."""
    lines, pads = [first], delimiter != " "

    def followed() -> Iterator[str]:
        yield first
        for line in rest:
            lines.append(line)
            yield line

    cells = next(csv.reader(followed(), delimiter=delimiter, skipinitialspace=pads))
    if len(lines) > 1:
        tight = (re.sub('" +', '"', line) for line in lines) if pads else lines
        next(csv.reader(tight, delimiter=delimiter, skipinitialspace=pads, strict=True))
        # A note may run over several lines, but they do not each look like a row. Prose has a
        # space after each comma, which tells it from rows unless those have one too.
        outside = "".join("".join(lines).split('"')[::2])
        is_prose = f"{delimiter} " in "".join(cells) and f"{delimiter} " not in outside
        counts = {line.count(delimiter) for line in lines if line.strip()}
        if len(counts) == 1 and min(counts) >= max(len(cells) - 1, 1) and not is_prose:
            raise csv.Error("a cell holds a whole row")
    return cells, len(lines)


def _with_row_names(rows: Iterator[Row], request: Request, *, is_quoted: bool) -> Iterator[Row]:
    """R's write.table gives the column of row names no cell in the header. Give it an empty one."""
    head = list(islice((row for row in rows if row[1].strip()), SEARCHED_ROWS))
    if len(head) < 2:
        return iter(head)
    (line, header), body = head[0], [row for _, row in head[1:]]
    names = [row.partition(JOINT)[0].strip() for row in body]
    is_short = max(map(extent, body)) == extent(header) + 1
    is_short &= all(row.count(JOINT) >= extent(header) for row in body)
    if not is_short or len(set(names) - {""}) < len(names) or not split(header)[0]:
        return chain(head, rows)
    if not is_quoted:  # R quotes every name, unless it is told not to.
        is_named = request.id_column == split(header)[0] and not all(map(str.isdecimal, names))
        is_stray = 2 * sum(extent(row) > extent(header) for row in body) <= len(body)
        if is_named or is_stray or header.endswith(JOINT):
            return chain(head, rows)
        warn(
            f"The header of {request.path} is one cell short, as R writes it, so the first cells, "
            f"such as {names[0][:40]!r}, are read as the rows' names. If they are not, mend it."
        )
    return chain([(line, JOINT + header)], head[1:], rows)


def _delimiter(head: list[str], request: Request) -> str:
    """Return the mark that sets off a known name, or else splits the most lines alike.

    Titles and decimal commas mislead ``csv.Sniffer``.
    """
    if (quoted := _QUOTED_NAMES.fullmatch(head[0])) and quoted[1] == " ":
        return " "
    bare = [re.sub(" +", " ", re.sub(r'"[^"]*"', "_", line).strip(" \n")) for line in head]

    def agreement(mark: str) -> int:
        return max(Counter(line.count(mark) for line in bare if mark in line).values(), default=0)

    def names(line: str, mark: str) -> int:
        return count_names(line.replace('"', "").replace(mark, JOINT), request)

    # In a tie the comma comes late, since it may be a decimal mark.
    marks = sorted(filter(agreement, DELIMITERS), key=agreement, reverse=True)
    if not marks and names(head[0], "\t"):  # A known name may be the table's only column.
        return "\t"
    # Spaces also stand inside cells and titles, so they come first only if they fit far better.
    rival = max(map(agreement, marks), default=0)
    if 2 * agreement(" ") >= len(head) and agreement(" ") >= rival:
        marks.insert(0 if agreement(" ") > 2 * rival else len(marks), " ")
    for mark in sorted(marks, key=" ".__eq__) if request.header and len(marks) > 1 else ():
        if any(mark in line and names(line, mark) for line in head):
            return mark
    if marks:
        return marks[0]
    raise ValueError(
        f"{request.path} has no columns. Separate them with commas, semicolons or tabs."
    )
