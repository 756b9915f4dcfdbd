"""A table of text, as CSV, Excel, ARFF and GCT files give it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

from fewlabel._base.types import Floats
from fewlabel._base.wording import counted
from fewlabel._io.cells import JOINT, Row, cleaned, extent, numbered, packed, split
from fewlabel._io.limits import check_shape
from fewlabel._io.raw.numbers import decimal_mark, parse_numbers
from fewlabel._io.raw.source import Source
from fewlabel._io.request import Request


@dataclass(kw_only=True, eq=False)
class Grid(Source):
    rows: list[str]
    lines: list[int]
    header_line: int = 0
    unit: str = "line"
    has_semicolons: bool = False
    mark: str | None = None  # The decimal mark, once it is known.
    file_columns: list[int] | None = None  # If the grid is transposed, each row's column.

    @classmethod
    def copy_of(cls, source: Source, columns: Sequence[int]) -> Self:
        header, rows = [source.header[at] for at in columns], map(packed, source.cells(columns))
        lines = list(range(1, len(source) + 1))
        return cls(source.request, header, rows=list(rows), lines=lines, unit="row")

    def __len__(self) -> int:
        return len(self.rows)

    def cells(self, columns: Sequence[int]) -> Iterator[list[str]]:
        """Split rows from the nearer end, where ids and labels are, and only as far as needed."""
        first, last, width = min(columns, default=0), max(columns, default=0), len(self.header)
        from_end = width - first <= last
        picks = [at - width for at in columns] if from_end else columns
        for row in self.rows:
            cells = row.rsplit(JOINT, width - first) if from_end else row.split(JOINT, last + 1)
            yield [cells[at] for at in picks]

    def numbers(self, columns: list[int]) -> Floats:
        stated, rows = self.request.decimal, self.rows
        self.mark = (
            stated or self.mark or decimal_mark(rows, columns, self.place, self.has_semicolons)
        )
        return parse_numbers(rows, columns, self.mark, is_stated=stated is not None)

    def place(self, row: int, column: int) -> str:
        if self.file_columns is None:
            return f"{self.unit} {self.lines[row]}"
        place = f"{self.unit} {self.lines[column]}, column {self.file_columns[row] + 1}"
        return place if self.notes is None else f"{place} ({self.notes.texts(0)[row][:40]!r})"


def build_grid(rows: Iterable[Row], request: Request, unit: str) -> Grid:
    """Take the first filled row as the header, if there is one, and hold all to its width."""
    filled = ((line, row) for line, row in rows if row.strip())
    if (first := next(filled, None)) is None:
        raise ValueError(f"{request.path} is empty.")
    first_line, names = first
    width = extent(names) if request.header else names.count(JOINT) + 1
    header = list(map(cleaned, split(names)[:width])) if request.header else numbered(width)
    grid = Grid(request, header, is_numbered=not request.header, rows=[], lines=[], unit=unit)
    empty = [at for at, name in enumerate(header) if not (request.header and name)]
    for line, row in filled if request.header else chain([first], filled):
        if (count := row.count(JOINT) + 1) < width or (count > width and extent(row) > width):
            count = count if count < width else extent(row)
            raise ValueError(
                f"{unit.title()} {line} of {request.path} has {counted(count, 'cell')}, but {unit} "
                f"{first_line} has {width:,}. {_mend_of_width(count - width, not grid.rows)}."
            )
        if empty:
            cells = row.split(JOINT, empty[-1] + 1)
            empty = [at for at in empty if not cells[at].strip()]
        grid.rows.append(row if count == width else row.rsplit(JOINT, count - width)[0])
        grid.lines.append(line)
        check_shape(request.path, len(grid.rows), width)
    if not grid.rows:
        raise ValueError(f"{request.path} has a header but no rows.")
    grid.unused, grid.header_line = set(empty), first_line
    if not header[first_column := grid.used_columns()[0]]:  # Row names, as pandas and R write them.
        grid.id_at = first_column
    return grid


def _mend_of_width(excess: int, is_first_row: bool) -> str:
    if excess < 0 and is_first_row:
        return "If it holds units or a note, delete it. If not, give it a cell for every column"
    if excess < 0:
        return "Give each row a cell for every column, even if it is empty, and delete notes"
    if excess == 1 and is_first_row:
        return "Name every column, including a first one of row names, which R leaves out"
    return "Name every column, and quote any cell that holds the mark between cells"
