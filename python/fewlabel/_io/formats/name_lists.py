"""Finds the lists of cells and genes that lie beside a matrix, under any of their usual names."""

import re
from itertools import product
from pathlib import Path
from typing import Literal

import pandas as pd

from fewlabel._io.cells import distinct, numbered, split
from fewlabel._io.formats.delimited import split_rows
from fewlabel._io.formats.streams import InputFile
from fewlabel._io.headings import heads_features, heads_samples, run_together
from fewlabel._io.raw.frame import Frame
from fewlabel._io.request import Request, extension

Lists = tuple[Frame, Frame, Literal["samples", "features"] | None]
_CELLS = ["barcodes", "barcode", "cells", "cell", "cellnames", "samples"]
_GENES = ["features", "genes", "gene", "genenames", "peaks"]
_ROWS, _COLUMNS = ["rows", "rownames", "row"], ["cols", "colnames", "col", "columns"]
_OF_10X = ["barcodes", "features", "genes"]
_FILLERS = {"matrix", "mtx", "counts", "count", "all", "names", "ids", "metadata", "gz"}
_NO_NAMES = "x", "V1", "0"  # What R and pandas call a column that has none.
_EXTENSIONS = (".tsv", ".csv", ".txt", ".mtx_rows", ".mtx_cols")


def files_in(folder: Path) -> list[Path]:
    """Leave out hidden files, such as macOS adds, and a packed copy beside the unpacked one."""
    paths = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    return [path for path in paths if path.suffix != ".gz" or not path.with_suffix("").exists()]


def lists_beside(matrix: Path, shape: tuple[int, int], request: Request) -> Lists | None:
    """Return the notes on the matrix's rows and on its columns, and what its rows are."""
    genes, cells = _candidates(matrix, _GENES), _candidates(matrix, _CELLS)
    layouts: list[tuple[list[Path], list[Path], Literal["samples", "features"] | None]] = [
        (genes, cells, "features"),
        (cells, genes, "samples"),
        (_candidates(matrix, _ROWS), _candidates(matrix, _COLUMNS), None),
    ]
    lines = {path: _lines(path, request) for first, last, _ in layouts for path in first + last}
    for of_rows, of_columns, rows_are in layouts:
        for pair in product(of_rows, of_columns):
            notes = [_notes(lines[path], n, request) for path, n in zip(pair, shape, strict=True)]
            if notes[0] is not None and notes[1] is not None:
                return notes[0], notes[1], rows_are
    if not (usual := [path for path in cells + genes if _role(path) in _OF_10X]):
        return None
    if not (cells and genes):
        absent = "genes" if cells else "barcodes"
        raise ValueError(
            f"{matrix} has {usual[0].name} beside it, but no list of {absent} whose name begins "
            "like its own. Put all three files in one folder, and name them alike."
        )
    raise ValueError(
        f"{cells[0]} has {len(lines[cells[0]]):,} lines and {genes[0].name} "
        f"{len(lines[genes[0]]):,}, but the matrix has {shape[0]:,} by {shape[1]:,}. Each list "
        "needs a line for each cell or gene, and may have a header. Copy all three files again."
    )


def _words(path: Path) -> list[str]:
    words = re.findall(r"[^\W_]+", path.name.lower())
    return [word for word in words if word not in (*_FILLERS, "tsv", "csv", "txt")]


def _role(path: Path) -> str | None:
    """Return the last word of the name that says what is listed."""
    roles = [word for word in _words(path) if word in _CELLS + _GENES + _ROWS + _COLUMNS]
    return roles[-1] if roles else None


def _candidates(matrix: Path, roles: list[str]) -> list[Path]:
    """Return the lists in those roles that are not another sample's, the likeliest first."""
    own, beside = set(_words(matrix)), files_in(matrix.parent)
    others = {word for path in beside if extension(path) == ".mtx" for word in _words(path)} - own
    ranks = {}
    for path in beside:
        if extension(path) in _EXTENSIONS and (role := _role(path)) in roles:
            words = set(_words(path)) - {role}
            # Digits name a sample. All may share one list of genes, but never one of cells.
            is_own = all(map(str.isalpha, words - own))
            if words.isdisjoint(others) and (is_own or roles is _GENES):
                ranks[path] = len(words - own), -len(words), roles.index(role)
    return sorted(ranks, key=ranks.__getitem__)


def _lines(path: Path, request: Request) -> list[list[str]]:
    file = InputFile(path, request.encoding)
    is_from_r = '" "' in file.head[-1]
    rows = split_rows(file, "," if extension(path) == ".csv" else " " if is_from_r else "\t")
    return [split(row) for _, row in rows if row.strip()]


def _notes(lines: list[list[str]], count: int, request: Request) -> Frame | None:
    """Return None unless the list has that many lines, below any header."""
    if len(lines) not in (count, count + 1):
        return None
    notes = pd.DataFrame(lines[-count:], dtype=object)
    if len(lines) > count:
        # R gives the column of row names no heading.
        header = ([""] * notes.shape[1] + lines[0])[-notes.shape[1] :]
        if not any(
            heads_samples(name) or heads_features(name) or name in _NO_NAMES for name in header
        ):
            return None
    else:
        header = ["id", "symbol", "feature_type", *numbered(notes.shape[1])][: notes.shape[1]]
    notes.columns = distinct(header)
    if notes.shape[1] > 1 and notes.iloc[:, 0].str.isdecimal().all():  # It counts the lines.
        notes = notes.iloc[:, 1:]
    symbols = [name for name in notes if run_together(name) in ("symbol", "genename", "genesymbol")]
    return Frame.of(notes[[*symbols, *notes.columns.drop(symbols)]], request, id_at=0)
