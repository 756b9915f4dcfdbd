"""Fuzzes ``read_table`` with edits of a good file of each format. harness.py says how to run it.

An archive is edited inside and then packed again, so its checksums hold.
"""

import gzip
import re
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import atheris
import numpy as np
import openpyxl
import pandas as pd
from harness import refusal_allowed, run
from scipy import sparse
from scipy.io import mmwrite, savemat

with atheris.instrument_imports(include=["fewlabel"]):
    from fewlabel import read_table
    from fewlabel._io import limits

# With low limits, an allocation that escapes them stands out.
limits.MAX_ROWS = limits.MAX_COLUMNS = 10_000
limits.MAX_CELLS = limits.MAX_WORKBOOK_CELLS = 100_000
limits.MAX_BYTES = 10_000_000

CSV = "id,y,a,b\nr1,p,1.5,u\nr2,q,NA,v\nr3,p|q,-2e3,u\nr4,,4,v\n"
ARFF = "@relation r\n@attribute id string\n@attribute a real\n@attribute y {p,q}\n@data\n"
GCT = "Name\tNote\tr1\tr2\tr3\tr4\na\tx\t1\t2\t3\t4\nb\tx\t5\t6\t7\t8\n"
X, IDS = np.arange(8.0).reshape(4, 2), ["r1", "r2", "r3", "r4"]
FRAME = pd.read_csv(BytesIO(CSV.encode()), index_col="id")
GEO = (
    '!Series_title\t"t"\n!Sample_characteristics_ch1\t"y: p"\t"y: q"\n!series_matrix_table_begin\n'
    '"ID_REF"\t"r1"\t"r2"\n"a"\t1\t2\n!series_matrix_table_end\n'
)
PIECES = [
    *(b"", b"0", b"-1", b"1,5", b"1.000", b"1e999", b"nan", b"9" * 9, b"9" * 5000, b"y", b"id"),
    *(bytes([mark]) for mark in b"\n\r\t ,;|\"'{}%#?:\\\0\x1f\x1c"),
    *(text.encode() for text in "²٣\ufeff\u200b\u2028\xa0−İ"),  # noqa: RUF001
]
OPTIONS = [
    *({"target": "y"}, {"target": "y", "id_column": "id"}, {"target": "1"}, {"id_column": "1"}),
    *({"header": False}, {"features_in_rows": True}, {"drop": ["a"]}, {"categorical": ["a"]}),
    *({"features": ["a"]}, {"features": ["2", "1"]}, {"decimal": ","}, {"unlabeled": "p"}),
    *({"separator": "or"}, {"encoding": "utf-16"}, {"encoding": "cp1252"}, {"sheet": "Sheet"}),
    *({"group": "id"}, {"batch": "b"}),
]


def written(write, *arguments, **options):
    write(stream := BytesIO(), *arguments, **options)
    return stream.getvalue()


def workbook(stream):
    book = openpyxl.Workbook()
    for row in [["id", "y", "a"], ["r1", "p", 1.5], ["r2", "q", 7], [True, None, "#N/A"]]:
        book.active.append(row)
    book.save(stream)


def members(content):
    with ZipFile(BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


CELLS = np.array(["p", np.array(["p", "q"], dtype=object), "", np.array([1, 2])], dtype=object)
FILES = [
    ("t.csv", CSV.encode()),
    ("t.csv.gz", b"Title\n\n" + CSV.replace(",", ";").replace(".", ",").encode()),
    ("t.tsv", b"id\tr1\tr2\tr3\ny\tp\tq\t\na\t1\t2\t3\n"),
    ("t.arff", f"{ARFF}r1,1,p\n'r 2',?,q\n{{0 r3, 1 2}}\n".encode()),
    ("t.svm", b"1 1:0.5 3:2\n-1 qid:1 2:1 # note\n1,2 1:1\n"),
    ("t.gct", f"#1.2\n2\t4\n{GCT}".encode()),
    ("t.gct", f"#1.3\n1\t4\t1\t1\n{GCT}".encode()),
    ("labels.cls", b"4 2 1\n# p q\n0 1 0|1 ?\n"),
    ("labels.csv", b"id,y\nr1,p\nr2,q\nr9,p|q\n"),
    ("t.mat", written(savemat, {"X": X, "y": CELLS, "ids": IDS})),
    ("t.mat", written(savemat, {"X": sparse.csc_array(X), "y": np.eye(4, 3) > 0})),
    ("t.mat", written(savemat, {"X": sparse.csc_array(X), "y": IDS}, format="4")),
    ("t.npz", members(written(np.savez, X=X, y=IDS, ids=range(4), feature_names=["a", "b"]))),
    ("t.npz", members(written(np.savez, X=X.astype("f2"), y=np.eye(4, 3, dtype="i1")))),
    ("t.xlsx", members(written(workbook))),
    ("t.ods", members(written(FRAME.to_excel, engine="odf"))),
    ("t.parquet", written(FRAME.to_parquet, compression=None)),
    ("t.feather", written(FRAME.to_feather, compression="uncompressed")),
    ("t.mtx", written(mmwrite, sparse.coo_array(X))),
    ("r.txt", b'"y" "a"\n"r1" "p" 1.5\n"r2" NA 2\n'),
    ("geo.txt", GEO.encode()),
]


def edited(content, source):
    for _ in range(source.ConsumeIntInRange(0, 4)):
        at, kind = source.ConsumeIntInRange(0, len(content)), source.ConsumeIntInRange(0, 4)
        piece = source.PickValueInList(PIECES) if kind > 1 else source.ConsumeBytes(1)
        word = re.match(rb"[\w.]*", content[at:]).end()
        end = at + [1, 0, 0, word, source.ConsumeIntInRange(0, 60)][kind]
        content = content[:at] + piece + content[end:]
    return content


def edited_archive(stream, parts, source):
    sheets = [name for name in parts if "worksheets" in name or name == "content.xml"]
    chosen = source.PickValueInList([*parts, *sheets * 9])
    with ZipFile(stream, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, edited(content, source) if name == chosen else content)


def check(data):
    source = atheris.FuzzedDataProvider(data)
    name, content = source.PickValueInList(FILES)
    options = {}
    for _ in range(source.ConsumeIntInRange(0, 3)):
        options |= source.PickValueInList(OPTIONS)
    is_archive = isinstance(content, dict)
    content = written(edited_archive, content, source) if is_archive else edited(content, source)
    Path(name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    if name.startswith("labels"):
        Path("t.csv").write_text(CSV)
        name, options = "t.csv", {"labels": name, "id_column": "id", **options}
    with refusal_allowed():
        table = read_table(name, **options)
        assert table.X.size
        assert table.X.columns.is_unique
        assert all(kind == "category" or kind.type is np.float64 for kind in table.X.dtypes)
        assert not np.isinf(table.X.select_dtypes("number").to_numpy(float)).any()
        for column in (table.ids, table.y, table.given, table.batch, table.groups):
            assert column is None or len(column) == len(table.X)


if __name__ == "__main__":
    run(check)
