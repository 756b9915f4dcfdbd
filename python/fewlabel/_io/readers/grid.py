"""A table of text, as CSV, Excel, ARFF and GCT files give it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from operator import itemgetter

from fewlabel._io.readers.cells import cleaned, looks_numeric
from fewlabel._io.readers.limits import check_shape
from fewlabel._io.readers.request import Request
from fewlabel._io.readers.source import Source, numbered

# A row is kept as one string, since a string for each cell would take several times the memory.
JOINT = "\x1f"
_CELLS_AT_ONCE = 200_000

Row = tuple[int, list[str]]  # The line on which it ends, and its cells.


@dataclass(kw_only=True)
class Grid(Source):
    rows: list[str]
    lines: list[int]
    unit: str = "line"
    has_semicolons: bool = False
    file_columns: list[int] | None = None  # If the grid is transposed, each row's column.

    def __len__(self) -> int:
        return len(self.rows)

    def cells(self, columns: Sequence[int]) -> Iterator[Sequence[str]]:
        pick, last = picker(columns), max(columns, default=0)
        return (pick(row.split(JOINT, last + 1)) for row in self.rows)

    def place(self, row: int, column: int) -> str:
        if self.file_columns is None:
            return f"{self.unit} {self.lines[row]}"
        return f"{self.unit} {self.lines[column]}, column {self.file_columns[row] + 1}"


def picker(columns: Sequence[int]) -> Callable[[list[str]], Sequence[str]]:
    if len(columns) > 1:
        return itemgetter(*columns)
    return lambda cells: [cells[at] for at in columns]


def packed(cells: Sequence[str]) -> str:
    row = JOINT.join(cells)
    if row.count(JOINT) < len(cells):
        return row
    return JOINT.join(cell.replace(JOINT, " ") for cell in cells)


def extent(cells: Sequence[str]) -> int:
    """Count the cells up to the last filled one."""
    return next((end for end in range(len(cells), 0, -1) if cells[end - 1].strip()), 0)


def build_grid(rows: Iterable[Row], request: Request, unit: str) -> Grid:
    """Take the first row as the header, if there is one, and give all rows its width."""
    filled = (row for row in rows if any(map(str.strip, row[1])))
    if (first := next(filled, None)) is None:
        raise ValueError(f"{request.path} is empty.")
    width = extent(first[1]) if request.header else len(first[1])
    header = list(map(cleaned, first[1][:width])) if request.header else numbered(width)
    empty = [at for at, name in enumerate(header) if not (request.header and name)]
    grid = Grid(header=header, is_numbered=not request.header, rows=[], lines=[], unit=unit)
    for line, cells in filled if request.header else chain([first], filled):
        if len(cells) < width or extent(cells) > width:
            here, there = f"{unit.title()} {line} of {request.path}", f"{unit} {first[0]}"
            raise _wrong_width(cells, width, here, there, is_first=not grid.rows)
        del cells[width:]
        if empty:
            empty = [at for at in empty if not cells[at].strip()]
        grid.rows.append(packed(cells))
        grid.lines.append(line)
        check_shape(request.path, len(grid.rows), width)
    if not grid.rows:
        raise ValueError(f"{request.path} has a header but no rows.")
    grid.unused = set(empty)
    first_column = next(at for at in range(width) if at not in grid.unused)
    if not header[first_column]:  # Row names, as pandas and R write them.
        grid.id_at = first_column
    return transposed(grid, first[0], request) if request.features_in_rows else grid


def _wrong_width(
    cells: list[str], width: int, here: str, there: str, *, is_first: bool
) -> ValueError:
    count = len(cells) if len(cells) < width else extent(cells)
    if count < width:
        mend = "Give each row a cell for every column, even if it is empty, and delete notes"
    elif is_first and count == width + 1:
        mend = "Name every column, including a first one of row names, which R leaves out"
    else:
        mend = "Name every column, and quote any cell that holds the mark between cells"
    return ValueError(
        f"{here} has {count:,} cell{'s' * (count > 1)}, but {there} has {width:,}. {mend}."
    )


def transposed(grid: Grid, header_line: int, request: Request) -> Grid:
    """Make samples of the columns. The first column names the features, and the header the rows."""
    dropped = {at for name in request.drop for at in grid.find(name) if request.header}
    columns = [at for at in range(len(grid.header)) if at not in grid.unused and at not in dropped]
    if len(columns) < 2:
        raise ValueError(f"{request.path} has no columns of samples. Is --features-in-rows right?")
    if request.header and (unnamed := [at for at in columns[1:] if not grid.header[at]]):
        raise ValueError(f"Column number {unnamed[0] + 1} has no name. Name it or delete it.")
    rows = [packed(grid.header), *grid.rows] if request.header else grid.rows
    pick, step = picker(columns), _CELLS_AT_ONCE // len(grid.header) + 1
    pieces: list[list[str]] = [[] for _ in columns]
    while rows:
        block = [pick(row.split(JOINT)) for row in rows[:step]]
        del rows[:step]
        for piece, cells in zip(pieces, zip(*block, strict=True), strict=True):
            piece.append(JOINT.join(cells))
    names = list(map(cleaned, JOINT.join(pieces[0]).split(JOINT)))
    has_names = request.header or not any(map(looks_numeric, names))
    return Grid(
        header=names if has_names else numbered(len(names)),
        is_numbered=not has_names,
        rows=[JOINT.join(piece) for piece in pieces[has_names:]],
        lines=[header_line] * request.header + grid.lines,
        unit=grid.unit,
        file_columns=columns[has_names:],
        id_at=0 if request.header else None,
        dropped_names={name for name in request.drop if request.header and grid.find(name)},
    )
