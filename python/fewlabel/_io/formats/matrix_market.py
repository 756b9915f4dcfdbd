"""Reads a Matrix Market file through SciPy: alone, or with the lists of its cells and genes."""

import re
from io import BytesIO
from pathlib import Path
from typing import Any

from scipy.io import mminfo, mmread

from fewlabel._base.wording import listed
from fewlabel._io.errors import reported_as_damage
from fewlabel._io.formats.name_lists import files_in, lists_beside
from fewlabel._io.formats.streams import InputFile
from fewlabel._io.limits import check_shape
from fewlabel._io.raw.matrix import Matrix
from fewlabel._io.request import Request, extension

_HEAD_BYTES = 1 << 20
_NUMERALS = b"0123456789+-.eE \t\r\nNnAa"


def matches(file: InputFile) -> bool:
    return file.path.is_dir()


def read(file: InputFile, request: Request) -> Matrix:
    path = _matrix_in(file.path) if file.path.is_dir() else file.path
    content = InputFile(path).content().getvalue()
    X = _matrix(content, path)
    if lists := lists_beside(path, X.shape, request):
        rows, columns, rows_are = lists
    elif path != file.path:
        raise ValueError(f"{path} has no lists of barcodes and genes beside it. Put them there.")
    else:  # Cell Ranger marks its own.
        rows, columns, rows_are = (
            None,
            None,
            "features" if b"%metadata_json" in content[:200] else None,
        )
    return Matrix.of(X, request, rows, columns, rows_are=rows_are, is_assay=True)


def _matrix_in(folder: Path) -> Path:
    found = [path for path in files_in(folder) if extension(path) == ".mtx"]
    usual = [path for path in found if "matrix.mtx" in path.name.lower()]
    if len(usual or found) == 1:
        return (usual or found)[0]
    if found:
        names = listed([path.name for path in found], 3)
        raise ValueError(f"{folder} holds several matrices: {names}. Name the file of one.")
    raise ValueError(
        f"{folder} is a folder without a matrix.mtx. Name a file, or a 10x folder such as "
        "filtered_feature_bc_matrix."
    )


def _matrix(content: bytes, path: Path) -> Any:
    with reported_as_damage(path, "a Matrix Market file", quiet=f"scipy.io|{__name__}"):
        *shape, n_stored, _, _, _ = mminfo(BytesIO(content))
        check_shape(path, max(shape), min(shape), n_stored)
        if n_stored > len(content):
            raise ValueError("it declares more than it holds")
        # SciPy reads a number up to its first odd character, so 1,5 and the integer 1e3 would be 1.
        # Such a character on a last line with no end even ends the process.
        comments = re.split(rb"\n\s*\d", content[:_HEAD_BYTES], maxsplit=1)[0]
        if odd := content.translate(None, _NUMERALS)[len(comments.translate(None, _NUMERALS)) :]:
            raise ValueError(f"{odd[:1].decode('latin-1')!r} stands among its numbers")
        header = re.sub(rb"(?i)(unsigned-)?integer", b"real", comments, count=1)
        return mmread(BytesIO(b"".join([header, memoryview(content)[len(comments) :], b"\n"])))
