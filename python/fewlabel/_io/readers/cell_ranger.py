"""Reads the .h5 file that 10x Genomics' Cell Ranger writes."""

from typing import Any

from scipy import sparse

from fewlabel._io.readers.arrays import checked_sparse
from fewlabel._io.readers.assay import build_assay
from fewlabel._io.readers.hdf5 import checked, open_hdf5, stored
from fewlabel._io.readers.limits import check_shape
from fewlabel._io.readers.matrix import Matrix
from fewlabel._io.readers.request import Request
from fewlabel._io.readers.streams import InputFile, reported_as_damage

_KIND = "a 10x .h5 file"


def read(file: InputFile, request: Request) -> Matrix:
    path = file.path
    with open_hdf5(stored(file), path, _KIND) as root:
        with reported_as_damage(path, _KIND):  # Before version 3, each genome had its own matrix.
            found = [name for name in root if f"{name}/barcodes" in root]
        if len(found) != 1:
            raise ValueError(
                f"{path} holds {len(found) or 'no'} matrices from Cell Ranger, and must hold one. "
                "If it is an AnnData, rename it to .h5ad. If not, save the table as Parquet or CSV."
            )
        with reported_as_damage(path, _KIND):
            group = checked(root, found[0], path)

            def load(*names: str) -> Any:
                return tuple(group[name][:] for name in names)

            n_genes, n_cells = map(int, group["shape"])
            check_shape(path, n_cells, n_genes, 0)
            # Genes by cells in compressed columns are cells by genes in compressed rows.
            X = checked_sparse(
                sparse.csr_array(load("data", "indices", "indptr"), (n_cells, n_genes))
            )
            if "features" in group:
                *namings, kinds = load("features/name", "features/id", "features/feature_type")
            else:
                namings, kinds = load("gene_names", "genes"), ()
            (barcodes,) = load("barcodes")
    return build_assay(X, barcodes, namings, request, kinds)
