"""Chooses the reader for a file."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from fewlabel._io.readers.delimited import read_delimited
from fewlabel._io.readers.excel import read_excel
from fewlabel._io.readers.genepattern import read_gct
from fewlabel._io.readers.header import SEARCHED_ROWS
from fewlabel._io.readers.libsvm import looks_like_libsvm, read_libsvm
from fewlabel._io.readers.matlab import read_matlab
from fewlabel._io.readers.npz import read_npz
from fewlabel._io.readers.request import Request
from fewlabel._io.readers.source import Source
from fewlabel._io.readers.streams import read_lines
from fewlabel._io.readers.weka import read_arff

_EXCEL = (".xlsx", ".xlsm")
_LIBSVM = (".libsvm", ".svm", ".svmlight")
_FOREIGN = ".xls .xlsb .ods .numbers .zip .bz2 .xz .parquet .h5 .h5ad .npy .pkl .rds .sav .json"


def extension(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_source(request: Request) -> Source:
    path, kind = request.path, extension(request.path)
    if kind in _FOREIGN.split():
        raise ValueError(f"{path}: {kind} files are not read. Save the table as CSV or .xlsx.")
    if kind == ".cls":
        raise ValueError(f"{path} holds only labels. Name the table, and pass this to --labels.")
    if kind in _EXCEL:
        return read_excel(request)
    if request.sheet is not None:
        raise ValueError(f"{path} is not an Excel workbook. Omit --sheet.")
    if kind == ".mat":
        return read_matlab(request)
    if kind == ".npz":
        return read_npz(request)
    lines = read_lines(path, request.encoding)
    if kind == ".gct":
        return read_gct(lines, request)
    head = _head(lines, path)
    if kind not in (".arff", *_LIBSVM) and not looks_like_libsvm(head):
        return read_delimited(head, lines, request)
    if request.features_in_rows:
        raise ValueError(f"{path} is in a format with samples in rows. Omit --features-in-rows.")
    lines = chain(head, lines)
    return read_arff(list(lines), request) if kind == ".arff" else read_libsvm(lines, request)


def _head(lines: Iterator[str], path: Path) -> list[str]:
    """Take enough lines to tell the format by."""
    head, filled = [], 0
    while filled < SEARCHED_ROWS and (line := next(lines, None)) is not None:
        head.append(line)
        filled += not line.isspace()
    if not filled:
        raise ValueError(f"{path} is empty.")
    return head
