import sys
from datetime import date

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from openpyxl import Workbook

from fewlabel import read_table

ROWS = [["id", "dx", "x", "ill"], ["007", 1, 0.1 + 0.5, True], ["008", "1|2", None, True]]


def workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


@pytest.fixture
def read(tmp_path):
    def save_and_read(book, **options):
        book.save(tmp_path / "t.xlsx")
        return read_table(tmp_path / "t.xlsx", "dx", id_column="id", **options)

    return save_and_read


def assert_clean(table):
    assert_array_equal(table.X["x"], [0.6, np.nan])
    assert list(table.X) == ["x", "ill"]
    assert table.X["ill"].tolist() == ["TRUE", "TRUE"]
    assert (table.ids, table.y.tolist()) == (["007", "008"], [{"1"}, {"1", "2"}])


@pytest.mark.parametrize(
    "sheets",
    [
        {"data": ROWS},
        {"data": [["Study 4"], [], *([None, *row, " "] for row in ROWS), [], [" "]]},
        {"data": [ROWS[0], ["007", "1.0", "0,6", True], ["008", "1 | 2", "#N/A", True]]},
        {"empty": [], "notes": [["Read me", "first"]], "data": ROWS},
    ],
)
def test_workbooks_give_the_clean_result(read, sheets):
    assert_clean(read(workbook(**sheets)))


def test_ids_keep_the_zeros_that_their_format_shows(read):
    book = workbook(data=ROWS)
    book["data"]["A2"] = 7
    book["data"]["A2"].number_format = "000"
    assert_clean(read(book))


def test_sheets_are_chosen_by_name(read):
    book = workbook(old=[ROWS[0], ["1", 1, 9, True], ["2", 2, 8, True]], New=ROWS)
    assert_clean(read(book, sheet="new"))
    with pytest.warns(UserWarning, match=r"Only sheet 'old' .* not 'New'"):
        assert read(book).X["x"].tolist() == [9, 8]
    with pytest.raises(ValueError, match="The sheets are 'old', 'New'"):
        read(book, sheet="third")


def test_merged_cells_are_refused_in_the_table_but_not_in_its_title(read):
    book = workbook(data=[["Study 4"], *ROWS])
    book["data"].merge_cells("A1:D1")
    assert_clean(read(book))
    book["data"].merge_cells("B3:B4")
    with pytest.raises(ValueError, match=r"Cells B3:B4 .* are merged"):
        read(book)


def test_merged_cells_and_formulas_matter_only_on_the_sheet_that_is_read(read):
    book = workbook(notes=[["=1+1"], ["a"], ["b"]], data=ROWS)
    book["notes"].merge_cells("A2:A3")
    assert_clean(read(book))


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("=C2*2", "formula in cell C3 .* has no saved result"),
        ("#DIV/0!", "holds '#DIV/0!' on row 3"),
        (date(2024, 3, 1), "holds '2024-03-01' on row 3"),
    ],
)
def test_cells_without_a_number_name_their_place(read, value, cause):
    book = workbook(data=ROWS)
    book["data"]["C3"] = value
    with pytest.raises(ValueError, match=cause):
        read(book)


def test_a_renamed_text_file_is_refused(write):
    with pytest.raises(ValueError, match=r"not an \.xlsx workbook"):
        read_table(write("t.xlsx", "x,dx\n1,a\n"))


def test_without_openpyxl_the_extra_is_named(tmp_path, monkeypatch):
    workbook(data=ROWS).save(tmp_path / "t.xlsx")
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(ValueError, match="needs the excel extra"):
        read_table(tmp_path / "t.xlsx")


def test_labels_may_be_on_another_sheet(tmp_path):
    path = tmp_path / "book.xlsx"
    data, labels = [["id", "x"], ["p", 1], ["q", 2]], [["id", "dx"], ["q", "b"], ["p", "a"]]
    workbook(Data=data, Labels=labels).save(path)
    table = read_table(path, "dx", id_column="id", sheet="Data", labels=path)
    assert table.y.tolist() == [{"a"}, {"b"}]
