"""One table, saved by each format's own writer."""

import gzip
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from fewlabel import read_table
from fewlabel._io import limits
from files.writers import COUNTS, GENES, NOTES, SPARSE, WRITERS

ROLES = {"target": "dx", "batch": "run", "group": "patient"}
# Damage to a text file may leave another valid table.
BINARY = ["t.xlsx", "t.xls", "t.ods", "t.parquet", "t.feather", "t.h5ad", "t.h5", "t.biom"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("formats")
    NOTES.to_csv(folder / "sheet.csv")
    for name, (save, _) in WRITERS.items():
        save(folder / name)
    return folder


@pytest.fixture
def read(folder, monkeypatch):
    monkeypatch.chdir(folder)
    return lambda name, path=None: read_table(path or name, **ROLES, **WRITERS[name][1])


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_table(read, name):
    table = read(name)
    assert_array_equal(table.X, COUNTS)
    assert (list(table.X), table.ids) == (GENES, list(NOTES.index))
    assert table.given == NOTES["dx"].fillna("NA" if name == "r.txt" else "").tolist()
    assert table.y[:4].tolist() == [{"ALL"}, {"AML"}, None, {"ALL", "AML"}]
    assert (table.batch, table.groups) == (list(NOTES["run"]), list(NOTES["patient"]))
    assert set(table.X.dtypes) == {pd.SparseDtype(float, 0) if name in SPARSE else np.dtype(float)}


@pytest.mark.parametrize("name", BINARY)
def test_a_binary_file_may_be_gzipped(read, tmp_path, name):
    (path := tmp_path / f"{name}.gz").write_bytes(gzip.compress(Path(name).read_bytes()))
    assert_array_equal(read(name, path).X, COUNTS)


@pytest.mark.parametrize("name", BINARY)
@pytest.mark.parametrize("share", [0.02, 0.5, 0.9])
def test_a_cut_file_is_refused(read, tmp_path, name, share):
    content = Path(name).read_bytes()
    (path := tmp_path / name).write_bytes(content[: int(share * len(content))])
    with pytest.raises(ValueError, match=r"is cut short, damaged or not .* Copy or save it again"):
        read(name, path)


@pytest.mark.parametrize("name", BINARY)
def test_an_absent_file_is_not_called_damaged(tmp_path, name):
    with pytest.raises(FileNotFoundError):
        read_table(tmp_path / name)


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize(
    ("limit", "value", "unit"),
    [("MAX_ROWS", 9, "rows"), ("MAX_COLUMNS", 11, "columns"), ("MAX_CELLS", 150, "cells")],
)
def test_every_format_obeys_the_limits(folder, monkeypatch, name, limit, value, unit):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(ValueError, match=f"{name}.* more than {value} {unit}, which is the limit"):
        read_table(folder / name, features_in_rows="features_in_rows" in WRITERS[name][1])


@pytest.mark.parametrize(
    ("name", "module", "extra"),
    [
        ("t.biom", "biom", "biom"),
        ("t.parquet", "pyarrow", "parquet"),
        ("t.h5ad", "anndata", "anndata"),
        ("t.h5", "h5py", "anndata"),
    ],
)
def test_a_missing_extra_gets_its_command(read, monkeypatch, name, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ValueError, match=rf'Run pip install "\.\[{extra}\]" in the checkout'):
        read(name)
