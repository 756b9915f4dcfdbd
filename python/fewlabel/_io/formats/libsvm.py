"""Reads the libsvm format, through scikit-learn."""

import io
import re

from fewlabel._base.messages import refusal
from fewlabel._io import limits
from fewlabel._io.cells import as_text
from fewlabel._io.formats.arrays import marked_notes
from fewlabel._io.formats.streams import InputFile
from fewlabel._io.raw.matrix import Matrix
from fewlabel._io.request import Request

_ROW_START = re.compile(r"\s*([-+\d.,]+\s+)?(qid:\d+\s+)?\d+:[-+\d.eE]+(\s+\d+:|\s*#|\s*$)")


def matches(file: InputFile) -> bool:
    """Such files often have no extension. A row of zeros is only its label, and proves nothing."""
    rows = [line for line in file.head if ":" in line or len(line.split(maxsplit=1)) > 1]
    rows = [row for row in rows if not row.startswith("#")]
    return bool(rows) and all(map(_ROW_START.match, rows[:2]))


def read(file: InputFile, request: Request) -> Matrix:
    from sklearn.datasets import load_svmlight_file  # Slow to import, and only needed here.

    path, stream = request.path, io.BytesIO()
    if request.target is not None and request.labels is None:
        raise refusal("{} is in the libsvm format, which marks its labels. Omit {target}.", path)
    stream.writelines(map(str.encode, file.lines))
    stream.seek(0)
    try:
        X, labels = load_svmlight_file(stream, multilabel=True, zero_based=True)
    except (ValueError, OverflowError) as error:
        if isinstance(error, OverflowError):
            limits.check_shape(path, 1, 2**31)
        line = stream.getvalue().count(b"\n", 0, stream.tell() - 1) + 1
        raise ValueError(
            f"Line {line} of {path} is not in the libsvm format. Write a number as the label, "
            "then index:value pairs with rising indices, such as '1 3:0.5 7:2'."
        ) from None
    if not X.shape[0]:
        raise ValueError(f"{path} is empty.")
    first, end = (0 if (X.indices == 0).any() else 1), X.shape[1]
    if request.features is not None:  # A column that no row mentions holds zeros.
        indices = [int(name) for name in request.features if name.isdecimal()]
        first, end = min(indices, default=1), max(indices, default=1) + 1
    limits.check_shape(path, X.shape[0], end - first, X.nnz)
    X.resize(X.shape[0], end)
    header = list(map(str, range(first, end)))
    if not header:
        raise ValueError(f"{path} has labels but no index:value pairs.")
    cells = [request.separator.join(map(as_text, label)) for label in labels]
    notes = {"": cells} if request.wants_own_labels and any(cells) else {}
    matrix = Matrix.of(X[:, first:], request, marked_notes(notes, "", request), None)
    matrix.header, matrix.rows_are = header, "samples"
    return matrix
