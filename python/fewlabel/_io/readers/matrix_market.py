"""Reads a Matrix Market file through SciPy: alone, or with the lists of a 10x folder."""

import re
from io import BytesIO
from pathlib import Path
from typing import Any

from scipy import sparse
from scipy.io import mminfo, mmread

from fewlabel._base.wording import listed
from fewlabel._io.readers.assay import build_assay
from fewlabel._io.readers.limits import check_shape
from fewlabel._io.readers.matrix import Matrix
from fewlabel._io.readers.request import Request
from fewlabel._io.readers.source import numbered
from fewlabel._io.readers.streams import InputFile, reported_as_damage

_KIND = "a Matrix Market file"
_HEAD_BYTES = 1 << 20
_NUMERALS = b"0123456789+-.eE \t\r\nNnAa"
_MATRIX = re.compile(r"(.*)matrix\.mtx(?:\.gz)?", re.IGNORECASE)  # GEO puts a name in front.


def read(file: InputFile, request: Request) -> Matrix:
    path = _matrix_in(file.path) if file.path.is_dir() else file.path
    barcodes, features = _beside(path, "barcodes"), _beside(path, "features", "genes")
    content = InputFile(path, request.encoding).content().getvalue()
    if barcodes is None and features is None and path == file.path:
        is_10x = b"%metadata_json" in content[:200]
        X = _matrix(content, path, is_turned=request.features_in_rows or is_10x)
        matrix = build_assay(X, numbered(X.shape[0]), [numbered(X.shape[1])], request)
        matrix.is_numbered = True
        return matrix
    if barcodes is None or features is None:
        absent = "barcodes.tsv" if barcodes is None else "features.tsv or genes.tsv"
        raise ValueError(f"{path} has no {absent} beside it. Put all three files in one folder.")
    ids, *_ = _columns(barcodes, request)
    gene_ids, *more = _columns(features, request)
    X = _matrix(content, path, is_turned=True)
    return build_assay(X, ids, [*more[:1], gene_ids], request, more[1] if more[1:] else ())


def _matrix_in(folder: Path) -> Path:
    paths = sorted(folder.iterdir(), reverse=True)  # So an unpacked copy replaces the packed one.
    found = {match[1]: path for path in paths if (match := _MATRIX.fullmatch(path.name))}
    if len(found) == 1:
        return found.popitem()[1]
    if found:
        names = listed(sorted(path.name for path in found.values()), 3)
        raise ValueError(f"{folder} holds several matrices: {names}. Name the file of one.")
    raise ValueError(
        f"{folder} is a folder without a matrix.mtx. Name a file, or a 10x folder such as "
        "filtered_feature_bc_matrix."
    )


def _beside(path: Path, *names: str) -> Path | None:
    start = (
        match[1] if (match := _MATRIX.fullmatch(path.name)) else path.name.split(".mtx")[0] + "_"
    )
    paths = (path.with_name(f"{start}{name}.tsv{end}") for name in names for end in ("", ".gz"))
    return next(filter(Path.exists, paths), None)


def _columns(path: Path, request: Request) -> list[tuple[str, ...]]:
    lines = filter(str.strip, InputFile(path, request.encoding).lines)
    rows = ([cell.strip().strip('"') for cell in line.split("\t", 3)] for line in lines)
    return list(zip(*rows, strict=False)) or [()]


def _matrix(content: bytes, path: Path, *, is_turned: bool) -> Any:
    with reported_as_damage(path, _KIND, quiet=f"scipy.io|{__name__}"):
        n_rows, n_columns, n_stored, *_ = mminfo(BytesIO(content))
        n_rows, n_columns = (n_columns, n_rows) if is_turned else (n_rows, n_columns)
        check_shape(path, n_rows, n_columns, n_stored)
        if n_stored > len(content):
            raise ValueError("it declares more than it holds")
        # SciPy reads a number up to its first odd character, so 1,5 and the integer 1e3 would be 1.
        # Such a character on a last line with no end even ends the process.
        comments = re.split(rb"\n\s*\d", content[:_HEAD_BYTES], maxsplit=1)[0]
        if odd := content.translate(None, _NUMERALS)[len(comments.translate(None, _NUMERALS)) :]:
            raise ValueError(f"{odd[:1].decode('latin-1')!r} stands among its numbers")
        header = re.sub(rb"(?i)(unsigned-)?integer", b"real", comments, count=1)
        X = mmread(BytesIO(b"".join([header, memoryview(content)[len(comments) :], b"\n"])))
    X = X.T if is_turned else X
    return sparse.csc_array(X) if sparse.issparse(X) else X  # A DataFrame is built by columns.
