"""Each limit, lowered to keep the files small, and small files that pass the real ones."""

import gzip
import io
import struct
import tracemalloc
from pathlib import Path
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
from openpyxl import Workbook
from scipy import sparse
from scipy.io import savemat

from fewlabel import read_table
from fewlabel._io import limits

X = np.arange(30).reshape(6, 5) % 4 + 0.5
Y = [1, 2, 3, 1, 2, 3]
ROWS = [["dx", *"abcde"], *([label, *row] for label, row in zip(Y, X.tolist(), strict=True))]
CSV = "".join(",".join(map(str, row)) + "\n" for row in ROWS)
SHEET = "xl/worksheets/sheet1.xml"


def mat(**arrays):
    savemat(stream := io.BytesIO(), arrays)
    return stream.getvalue()


def zipped(members, method=ZIP_DEFLATED):
    with ZipFile(stream := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def workbook(old=b"", new=b""):
    book = Workbook()
    for row in ROWS:
        book.active.append(row)
    book.save(stream := io.BytesIO())
    with ZipFile(stream) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    assert old in members[SHEET]
    return zipped(members | {SHEET: members[SHEET].replace(old, new)})


def npy_header(shape, descr="<f8"):
    header = {"descr": descr, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(stream := io.BytesIO(), header)
    return stream.getvalue()


def reshaped(content, old, new):
    """Change the shape that a MATLAB array declares."""
    return content.replace(struct.pack("=4i", 5, 8, *old), struct.pack("=4i", 5, 8, *new))


def arff(names, rows):
    return "@relation r\n" + "".join(f"@attribute {n} real\n" for n in names) + "@data\n" + rows


@pytest.fixture(params=["csv", "csv.gz", "xlsx", "arff", "svm", "gct", "mat", "npz"])
def read(request, write):
    """Reads the same table of 6 rows, 5 features and 3 classes from each format."""
    kind = request.param
    if kind == "npz":
        np.savez("t.npz", X=X, y=Y)
    elif kind == "mat":
        write("t.mat", mat(X=X, Y=Y))
    elif kind == "xlsx":
        write("t.xlsx", workbook())
    elif kind == "arff":
        write("t.arff", arff(ROWS[0], CSV.partition("\n")[2]))
    elif kind == "svm":
        line = "{} 1:{} 2:{} 3:{} 4:{} 5:{}\n"
        write("t.svm", "".join(line.format(*row) for row in ROWS[1:]))
    elif kind == "gct":
        lines = [["id", *"uvwxyz"], *zip(*ROWS, strict=True)]
        write("t.gct", "#1.3\n5 6 0 1\n" + "\n".join("\t".join(map(str, row)) for row in lines))
    else:
        write(f"t.{kind}", CSV)
    return lambda: read_table(f"t.{kind}", None if kind in ("svm", "mat", "npz") else "dx")


@pytest.mark.parametrize(
    ("limit", "value", "unit"),
    [
        ("MAX_ROWS", 5, "rows"),
        ("MAX_COLUMNS", 4, "columns"),
        ("MAX_CELLS", 29, "cells"),
        ("MAX_BYTES", 100, "bytes"),
        ("MAX_CLASSES", 2, "classes"),
    ],
)
def test_each_format_obeys_each_limit(read, monkeypatch, limit, value, unit):
    table = read()
    assert (table.X.to_numpy().tolist(), table.given) == (X.tolist(), list(map(str, Y)))
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(ValueError, match=f"more than {value} {unit}, which is the limit"):
        read()


@pytest.mark.parametrize(
    ("limit", "name", "unit"),
    [
        ("MAX_LINE_CHARACTERS", "t.csv", "characters a line"),
        ("MAX_WORKBOOK_BYTES", "t.xlsx", "bytes"),
        ("MAX_WORKBOOK_CELLS", "t.xlsx", "cells"),
    ],
)
def test_limits_of_one_format(write, monkeypatch, limit, name, unit):
    monkeypatch.setattr(limits, limit, 10)
    with pytest.raises(ValueError, match=f"more than 10 {unit}"):
        read_table(write(name, CSV if name == "t.csv" else workbook()), "dx")


@pytest.mark.parametrize("name", ["t.csv.gz", "t.npz"])
def test_the_limit_on_bytes_counts_them_unpacked(write, monkeypatch, name):
    zeros = np.zeros((1000, 100))
    write("t.csv.gz", "a,b\n" + "0,0\n" * zeros.size)
    np.savez_compressed("t.npz", X=zeros)
    monkeypatch.setattr(limits, "MAX_BYTES", 100_000)
    assert Path(name).stat().st_size < 10_000
    with pytest.raises(ValueError, match="more than 100,000 bytes"):
        read_table(name)


HUGE = {
    "columns.csv": (lambda: gzip.compress(b"a," * 3 * 10**6), "2,000,000 columns"),
    "sizes.gct": (lambda: "#1.2\n1000000\t1000000\n", "250,000,000 cells"),
    "index.svm": (lambda: "1 1:1\n2 2000000000:1\n", "2,000,000 columns"),
    "overflow.svm": (lambda: f"1 1:1\n2 {10**30}:1\n", "2,000,000 columns"),
    "dense.arff": (lambda: arff(range(20_000), "1\n" * 20_000), "250,000,000 cells"),
    "bzip2.npz": (lambda: zipped({"X.npy": b""}, ZIP_BZIP2), "packed by an unusual method"),
    "shape.mat": (lambda: reshaped(mat(X=X), X.shape, (10**6, 10**6)), "250,000,000 cells"),
    "sparse.mat": (lambda: mat(X=sparse.csc_matrix((10**7, 10**3))), "5,000,000 rows"),
    "labels.mat": (lambda: mat(X=X, Y=sparse.csc_matrix((10**6, 10**3))), "250,000,000 cells"),
    "far.xlsx": (lambda: workbook(b'r="F7"', b'r="XFD1048576"'), "20,000,000 cells"),
}


@pytest.mark.parametrize("name", HUGE)
def test_a_small_file_with_a_huge_table_is_refused_in_little_memory(write, name):
    content, cause = HUGE[name]
    assert Path(write(name, content())).stat().st_size < 1_000_000
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=cause):
            read_table(name)
        assert tracemalloc.get_traced_memory()[1] < 50_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("header", [npy_header((10**6, 10**6)), npy_header((9999, 9), "<U9999999")])
def test_an_array_that_only_declares_a_huge_size_is_refused(write, header):
    with pytest.raises(ValueError, match=r"000,000 bytes|cut short"):
        read_table(write("t.npz", zipped({"X.npy": header})))


def test_a_workbooks_declared_size_is_ignored(write):
    path = write("t.xlsx", workbook(b'"A1:F7"', b'"A1:XFD1048576"'))
    assert read_table(path, "dx").X.to_numpy().tolist() == X.tolist()


def test_a_formula_with_a_saved_result_is_read(write):
    path = write("t.xlsx", workbook(b"<v>0.5</v>", b"<f>1/2</f><v>0.5</v>"))
    assert read_table(path, "dx").X.to_numpy().tolist() == X.tolist()
