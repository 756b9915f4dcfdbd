"""Labels and ids come back as they were written, or are blank, or get an error."""

from pathlib import Path

import pandas as pd
import pytest

from fewlabel import read_table
from fewlabel._io.output import csv_text
from fewlabel._io.table.class_lists import read_markers
from files.test_slips import labelled
from files.writers import COUNTS, GENES, NOTES, annotated


def classes(table):
    return [label and "|".join(sorted(label)) for label in table.y]


@pytest.mark.parametrize(
    ("cells", "names"),
    [
        (["0", '"3,0"', '"3,1"'], ["0", "3,0", "3,1"]),
        (["0", '"3,0"'], ["0", "3,0"]),
        (["3.0", "3.1", "3.10"], ["3.0", "3.1", "3.10"]),
        (['"1,0"', '"2,0"', '"-1,0"'], ["1", "2", None]),
        (["a", ".", "[Not Available]", "\\N", "-2147483648", "b"], ["a", *[None] * 4, "b"]),
        (["+", "-", "++", "--"], ["+", "-", "++", "--"]),
    ],
)
@pytest.mark.filterwarnings("ignore:'--' is read as a class")
def test_classes(write, cells, names):
    assert classes(read_table(write("t.csv", labelled(*cells)), "dx")) == names


def test_many_subclusters_are_no_measurements(write):
    names = [f"{at % 4},{at % 12 // 4}" for at in range(24)]
    annotated(COUNTS, NOTES.assign(leiden=names), GENES).write_h5ad("t.h5ad")
    assert classes(read_table("t.h5ad", "leiden")) == names
    with pytest.raises(ValueError, match="are measurements"):
        read_table(write("t.csv", labelled(*(at / 4 for at in range(24)))), "dx")


def test_hints_and_markers_are_spelt_like_the_labels(write):
    table = read_table(write("t.csv", "dx,h,x\n3.0,3.1,1\n4,,2\n"), "dx", hints="h")
    assert classes(table) == ["3.0", "4"]
    path = write("m.csv", "class,feature\n3.0,ENSG00000000001.7-\n")
    markers = read_markers(Path(path), None, ["ENSG00000000001.2"], ["3.1"])
    assert markers == {"3.0": ["ENSG00000000001.2-"]}


@pytest.mark.parametrize("code", ["-9", "-999", "'--"])
def test_a_label_that_may_be_a_code_for_a_blank(write, code):
    path, name = write("t.csv", labelled(1, 2, code)), code.lstrip("'")
    with pytest.raises(ValueError, match=f"code for a blank. If so, pass `unlabeled='{name}'`"):
        read_table(path, "dx")
    assert classes(read_table(path, "dx", unlabeled=name)) == ["1", "2", None]
    assert classes(read_table(path, "dx", unlabeled="?")) == ["1", "2", name]


def test_a_number_is_a_code_only_far_below_all_others(write):
    with pytest.warns(UserWarning, match="1 of the cells of t.csv hold -999"):
        assert read_table(write("t.csv", "a,b\n-999,-3\n4,5\n")).X.isna().sum().tolist() == [1, 0]
    assert read_table(write("t.csv", "a,b\n-999,-300\n4,5\n")).X["a"].tolist() == [-999, 4]


@pytest.mark.filterwarnings("ignore:Text that begins")
def test_our_own_apostrophes_come_off(write):
    names = ["+ve", "-ve", "=x", "'@y", "'tis"]
    text = csv_text(["id", "dx", "x"], [(name, name, 0.5) for name in names])
    table = read_table(write("t.csv", text), "dx", id_column="id")
    assert table.ids == table.given == classes(table) == names


@pytest.mark.parametrize(
    ("text", "given"),
    [
        ("id,kind\n0,a\n1,b\n", ["a", "b", ""]),
        ("0,1\n0,a\n1,b\n", ["a", "b", ""]),
        (",dx\n0,a\n1,b\n", ["a", "b", ""]),
        ("0,case\n1,donor\n", ["case", "donor", ""]),
        ('"","sample","dx"\n"0",1,"b"\n"1",0,"a"\n', ["a", "b", ""]),
        ("0,1\n1,2\n", ["1", "2", ""]),
        ("sample-id\tdx\n#q2:types\tcategorical\n1\tb\n0\ta\n", ["a", "b", ""]),
        ("#Sample,Kind\n#Text,Text\nSAMPLE_ID,DX\n1,b\n0,a\n", ["a", "b", ""]),
    ],
)
def test_a_sheets_header_is_never_a_label(write, text, given):
    path = write("t.csv", "name,x\n0,1.5\n1,2.5\nid,3\n")
    assert read_table(path, id_column="name", labels=write("y.csv", text)).given == given


def test_a_sheet_without_a_header_may_have_its_ids_last(write):
    path, sheet = write("t.csv", ",x\np,1\nq,2\n"), write("y.csv", "a,p\nb,q\n")
    assert read_table(path, labels=sheet).given == ["a", "b"]


@pytest.mark.filterwarnings("ignore:Some ids are repeated")
def test_one_line_labels_several_rows_only_of_one_subject(write):
    path = write("t.csv", "id,x\np,1\nq,2\np,3\n")

    def given(sheet, **options):
        return read_table(path, id_column="id", labels=write("y.csv", sheet), **options).given

    with pytest.raises(ValueError, match=r"have the id 'p', so the label on line 2 of y\.csv"):
        given("id,dx\np,a\nq,b\n")
    assert given("id,dx\np,a\nq,b\n", group="id") == ["a", "b", "a"]
    assert given("id,dx\np,\nq,b\n") == ["", "b", ""]
    assert given("id,dx\np,a\nq,b\np,b\n") == ["a", "b", "b"]


@pytest.mark.parametrize("kind", ["parquet", "feather"])
@pytest.mark.parametrize("index", [range(1001, 1003), range(0, 4, 2), range(1, -1, -1)])
def test_a_stored_range_gives_the_ids(write, kind, index):
    getattr(pd.DataFrame({"x": [0.5, 1]}, index), f"to_{kind}")(f"t.{kind}")
    assert read_table(f"t.{kind}").ids == list(map(str, index))
