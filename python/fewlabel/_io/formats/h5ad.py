"""Reads one matrix of an AnnData, and its notes on cells and genes, through anndata."""

from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from fewlabel._base.file_matrix import FileMatrix, checked_sparse
from fewlabel._base.messages import Message
from fewlabel._base.wording import listed
from fewlabel._io.errors import UnreadableError, from_extra, reported_as_damage
from fewlabel._io.formats.hdf5 import checked, open_hdf5, stored
from fewlabel._io.formats.streams import InputFile
from fewlabel._io.limits import check_shape
from fewlabel._io.raw.frame import Frame
from fewlabel._io.raw.matrix import Matrix
from fewlabel._io.raw.source import Source
from fewlabel._io.request import Request

_KIND = "an AnnData"


def read(file: InputFile, request: Request) -> Source:
    anndata = from_extra("anndata", "anndata", path := file.path)
    content = path if path.is_dir() else stored(file)
    parsing = partial(reported_as_damage, path, _KIND, quiet=f"anndata|zarr|{__name__}")
    with _opened(content, path) as root, parsing():
        # Before anndata 0.7, the categories were kept elsewhere, so all must be read.
        if hasattr(root["obs"], "dtype"):
            checked(root, path)
            return _of_whole(anndata.read_h5ad(content), request)

        def load(name: str) -> Any:
            """``read_h5ad`` would also read every other layer, graph and embedding."""
            return anndata.io.read_elem(checked(root[name], path))

        obs = load("obs")
        if request.is_for_labels:
            return Frame.indexed(obs, request)
        places = _matrices(root)
        place = places[_choose_layer(list(places), request)]
        part = checked(root[place], path, is_loaded=False)
        n_rows, n_columns = part.shape if hasattr(part, "shape") else part.attrs["shape"]
        check_shape(path, max(n_rows, n_columns), min(n_rows, n_columns), 0)
        X = (content is path and path.is_file() and FileMatrix.of(part)) or load(place)
        var = load("raw/var" if place == "raw/X" else "var")
        return _matrix(X, obs, var, root.get("obsm", {}), request)


def _opened(content: Any, path: Path) -> Any:
    if not path.is_dir():
        return open_hdf5(content, path, _KIND)
    with reported_as_damage(path, _KIND):
        return nullcontext(from_extra("zarr", "anndata", path).open_group(path, mode="r"))


def _of_whole(data: Any, request: Request) -> Source:
    if request.is_for_labels:
        return Frame.indexed(data.obs, request)
    holders = {"X": data} | ({} if data.raw is None else {"raw": data.raw})
    layers = {name: data.layers[name] for name in data.layers if name}
    layer = _choose_layer([*holders, *layers], request)
    holder = holders.get(layer, data)
    return _matrix(layers.get(layer, holder.X), data.obs, holder.var, data.obsm, request)


def _matrix(X: Any, obs: Any, var: Any, obsm: Any, request: Request) -> Matrix:
    X = checked_sparse(X) if sparse.issparse(X) else X
    embeddings = {} if request.show is None else _embeddings(obsm, len(obs))
    cells, genes = Frame.indexed(obs, request), Frame.indexed(var, request)
    return Matrix.of(X, request, cells, genes, embeddings=embeddings, is_assay=True)


def _matrices(root: Any) -> dict[str, str]:
    """Return where each layer is."""
    places = {"X": "X", "raw": "raw/X"}
    places |= {name: f"layers/{name}" for name in root.get("layers", ())}
    return {
        name: place
        for name, place in places.items()
        if place in root and root[place].attrs.get("encoding-type") != "null"
    }


def _choose_layer(layers: list[str], request: Request) -> str:
    layer = request.layer or (layers[0] if len(layers) == 1 else "X")
    if not layers:
        alone = "{} has notes on cells, but no matrix. Name the table, and pass this to {labels}."
        raise UnreadableError(Message(alone, request.path))
    if layer not in layers:
        absent = "{} has no matrix named {!r}. Pass one of {} to {layer}."
        raise UnreadableError(Message(absent, request.path, layer, listed(layers, 12)))
    return layer


def _embeddings(obsm: Any, n_rows: int) -> dict[str, Any]:
    def fits(part: Any) -> bool:
        is_array = hasattr(part, "dtype") and not sparse.issparse(part) and part.dtype.kind in "iuf"
        return is_array and len(part.shape) == 2 and part.shape[0] == n_rows and part.shape[1] >= 2

    return {name: np.asarray(obsm[name][:, :2], dtype=float) for name in obsm if fits(obsm[name])}
