"""Reads the .h5 file that 10x Genomics' Cell Ranger writes."""

from typing import Any

import pandas as pd
from scipy import sparse

from fewlabel._base.file_matrix import checked_sparse
from fewlabel._io.errors import reported_as_damage
from fewlabel._io.formats.hdf5 import checked, open_hdf5, stored
from fewlabel._io.formats.streams import InputFile
from fewlabel._io.limits import check_shape
from fewlabel._io.raw.frame import Frame
from fewlabel._io.raw.matrix import Matrix
from fewlabel._io.request import Request

_KIND = "a 10x .h5 file"
_GENES = {"name": "features/name", "id": "features/id", "feature_type": "features/feature_type"}
_OLD_GENES = {"name": "gene_names", "id": "genes"}


def read(file: InputFile, request: Request) -> Matrix:
    path = file.path
    with open_hdf5(stored(file), path, _KIND) as root, reported_as_damage(path, _KIND):
        # Before version 3, each genome had a matrix of its own, on the same cells.
        groups = [root[name] for name in root if f"{name}/barcodes" in root]
        parts = [_genome(checked(group, path), request) for group in groups]
    if not parts:
        raise ValueError(
            f"{path} holds no matrix from Cell Ranger. Name its filtered_feature_bc_matrix.h5. If "
            "this is an AnnData, rename it to .h5ad. Save any other table as Parquet or CSV."
        )
    matrices, cells, genes = zip(*parts, strict=True)
    if any(each != cells[0] for each in cells):
        raise ValueError(f"The genomes of {path} have different cells. Name the raw matrix's file.")
    X = sparse.hstack(matrices, format="csr") if parts[1:] else matrices[0]
    rows = Frame.indexed(pd.DataFrame(index=pd.Index(cells[0], dtype=object)), request)
    columns = Frame.of(pd.concat(genes), request)
    return Matrix.of(X, request, rows, columns, rows_are="samples", is_assay=True)


def _genome(group: Any, request: Request) -> tuple[Any, list[bytes], pd.DataFrame]:
    n_genes, n_cells = map(int, group["shape"])
    check_shape(request.path, n_cells, n_genes, 0)
    # Genes by cells in compressed columns are cells by genes in compressed rows.
    arrays = tuple(group[name][:] for name in ("data", "indices", "indptr"))
    X = checked_sparse(sparse.csr_array(arrays, (n_cells, n_genes)))
    places = _GENES if "features" in group else _OLD_GENES
    genes = {name: group[place][:].tolist() for name, place in places.items() if place in group}
    return X, group["barcodes"][:].tolist(), pd.DataFrame(genes, dtype=object)
