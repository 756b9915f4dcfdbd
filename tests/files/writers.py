"""Saves one table of counts in every format, with the format's own writer where Python has one."""

import csv
import gzip
import warnings
from io import BytesIO
from zipfile import ZipFile

import anndata
import biom
import h5py
import hdf5plugin
import numpy as np
import pandas as pd
import polars as pl
import xlwt
from scipy import sparse
from scipy.io import mmwrite

GENES = [f"G{number}" for number in range(12)]
_MEANS = np.tile([[9.0, 1.0] * 6, [1.0, 9.0] * 6], (12, 1))
COUNTS = np.random.default_rng(0).poisson(_MEANS)
NOTES = pd.DataFrame(
    {
        "dx": ["ALL", "AML", None, "ALL|AML", *["ALL", "AML"] * 5, *[None] * 10],
        "run": ["01", "01", "02", "02"] * 6,
        "patient": [f"P{row % 12}" for row in range(24)],
    },
    index=pd.Index([f"{row:03}" for row in range(24)], name="id"),
)
FRAME = NOTES.join(pd.DataFrame(COUNTS, NOTES.index, GENES))


def annotated(X, obs, genes, **parts):
    """Some releases of anndata cannot write the strings of pandas 3."""

    def plain(frame):
        frame = frame.set_axis(frame.index.astype(object))
        for name, column in frame.items():
            if column.dtype.kind == "O":
                codes, levels = pd.factorize(column.to_numpy(object))
                frame[name] = pd.Categorical.from_codes(codes, pd.Index(levels, dtype=object))
        return frame

    var = genes if isinstance(genes, pd.DataFrame) else pd.DataFrame(index=genes)
    return anndata.AnnData(X, plain(obs), plain(var), **parts)


def ten_x(folder, counts=COUNTS, genes=GENES, kinds=None, start="", end=".gz"):
    """Without ``end``, the form of Cell Ranger 2."""
    folder.mkdir(exist_ok=True)
    mmwrite(matrix := BytesIO(), sparse.coo_array(counts.T))
    features = [[f"ENSG{at}", name] for at, name in enumerate(genes)]
    for row, kind in zip(features, kinds or ["Gene Expression"] * len(genes), strict=True):
        row += [kind] * bool(end)
    for name, content in {
        "matrix.mtx": matrix.getvalue(),
        "barcodes.tsv": "\n".join(NOTES.index).encode(),
        "features.tsv" if end else "genes.tsv": "\n".join(map("\t".join, features)).encode(),
    }.items():
        (folder / f"{start}{name}{end}").write_bytes(gzip.compress(content) if end else content)


def ten_x_h5(path, is_old=False):
    matrix, ids = sparse.csc_array(COUNTS.T), [f"ENSG{at}" for at in range(12)]
    texts = {"barcodes": list(NOTES.index), "gene_names": GENES, "genes": ids}
    if not is_old:
        texts = {"barcodes": list(NOTES.index), "features/name": GENES, "features/id": ids}
        texts["features/feature_type"] = ["Gene Expression"] * 12
    with h5py.File(path, "w") as root:
        group = root.create_group("GRCh38" if is_old else "matrix")
        for name in ("data", "indices", "indptr", "shape"):
            group.create_dataset(name, data=getattr(matrix, name), compression="gzip")
        for name, values in texts.items():
            group[name] = np.array(values, dtype="S")


def old_workbook(rows):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            if not pd.isna(cell):
                sheet.write(row, column, cell)
    return book, sheet


def _xls(path):
    frame = FRAME.reset_index()
    old_workbook([list(frame), *frame.to_numpy().tolist()])[0].save(path)


def _strict(path):
    FRAME.to_excel(usual := BytesIO(), engine="xlsxwriter")
    with ZipFile(usual) as old, ZipFile(path, "w") as new:
        for name in old.namelist():
            xml = old.read(name).replace(b"<workbook ", b'<workbook conformance="strict" ')
            for part in (b"spreadsheetml", b"officeDocument", b"drawingml"):
                transitional = b"schemas.openxmlformats.org/%s/2006" % part
                xml = xml.replace(transitional, b"purl.oclc.org/ooxml/" + part)
            new.writestr(name, xml)


def _write_table(path):
    text = FRAME.to_csv(sep=" ", index_label=False, quoting=csv.QUOTE_NONNUMERIC)
    path.write_text(text.replace('""', "NA"))


def series_matrix():
    def line(key, cells):
        return "\t".join([key, *(f'"{cell}"' for cell in cells)]) + "\n"

    # GEO closes the gap where a sample lacks a characteristic, so the later ones move up.
    traits = [[f"{k}: {v}" for k, v in row.dropna().items()] + [""] for _, row in NOTES.iterrows()]
    values = FRAME[GENES].T.rename_axis("ID_REF").to_csv(sep="\t", quoting=csv.QUOTE_NONNUMERIC)
    return (
        line("!Series_title", ['Tumours of 5"'])
        + "\n"
        + line("!Sample_title", [f"biopsy {row}" for row in range(24)])
        + line("!Sample_geo_accession", NOTES.index)
        + "".join(line("!Sample_characteristics_ch1", [t[at] for t in traits]) for at in range(3))
        + f"!series_matrix_table_begin\n{values}!series_matrix_table_end\n"
    )


def _polars():
    columns = FRAME.reset_index().astype(object)
    return pl.DataFrame(columns.where(columns.notna(), None).to_dict("list"))


def _biom(path):
    notes = NOTES.fillna("").to_dict("records")
    table = biom.Table(COUNTS.T, GENES, list(NOTES.index), sample_metadata=notes)
    if "json" in path.name:
        return path.write_text(table.to_json("tests"))
    with h5py.File(path, "w") as root:
        table.to_hdf5(root, "tests")


def _zarr(path):
    with warnings.catch_warnings(action="ignore"):  # Of the coming version of Zarr.
        annotated(sparse.csr_matrix(COUNTS), NOTES, GENES).write_zarr(path)


def _zstd(path):
    data = annotated(sparse.csr_matrix(COUNTS), NOTES, GENES)
    data.write_h5ad(path, compression=hdf5plugin.FILTERS["zstd"])


def _h5ad(form):
    return lambda path: annotated(form(COUNTS), NOTES, GENES).write_h5ad(path)


_ID, _SHEET = {"id_column": "id"}, {"labels": "sheet.csv"}
_SIDEWAYS = {"features_in_rows": True}
# By file name, the writer and what reading needs besides the columns' roles.
WRITERS = {
    "t.csv": (FRAME.to_csv, _ID),
    "r.txt": (_write_table, {}),
    "t.xlsx": (lambda path: FRAME.to_excel(path, engine="xlsxwriter"), _ID),
    "strict.xlsx": (_strict, _ID),
    "t.xls": (_xls, _ID),
    "t.ods": (lambda path: FRAME.to_excel(path, engine="odf"), _ID),
    "t.parquet": (FRAME.to_parquet, {}),
    "genes.parquet": (FRAME[GENES].T.to_parquet, _SHEET | _SIDEWAYS),
    "polars.parquet": (lambda path: _polars().write_parquet(path), _ID),
    "t.feather": (FRAME.to_feather, {}),
    "polars.arrow": (lambda path: _polars().write_ipc(path), _ID),
    "t.h5ad": (_h5ad(sparse.csr_matrix), {}),
    "csc.h5ad": (_h5ad(sparse.csc_matrix), _ID),
    "dense.h5ad": (_h5ad(np.asarray), {}),
    "zstd.h5ad": (_zstd, {}),
    "t.zarr": (_zarr, {}),
    "genes.h5ad": (lambda path: annotated(COUNTS, NOTES, GENES).T.write_h5ad(path), _SIDEWAYS),
    "t.biom": (_biom, {}),
    "json.biom": (_biom, {}),
    "10x": (ten_x, _SHEET),
    "old-10x": (lambda path: ten_x(path, end=""), _SHEET | _ID),
    "t.h5": (ten_x_h5, _SHEET),
    "old.h5": (lambda path: ten_x_h5(path, is_old=True), _SHEET),
    "geo.txt.gz": (lambda path: path.write_bytes(gzip.compress(series_matrix().encode())), {}),
}
SPARSE = ["t.h5ad", "csc.h5ad", "10x", "old-10x", "t.h5", "old.h5"]
SPARSE += ["zstd.h5ad", "t.zarr", "t.biom", "json.biom"]
