"""Reads GenePattern's GCT tables and CLS labels."""

from itertools import islice
from pathlib import Path

import pandas as pd

from fewlabel._base.messages import refusal
from fewlabel._base.wording import listed
from fewlabel._io.cells import MISSING, split
from fewlabel._io.errors import warn
from fewlabel._io.formats.delimited import split_rows
from fewlabel._io.formats.streams import InputFile
from fewlabel._io.limits import check_bytes, check_shape
from fewlabel._io.raw.frame import Frame
from fewlabel._io.raw.grid import Grid, build_grid
from fewlabel._io.raw.source import LabelCells
from fewlabel._io.request import Request


def read(file: InputFile, request: Request) -> Grid:
    path = request.path
    match [line.split() for line in islice(file.lines, 2)]:
        case [["#1.2"], [genes, samples]]:
            sizes = [genes, samples, "1", "0"]
        case [["#1.3"], [_, _, _, _] as sizes]:
            pass
        case _:
            sizes = [""]
    if not all(size.isdecimal() and len(size) < 20 for size in sizes):
        raise refusal(
            "{} is not a GCT file: line 1 must be #1.2 or #1.3, and line 2 its sizes. For a plain "
            "table, rename it to .tsv and pass {features_in_rows}.",
            path,
        )
    n_genes, n_samples, n_gene_notes, n_sample_notes = map(int, sizes)
    check_shape(path, n_samples, n_genes)
    grid = build_grid(split_rows(file, "\t", lines_read=2), request, "line")
    found = len(grid) - n_sample_notes, len(grid.header) - 1 - n_gene_notes
    if found != (n_genes, n_samples):
        raise ValueError(
            f"{path} declares {n_genes:,} features and {n_samples:,} samples, but holds "
            f"{found[0]:,} and {found[1]:,}. If it is not cut short, mend line 2."
        )
    notes = [split(row) for row in grid.rows[:n_sample_notes]]
    by_column = pd.DataFrame({cells[0]: cells for cells in notes}, range(len(grid.header)))
    del grid.rows[:n_sample_notes], grid.lines[:n_sample_notes]
    grid.column_notes, grid.rows_are = Frame.of(by_column, request), "features"
    grid.id_at, grid.unused = 0, set(range(1, 1 + n_gene_notes))
    return grid


def read_cls(path: Path, n_rows: int, request: Request) -> LabelCells:
    """Return the labels in the order of the samples, since a CLS file holds no ids."""
    lines = list(filter(None, map(str.strip, InputFile(path, request.encoding).lines)))
    if len(lines) < 3 or not lines[1].startswith("#") or lines[0].startswith("#"):
        raise ValueError(
            f"{path} is not a CLS file of classes. It needs three lines: the counts, "
            "# and the class names, and one label for each sample."
        )
    names, cells = lines[1][1:].split(), " ".join(lines[2:]).split()
    if len(cells) != n_rows:
        raise ValueError(
            f"{path} has {len(cells):,} labels, but {request.path} has {n_rows:,} samples. "
            "They are matched by order, so give each sample one, with ? for a blank."
        )
    if lines[0].split()[1:2] != [str(len(names))]:
        raise ValueError(
            f"Line 2 of {path} names {len(names)} classes, but line 1 counts otherwise. "
            "Mend the count, and write each name without spaces."
        )
    blanks = MISSING | {"-1"} if request.unlabeled is None else {request.unlabeled.lower()}
    parts = [cell.split(request.separator) for cell in cells]
    codes = dict.fromkeys(code for part in parts for code in part if code.lower() not in blanks)
    meaning = _class_names(list(codes), names, path)
    check_bytes(path, sum(len(meaning.get(code, code)) for part in parts for code in part))
    named = [request.separator.join(meaning.get(code, code) for code in part) for part in parts]
    return LabelCells(named, lambda row: f"label {row + 1} of {path}", name=request.target)


def _class_names(codes: list[str], names: list[str], path: Path) -> dict[str, str]:
    """Map the codes, listed in order of appearance, to the names on line 2."""
    if set(codes) <= set(names):
        return {}
    by_appearance = dict(zip(codes, names, strict=False))
    for first in (0, 1):
        by_number = {str(number): name for number, name in enumerate(names, first)}
        if set(codes) <= set(by_number) and (first == 0 or len(codes) == len(names)):
            if by_appearance[codes[0]] != by_number[codes[0]] or codes != sorted(codes, key=int):
                warn(
                    f"In {path}, {codes[0]} is read as {by_number[codes[0]]!r}, counting the names "
                    f"from {first}. GSEA pairs names and labels in order of appearance instead. "
                    "To be sure, write the names in place of the numbers."
                )
            return by_number
    if len(codes) != len(names) or not set(codes).isdisjoint(names):
        raise ValueError(
            f"The labels in {path} ({listed(codes)}) do not fit its classes ({listed(names)}). "
            "Write each label as a class's name, or as its number from 0."
        )
    return by_appearance
