"""Reads a series matrix from the Gene Expression Omnibus."""

import re
from collections import defaultdict
from collections.abc import Iterator

import pandas as pd

from fewlabel._base.messages import refusal
from fewlabel._io.cells import JOINT, Row, distinct, extent, split
from fewlabel._io.formats.delimited import split_rows
from fewlabel._io.formats.streams import InputFile
from fewlabel._io.limits import check_shape
from fewlabel._io.raw.frame import Frame
from fewlabel._io.raw.grid import build_grid
from fewlabel._io.raw.source import Source
from fewlabel._io.request import Request

_START = re.compile(r'"?!S(?:eries|ample)_\w+"? *([\t,;])')
_BEGIN, _END = "!series_matrix_table_begin", "!series_matrix_table_end"


class _Notes(Frame):
    def find(self, name: str) -> list[int]:
        """Also take a name as the file spells it, or as GEOquery does."""
        return super().find(name) or super().find(re.sub(r"(?i)^!?Sample_|:ch1$", "", name))


def matches(file: InputFile) -> bool:
    return any(map(_START.match, file.head))


def read(file: InputFile, request: Request) -> Source:
    path, delimiter = request.path, next(filter(None, map(_START.match, file.head)))[1]
    # The prose on the study may hold stray quotes.
    file.lines = ("\n" if line.startswith("!Series_") else line for line in file.lines)
    rows = split_rows(file, delimiter)

    def until(marker: str) -> Iterator[Row]:
        for line, row in rows:
            if row.partition(JOINT)[0].strip().lower() == marker:
                return
            if row.strip():
                yield line, row
        raise ValueError(f"{path} is cut short: it has no line {marker}. Download it again.")

    noted = [(line, row) for line, row in until(_BEGIN) if row.startswith("!Sample_")]
    lines = [row for _, row in noted]
    n_samples = max(map(extent, lines), default=1) - 1
    check_shape(path, n_samples, len(lines))
    for line, row in noted:
        if (count := row.count(JOINT)) < n_samples:
            raise ValueError(
                f"Line {line} of {path} has notes on {count:,} samples, but others on "
                f"{n_samples:,}. Download it again."
            )
    if request.is_for_labels:
        return _notes(lines, range(1, n_samples + 1), request)
    if len(table := list(until(_END))) < 2:
        raise refusal(
            "{} has notes on the samples, but no values, as is usual for sequencing. Read the "
            "series' supplementary table of counts, and pass this file to {labels}.",
            path,
        )
    if lines and n_samples != extent(table[0][1]) - 1:
        raise ValueError(
            f"{path} has notes on {n_samples:,} samples, but values of "
            f"{extent(table[0][1]) - 1:,}. Download it again."
        )
    grid = build_grid(table, request, "line")
    grid.column_notes = _notes(lines, range(n_samples + 1), request) if lines else None
    grid.id_at, grid.rows_are = 0, "features"
    return grid


def _notes(lines: list[str], samples: range, request: Request) -> _Notes:
    """A characteristic is written as 'name: value', and may be on another line for each sample."""
    names, rows = [], []
    traits: dict[str, dict[int, str]] = defaultdict(dict)
    for line in lines:
        cells = split(line)
        names.append(name := cells[0].removeprefix("!Sample_"))
        rows.append([cells[at] for at in samples])
        for sample, cell in enumerate(rows[-1]) if name.startswith("characteristics") else ():
            if match := re.fullmatch(r"([^:]+?) *: *(.*)", cell):
                trait = traits[match[1] + ":ch2" * name.endswith("ch2")]
                trait[sample] = f"{trait[sample]}; {match[2]}" if sample in trait else match[2]
    check_shape(request.path, len(samples), len(traits))
    columns = [[trait.get(at, "") for at in range(len(samples))] for trait in traits.values()]
    named = dict(zip(distinct([*traits, *names]), [*columns, *rows], strict=True))
    return _Notes.of(pd.DataFrame(named), request)
