"""A table of text, as CSV, Excel, ARFF and GCT files give it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from fewlabel._base.types import Floats
from fewlabel._base.wording import counted
from fewlabel._io.readers.cells import JOINT, Row, cleaned, extent, looks_numeric, packed, split
from fewlabel._io.readers.feature_notes import without_notes
from fewlabel._io.readers.limits import check_shape
from fewlabel._io.readers.numbers import decimal_mark, parse_numbers
from fewlabel._io.readers.request import Request
from fewlabel._io.readers.source import Source, numbered

_CELLS_AT_ONCE = 200_000


@dataclass(kw_only=True, eq=False)
class Grid(Source):
    rows: list[str]
    lines: list[int]
    unit: str = "line"
    has_semicolons: bool = False
    mark: str | None = None  # The decimal mark, once it is known.
    file_columns: list[int] | None = None  # If the grid is transposed, each row's column.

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
        return f"{self.unit} {self.lines[column]}, column {self.file_columns[row] + 1}"


def build_grid(rows: Iterable[Row], request: Request, unit: str, *, has_notes: bool = True) -> Grid:
    """Take the first filled row as the header, if there is one, and hold all to its width.

    With features in rows, ``has_notes`` says that some columns may describe them.
    """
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
    grid.unused = set(empty)
    if not header[first_column := grid.used_columns()[0]]:  # Row names, as pandas and R write them.
        grid.id_at = first_column
    return _transposed(grid, first_line, has_notes) if request.features_in_rows else grid


def _mend_of_width(excess: int, is_first_row: bool) -> str:
    if excess < 0 and is_first_row:
        return "If it holds units or a note, delete it. If not, give it a cell for every column"
    if excess < 0:
        return "Give each row a cell for every column, even if it is empty, and delete notes"
    if excess == 1 and is_first_row:
        return "Name every column, including a first one of row names, which R leaves out"
    return "Name every column, and quote any cell that holds the mark between cells"


def _transposed(grid: Grid, header_line: int, has_notes: bool) -> Grid:
    """Make samples of the columns. The first column names the features, and the header the rows."""
    request = grid.request
    dropped = [name for name in request.drop if request.header and grid.find(name)]
    columns = grid.used_columns({at for name in dropped for at in grid.find(name)})
    if has_notes and len(columns) > 1:
        columns = without_notes(grid.header, grid.rows, columns, request)
    if len(columns) < 2:
        raise ValueError(f"{request.path} has no columns of samples. Is `features_in_rows` right?")
    if unnamed := [at for at in columns[1:] if not grid.header[at]]:
        raise ValueError(f"Column number {unnamed[0] + 1} has no name. Name it or delete it.")
    rows, blocks = grid.rows, []
    rows[:0] = [packed(grid.header)] * request.header
    step = _CELLS_AT_ONCE // len(grid.header) + 1
    while rows:
        cells = [row.split(JOINT) for row in rows[:step]]
        blocks.append(list(map(JOINT.join, zip(*cells, strict=True))))
        del rows[:step]
    rows = [JOINT.join(block[at] for block in blocks) for at in columns]
    names = list(map(cleaned, split(rows[0])))
    has_names = request.header or not any(map(looks_numeric, names))
    return Grid(
        replace(request, drop=[name for name in request.drop if name not in dropped]),
        names if has_names else numbered(len(names)),
        is_numbered=not has_names,
        rows=rows[has_names:],
        lines=[header_line] * request.header + grid.lines,
        unit=grid.unit,
        file_columns=columns[has_names:],
        id_at=0 if request.header else None,
    )
