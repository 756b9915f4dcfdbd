"""What the single-cell formats share: a matrix of cells by genes, with the names of both."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fewlabel._base.file_matrix import FileMatrix
from fewlabel._base.wording import listed
from fewlabel._io.readers.cells import as_text, cleaned
from fewlabel._io.readers.matrix import Matrix, MatrixOnDisk, as_values
from fewlabel._io.readers.request import Request
from fewlabel._io.readers.source import distinct
from fewlabel._io.readers.suspects import warn

_GENES = "Gene Expression"


def build_assay(
    X: Any, ids: Any, namings: Sequence[Any], request: Request, kinds: Any = ()
) -> Matrix:
    """``namings`` are the ways to name the genes, the usual one first. ``kinds`` are 10x's."""
    path, shape = request.path, (len(ids), len(namings[0]))
    if X.dtype.kind not in "biuf" or 0 in X.shape:
        raise ValueError(f"{path} must hold real numbers, but has {X.shape} of {X.dtype.name}.")
    if X.shape != shape or any(len(each) not in (0, shape[1]) for each in (*namings, kinds)):
        raise ValueError(
            f"{path} names {shape[0]:,} cells and {shape[1]:,} features, but its matrix has "
            f"{' by '.join(map('{:,}'.format, X.shape))}. Copy or save all of it again."
        )
    kinds, kept = np.array(list(map(as_text, kinds))), np.arange(shape[1])
    if _GENES in kinds and len(others := np.unique(kinds[kinds != _GENES])):
        warn(f"Only the genes of {path} are read, not its {listed(others.tolist())}.")
        X = X[:, kept := kept[kinds == _GENES]]
    # A model may know the genes by symbol or by id. Repeats are numbered as scanpy numbers them.
    wanted = set(request.features or ())
    headers = (
        distinct([cleaned(as_text(names[at])) for at in kept], lambda name, n: f"{name}-{n - 1}")
        for names in namings[: None if wanted else 1]
    )
    header = max(headers, key=lambda names: len(wanted.intersection(names)))
    kind, values = (MatrixOnDisk, X) if isinstance(X, FileMatrix) else (Matrix, as_values(X))
    return kind(request, header, values=values, ids=list(map(as_text, ids)), is_assay=True)
