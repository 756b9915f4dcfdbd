"""Reads one matrix of an .h5ad file, and its notes on the cells, through anndata."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from fewlabel._base.file_matrix import FileMatrix
from fewlabel._base.wording import listed
from fewlabel._io.readers.arrays import checked_sparse
from fewlabel._io.readers.assay import build_assay
from fewlabel._io.readers.frame import Frame
from fewlabel._io.readers.hdf5 import checked, open_hdf5, stored
from fewlabel._io.readers.limits import check_shape
from fewlabel._io.readers.request import Request
from fewlabel._io.readers.source import Source
from fewlabel._io.readers.streams import InputFile, from_extra, reported_as_damage

_KIND = "an .h5ad file"


def read(file: InputFile, request: Request) -> Source:
    anndata = from_extra("anndata", "anndata", path := file.path)
    parsing = partial(reported_as_damage, path, _KIND, quiet=f"anndata|{__name__}")
    with open_hdf5(content := stored(file), path, _KIND) as root:
        with parsing():
            has_raw = "raw/X" in root or "raw.X" in root
            layers = [*root.get("layers", ()), *["raw"] * has_raw]
            has_table = request.layer in layers if request.layer else "X" in root
            is_old = hasattr(root["obs"], "dtype")
        if not has_table:
            advice = f"Pass one of {listed(layers, 12)} to `layer`." if layers else "It has only X."
            advice = advice if layers or request.layer else "Save it with its matrix."
            raise ValueError(f"{path} has no matrix named {request.layer or 'X'!r}. {advice}")
        with parsing():
            if is_old:
                X, obs, var, obsm = _old_parts(partial(anndata.read_h5ad, content), root, request)
            else:
                X, obs, var = _parts(anndata.io.read_elem, root, request, isinstance(content, Path))
                obsm = {} if request.show is None else _embeddings(root, path)
            embeddings = {
                name: np.asarray(part[:, :2], dtype=float)
                for name, part in obsm.items()
                if _is_embedding(part, len(obs))
            }
            if not isinstance(X, FileMatrix):
                X = checked_sparse(X) if sparse.issparse(X) else np.asarray(X)
            notes = Frame.of(obs.reset_index(allow_duplicates=True), request)
            texts = (column.tolist() for _, column in var.items() if column.dtype.kind == "O")
            namings = [var.index.tolist(), *texts]
    if request.is_for_labels:
        return notes
    matrix = build_assay(X, obs.index.tolist(), namings, request)
    matrix.notes, matrix.embeddings = notes, embeddings
    return matrix


def _parts(read_part: Any, root: Any, request: Request, is_on_disk: bool) -> tuple[Any, Any, Any]:
    """``read_h5ad`` would also read every other layer, graph and embedding."""
    table, genes = f"layers/{request.layer}" if request.layer else "X", "var"
    if table not in root:
        table, genes = "raw/X", "raw/var"
    obs, var = (checked(root, name, request.path) for name in ("obs", genes))
    X = checked(root, table, request.path, is_loaded=False)
    n_rows, n_columns = map(int, X.shape if hasattr(X, "shape") else X.attrs["shape"])
    check_shape(request.path, n_rows, n_columns, 0)
    left = FileMatrix.of(X) if is_on_disk and request.most_loaded is not None else None
    if left is None or left.n_stored <= (request.most_loaded or 0):
        left = read_part(checked(root, table, request.path))
    return left, read_part(obs), read_part(var)


def _embeddings(root: Any, path: Path) -> dict[str, Any]:
    return dict(checked(root, "obsm", path, is_loaded=False)) if "obsm" in root else {}


def _is_embedding(part: Any, n_rows: int) -> bool:
    is_array = hasattr(part, "dtype") and not sparse.issparse(part) and part.dtype.kind in "iuf"
    return is_array and len(part.shape) == 2 and part.shape[0] == n_rows and part.shape[1] >= 2


def _old_parts(read_whole: Any, root: Any, request: Request) -> tuple[Any, Any, Any, Any]:
    """A file from before anndata 0.7 keeps its categories elsewhere, and must be read whole."""
    for name in root:
        checked(root, name, request.path)
    whole = read_whole()
    check_shape(request.path, whole.n_obs, whole.n_vars, 0)
    if request.layer and request.layer not in whole.layers:
        return whole.raw.X, whole.obs, whole.raw.var, whole.obsm
    X = whole.layers[request.layer] if request.layer else whole.X
    return X, whole.obs, whole.var, whole.obsm
