from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.io import savemat

from fewlabel import read_table
from fewlabel._cli.reading import describe_cells
from fewlabel._io import limits
from fewlabel._io.request import Request
from fewlabel._io.table.read import read_request

X = np.array([[1.5, 0, 0, 0], [0, np.nan, 0, 0], [0, 0, 0, 0], [0, 2, 0, 7]])
HEADER = "@relation r\n" + "".join(f"@attribute {name} real\n" for name in "1234")
ARFF = HEADER + "@attribute class {a,b}\n@data\n{0 1.5}\n{1 ?, 4 b}\n{}\n{3 7, 1 2, 4 b}\n"


@pytest.fixture(params=["t.svm", "t.arff", "t.mat", "csr.npz", "csc.npz", "coo.npz"])
def path(request, write):
    write("t.svm", "1 1:1.5\n2 2:nan\n1\n2 2:2 4:7\n")
    write("t.arff", ARFF)
    savemat("t.mat", {"X": sparse.csc_array(X)})
    for layout in ("csr", "csc", "coo"):
        sparse.save_npz(layout, sparse.coo_array(X).asformat(layout))
    return Path(request.param)


def test_a_table_that_fits_is_dense_for_python_callers(path):
    pd.testing.assert_frame_equal(read_table(path).X, pd.DataFrame(X, columns=list("1234")))


def test_the_command_line_gets_it_sparse(path):
    table = read_request(Request(path, drop=["3"], keeps_sparse=True), needs_labels=False)
    assert set(table.X.dtypes) == {pd.SparseDtype(float, 0)}
    assert_array_equal(table.X.sparse.to_dense(), X[:, [0, 1, 3]])
    assert describe_cells(table.X) == ["1 missing cell, in 1 column ('2')."]


@pytest.mark.parametrize("layout", ["csr", "csc"])
def test_a_row_of_totals_is_found_in_either_layout(write, layout):
    counts = np.random.default_rng(0).poisson(1, (9, 3))
    sparse.save_npz("t.npz", sparse.csr_array(np.r_[counts, [counts.sum(0)]]).asformat(layout))
    with pytest.warns(UserWarning, match="Row 10 looks like totals"):
        read_request(Request(Path("t.npz"), keeps_sparse=True), needs_labels=False)


def test_the_limit_counts_stored_values(path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 9)
    assert_array_equal(read_table(path).X.sparse.to_coo().toarray(), X)
    with pytest.raises(ValueError, match="has categories, such as column '3'"):
        read_table(path, categorical=["3"])
    monkeypatch.setattr(limits, "MAX_CELLS", 3)
    with pytest.raises(ValueError, match="more than 3 cells"):
        read_table(path)


def test_a_word_in_a_large_sparse_file_is_named(write, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 9)
    with pytest.raises(ValueError, match="Column '4' holds 'many' on line 11"):
        read_table(write("t.arff", ARFF.replace("3 7", "3 many")))


def test_labels_may_stand_beside_scipys_arrays_and_float32_stays(write):
    sparse.save_npz("t.npz", sparse.csr_array(X, dtype=np.float32))
    with np.load("t.npz") as parts:
        np.savez("whole.npz", **parts, y=list("abab"))
    table = read_request(Request(Path("whole.npz"), keeps_sparse=True), needs_labels=True)
    assert table.given == list("abab")
    assert set(table.X.dtypes) == {pd.SparseDtype(np.float32, 0)}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"indices": [0, 1, 1, 99]}, "damaged"),
        ({"indptr": [0, 3, 1, 2, 0]}, "damaged"),
        ({"shape": [10**9, 4]}, "5,000,000 rows"),
    ],
)
def test_a_damaged_matrix_is_refused(write, changes, cause):
    sparse.save_npz("t.npz", sparse.csr_array(X))
    with np.load("t.npz") as parts:
        np.savez("damaged.npz", **{**parts, **changes})
    with pytest.raises(ValueError, match=cause):
        read_table("damaged.npz")
