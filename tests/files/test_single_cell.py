"""AnnData, 10x and Matrix Market files."""

import tracemalloc
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.io import mmwrite

from fewlabel import read_table
from fewlabel._base.file_matrix import FileMatrix
from fewlabel._io.request import Request
from fewlabel._io.table.read import read_request
from fewlabel._preprocessing.matrix import dense
from files.writers import COUNTS, GENES, NOTES, annotated, ten_x, ten_x_h5

X = sparse.csr_matrix(COUNTS, dtype=np.float32)
pytestmark = pytest.mark.usefixtures("write")


def test_a_layer_or_the_raw_matrix_is_chosen():
    data = annotated(X, NOTES, GENES, layers={"counts": 2 * X})
    data.raw = annotated(3 * X[:, :5], NOTES, GENES[:5])
    data.write_h5ad("t.h5ad")
    assert set(read_table("t.h5ad").X.dtypes) == {pd.SparseDtype(np.float32, 0)}
    assert_array_equal(read_table("t.h5ad", layer="counts").X, 2 * COUNTS)
    raw = read_table("t.h5ad", layer="raw").X
    assert (raw.to_numpy().tolist(), list(raw)) == ((3 * COUNTS[:, :5]).tolist(), GENES[:5])
    with pytest.raises(ValueError, match=r"'count'\. Pass one of 'X', 'raw', 'counts' to `layer`"):
        read_table("t.h5ad", layer="count")


def test_notes_on_cells_take_roles_before_genes_and_are_never_features():
    obs = NOTES.assign(G0=pd.array([1, None, 2] * 8), depth=1.5)
    annotated(X, obs, GENES).write_h5ad("t.h5ad")
    table = read_table("t.h5ad", "G0", drop=["depth", "G1"])
    assert (table.given[:3], list(table.X)) == (["1", "", "2"], ["G0", *GENES[2:]])
    with pytest.raises(ValueError, match="The columns are 'id', 'dx', 'run', 'patient'"):
        read_table("t.h5ad", "cell_type")
    with pytest.raises(ValueError, match="'depth' is a note on the samples"):
        read_table("t.h5ad", categorical=["depth"])


def test_a_file_from_before_anndata_0_7():
    with h5py.File("t.h5ad", "w") as root:
        root["X"], root["raw.X"] = COUNTS[:2, :2], 2 * COUNTS[:2, :2]
        root["obs"] = np.array([("p", 1), ("q", 0)], [("index", "S1"), ("dx", "i1")])
        root["var"] = root["raw.var"] = np.array(
            [("a", 1), ("b", 2)], [("index", "S1"), ("n", int)]
        )
        root["uns/dx_categories"] = np.array(["ALL", "AML"], "S")
    table = read_table("t.h5ad", "dx", layer="raw")
    assert (table.ids, table.given, list(table.X)) == (["p", "q"], ["AML", "ALL"], ["a", "b"])
    assert_array_equal(table.X, 2 * COUNTS[:2, :2])


def test_a_large_sparse_file_is_copied_only_once():
    n_rows, n_columns, filled = 3000, 500, 400
    indices = np.tile(np.arange(filled, dtype=np.int32), n_rows)
    parts = np.ones(len(indices), np.float32), indices, np.arange(n_rows + 1) * filled
    big, cells = sparse.csr_matrix(parts, (n_rows, n_columns)), map(str, range(n_rows))
    obs, genes = pd.DataFrame(index=list(cells)), list(map(str, range(n_columns)))
    annotated(big, obs, genes, layers={"other": big}).write_h5ad("t.h5ad")
    tracemalloc.start()
    try:
        assert read_table("t.h5ad").X.shape == big.shape
        assert tracemalloc.get_traced_memory()[1] < 2.9 * (big.data.nbytes + indices.nbytes)
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(("name", "matrix"), [("t.h5ad", "X"), ("t.h5", "matrix")])
@pytest.mark.parametrize(
    ("part", "new", "cause"),
    [
        ("indices", {"data": np.full(X.nnz, 99)}, "damaged"),
        ("indptr", {"data": np.r_[0, 9, np.zeros(23, int)]}, "damaged"),
        ("data", {"shape": (10**10,), "dtype": "f4", "chunks": True}, "250,000,000 cells"),
        ("data", {"shape": (X.nnz,), "dtype": "f4", "external": "other"}, "in another file"),
        ("data", None, "damaged"),
    ],
)
def test_a_damaged_matrix_is_refused(name, matrix, part, new, cause):
    annotated(X, NOTES, GENES).write_h5ad("t.h5ad")
    ten_x_h5("t.h5")
    with h5py.File(name, "r+") as root:
        del root[matrix][part]
        if new:
            root[matrix].create_dataset(part, **new)
    with pytest.raises(ValueError, match=cause):
        read_table(name)


def test_another_kind_of_h5_file_is_told_apart():
    annotated(X, NOTES, GENES).write_h5ad("t.h5")
    with pytest.raises(ValueError, match=r"no matrix from Cell Ranger.* rename it to \.h5ad"):
        read_table("t.h5")


def test_repeated_symbols_are_numbered_as_in_scanpy_and_only_genes_are_read():
    kinds = ["Gene Expression"] * 3 + ["Antibody Capture"]
    ten_x(Path("10x"), COUNTS[:, :4], ["TBCE", "CD3E", "TBCE", "CD3E"], kinds)
    with pytest.warns(UserWarning, match="Only the genes of 10x are read, not its 'Antibody"):
        table = read_table("10x")
    assert list(table.X) == ["TBCE", "CD3E", "TBCE-1"]
    assert_array_equal(table.X, COUNTS[:, :3])


@pytest.mark.parametrize("name", ["10x", "t.h5", "t.h5ad"])
def test_a_model_may_know_the_genes_by_their_ids(name):
    ten_x(Path("10x"))
    ten_x_h5("t.h5")
    var = pd.DataFrame({"gene_ids": [f"ENSG{at}" for at in range(12)]}, GENES)
    annotated(X, NOTES, var).write_h5ad("t.h5ad")
    assert_array_equal(read_table(name, features=["ENSG3", "ENSG1"]).X, COUNTS[:, [3, 1]])


def test_one_of_several_matrices_in_a_folder_is_named_by_its_file():
    ten_x(Path("geo"), start="GSM1_")
    assert list(read_table("geo").X) == GENES
    ten_x(Path("geo"), 2 * COUNTS, start="GSM2_")
    assert_array_equal(read_table("geo/GSM2_matrix.mtx.gz").X, 2 * COUNTS)
    with pytest.raises(ValueError, match=r"several matrices: 'GSM1_matrix\.mtx\.gz'"):
        read_table("geo")


@pytest.mark.parametrize(
    ("name", "edit", "cause"),
    [
        ("matrix.mtx", None, "is a folder without a matrix.mtx"),
        ("genes.tsv", None, "no list of genes"),
        ("barcodes.tsv", lambda text: text[:-4], "has 23 lines and genes.tsv 12, .* 12 by 24"),
        ("matrix.mtx", lambda text: text[:-40], "cut short, damaged"),
        ("matrix.mtx", lambda text: text[:-1] + "x", "cut short, damaged"),
        ("matrix.mtx", lambda text: text.replace("\n1 1 ", "\n99 1 "), "cut short, damaged"),
        ("matrix.mtx", lambda text: text.replace("\n1 1 ", "\n1 1 0,"), "cut short, damaged"),
        ("matrix.mtx", lambda text: text.replace("12 24 ", "12 24 99999"), "declares more"),
    ],
)
def test_a_wrong_folder_names_its_cause(name, edit, cause):
    ten_x(Path("10x"), end="")
    path = Path("10x", name)
    path.write_text(edit(path.read_text())) if edit else path.unlink()
    with pytest.raises(ValueError, match=cause):
        read_table("10x")


def test_a_count_may_have_an_exponent(write):
    text = "%%MatrixMarket matrix coordinate integer general\n%metadata_json: {}\n2 1 1\n2 1 1e+05"
    assert read_table(write("t.mtx", text)).X.to_numpy().tolist() == [[0, 100_000]]


@pytest.mark.parametrize("form", [sparse.coo_array, np.asarray])
def test_a_lone_matrix_takes_labels_by_the_numbers_of_its_rows(write, form):
    mmwrite("t.mtx", form(COUNTS))
    table = read_table("t.mtx", labels=write("y.csv", "row,dx\n2,b\n1,a\n"))
    assert_array_equal(table.X, COUNTS)
    assert (table.given[:3], list(table.X)[:2]) == (["a", "b", ""], ["1", "2"])
    assert_array_equal(read_table("t.mtx", features_in_rows=True).X, COUNTS.T)
    with pytest.raises(ValueError, match="counts rows from 0"):
        read_table("t.mtx", labels=write("y.csv", "row,dx\n0,b\n1,a\n"))


def lines(*columns, mark="\t"):
    return "".join(mark.join(map(str, row)) + "\n" for row in zip(*columns, strict=True))


IDS, CELLS = [f"E{at}" for at in range(12)], list(NOTES.index)
FROM_R = '"","x"\n' + lines(range(1, 25), (f'"{cell}"' for cell in CELLS), mark=",")


@pytest.mark.parametrize(
    ("matrix", "cells", "genes"),
    [
        ("GSM1_counts.mtx", "GSM1_barcodes.tsv", "GSM1_genes.tsv"),
        ("GSM1_a.matrix.mtx", "GSM1_a.Barcodes.txt.gz", "GSE9_features.tsv"),
        ("cells_x_genes.mtx", "cells_x_genes.barcodes.txt", "cells_x_genes.genes.txt"),
        ("GSM1_raw_counts.mtx", "GSM1_cell_annotation.tsv", "GSM1_gene_info.tsv"),
        ("count_matrix.mtx", "cell_metadata.csv", "all_genes.csv"),
        ("quants_mat.mtx", "quants_mat_rows.txt", "quants_mat_cols.txt"),
    ],
)
def test_lists_beside_a_matrix_under_other_names(write, matrix, cells, genes):
    mmwrite(matrix, X.T if matrix.startswith("GSM") else X)
    write(cells, FROM_R if cells.endswith("csv") else lines(CELLS))
    header = "gene_id,gene_name\n" * genes.endswith("csv")
    write(genes, header + lines(IDS, GENES, mark="," if header else "\t"))
    for stray in f"._{matrix}", ".DS_Store", "GSM0_barcodes.tsv", "notes.txt":
        write(stray, lines(CELLS[::-1]))
    for path in matrix, ".":
        table = read_table(path)
        assert (table.ids, list(table.X)) == (CELLS, GENES)
        assert_array_equal(table.X, COUNTS)


def test_a_list_that_is_one_name_too_long_has_no_header(write):
    ten_x(Path("10x"), end="")
    write("10x/genes.tsv", "ID\tSYMBOL\n" + lines(IDS, GENES))
    assert list(read_table("10x").X) == GENES
    write("10x/barcodes.tsv", lines(["AAAC-1", *CELLS]))
    with pytest.raises(ValueError, match="has 25 lines"):
        read_table("10x")


def test_the_genomes_of_an_old_file_are_joined():
    ten_x_h5("t.h5", is_old=True)
    with h5py.File("t.h5", "r+") as root:
        root.copy("GRCh38", "mm10")
    assert_array_equal(read_table("t.h5").X, np.hstack([COUNTS, COUNTS]))


def test_a_file_without_x_gives_its_only_layer_or_serves_as_a_sheet(write):
    annotated(None, NOTES, GENES, layers={"counts": X}).write_h5ad("t.h5ad")
    assert_array_equal(read_table("t.h5ad").X, COUNTS)
    annotated(None, NOTES, GENES).write_h5ad("t.h5ad")
    with pytest.raises(ValueError, match=r"no matrix\. Name the table, and pass this to `labels`"):
        read_table("t.h5ad")
    path = write("t.csv", pd.DataFrame(COUNTS, NOTES.index, GENES).to_csv())
    assert read_table(path, "dx", id_column="id", labels="t.h5ad").given[:2] == ["ALL", "AML"]


def test_x_may_be_named_and_may_be_a_link():
    annotated(None, NOTES, GENES, layers={"a": X, "b": 2 * X}).write_h5ad("t.h5ad")
    with h5py.File("t.h5ad", "r+") as root:
        root.pop("X", None)
        root["X"] = h5py.SoftLink("/layers/b")
    assert_array_equal(read_table("t.h5ad", layer="X").X, 2 * COUNTS)


@pytest.mark.filterwarnings("ignore:.*lacks 1 of")
@pytest.mark.parametrize("form", [sparse.csr_matrix, np.asarray])
def test_a_file_that_lacks_a_gene_stays_on_the_disk(form):
    annotated(form(COUNTS), NOTES, GENES).write_h5ad("t.h5ad")
    wanted = [*GENES[:0:-1], "absent"]
    request = Request(Path("t.h5ad"), features=wanted, most_loaded=0)
    left = read_request(request, needs_labels=False).X
    assert isinstance(left, FileMatrix)
    assert left.columns == wanted
    assert_array_equal(dense(left[3:5]), np.c_[COUNTS[3:5, :0:-1], [np.nan] * 2])
