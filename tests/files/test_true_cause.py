"""What is given is used or refused, and a refusal names its true cause."""

import numpy as np
import pytest

from fewlabel import read_table
from files.writers import NOTES, WRITERS


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("t.rda", "write.csv"),
        ("t.RData.gz", "write.csv"),
        ("t.h5mu", "MuData"),
        ("t.qza", "qiime tools export"),
        ("t.tar.gz", "Unpack it"),
        ("t.sas7bdat", "Export it"),
        ("t.idat", "no reader for .idat files"),
        ("t.fcs", "not an FCS file"),
        ("t.biom", "not a BIOM table"),
    ],
)
def test_a_binary_file_gets_no_advice_on_encodings(write, name, cause):
    with pytest.raises(ValueError, match=cause) as raised:
        read_table(write(name, bytes(range(256))))
    assert "encoding" not in str(raised.value)


@pytest.mark.parametrize(
    ("name", "option", "value"),
    [
        ("t.parquet", "header", False),
        ("t.h5ad", "header", False),
        ("t.h5ad", "decimal", ","),
        ("t.xlsx", "encoding", "cp1252"),
        ("t.h5", "layer", "counts"),
    ],
)
def test_an_option_that_the_format_has_no_use_for(write, tmp_path, name, option, value):
    WRITERS[name][0](tmp_path / name)
    with pytest.raises(ValueError, match=f"takes no `{option}"):
        read_table(name, **{option: value})


def test_an_encoding_may_be_meant_for_the_sheet(write, tmp_path):
    WRITERS["t.h5"][0](tmp_path / "t.h5")
    sheet = write("y.csv", f"id,dx\n{NOTES.index[0]},é\n{NOTES.index[1]},b\n".encode("cp1252"))
    assert read_table("t.h5", labels=sheet, encoding="cp1252").given[:2] == ["é", "b"]


def test_a_stated_encoding_wins(write):
    path = write("t.csv", "ÿþ,b\n1,2\n".encode("cp1252"))  # It begins like UTF-16.
    assert list(read_table(path, encoding="cp1252").X) == ["ÿþ", "b"]


def test_a_column_with_another_role_is_no_category(write):
    with pytest.raises(ValueError, match="'dx' has another role"):
        read_table(write("t.csv", "x,dx\n1,a\n2,b\n"), "dx", categorical=["dx"])


def test_an_array_may_hold_the_ids(write):
    np.savez("t.npz", X=np.eye(2), patient=["p", "q"])
    assert read_table("t.npz", id_column="patient").ids == ["p", "q"]
