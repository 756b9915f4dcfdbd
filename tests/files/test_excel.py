from datetime import date

import numpy as np
import pytest
import xlsxwriter
import xlwt
from numpy.testing import assert_array_equal
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow
from odf.text import P
from openpyxl import Workbook

from fewlabel import read_table
from files.writers import old_workbook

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


@pytest.mark.parametrize(("name", "cause"), [("t.xlsx", "not a workbook"), ("t.xls", "to .tsv")])
def test_a_renamed_text_file_is_refused(write, name, cause):
    with pytest.raises(ValueError, match=cause):
        read_table(write(name, "x\tdx\n1\ta\n"))


def test_a_table_away_from_the_corner_keeps_its_places(read):
    book = workbook(data=[[], [], *([None, None, *row] for row in ROWS)])
    book["data"]["C4"], book["data"]["C4"].number_format = 7, "000"
    assert_clean(read(book))
    book["data"]["E5"] = "low"
    with pytest.raises(ValueError, match="'low' on row 5"):
        read(book)


def test_labels_may_be_on_another_sheet(tmp_path):
    path = tmp_path / "book.xlsx"
    data, labels = [["id", "x"], ["p", 1], ["q", 2]], [["id", "dx"], ["q", "b"], ["p", "a"]]
    workbook(Data=data, Labels=labels).save(path)
    table = read_table(path, "dx", id_column="id", sheet="Data", labels=path)
    assert table.y.tolist() == [{"a"}, {"b"}]
    (tmp_path / "t.csv").write_text(",x\np,1\nq,2\n")
    assert read_table(tmp_path / "t.csv", sheet="Labels", labels=path).given == ["a", "b"]


def written(path, rows, **formulas):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for at, row in enumerate(rows):
            sheet.write_row(at, 0, row)
        sheet.autofilter(0, 0, len(rows) - 1, 3)
        sheet.filter_column(1, "x == a*")
        for cell, result in formulas.items():
            sheet.write_formula(cell, "=1/2", None, result)
    return path


@pytest.mark.parametrize("result", [0, ""])
def test_a_formula_that_awaits_recalculation_is_refused(tmp_path, result):
    with pytest.raises(ValueError, match=r"formula in cell C2 .* recalculate it"):
        read_table(written(tmp_path / "t.xlsx", ROWS, C2=result), "dx", id_column="id")
    assert_clean(read_table(written(tmp_path / "t.xlsx", ROWS, C2=0.6), "dx", id_column="id"))


def test_escapes_are_undone_and_text_that_looks_like_one_is_kept(tmp_path):
    rows = [ROWS[0], ["well_x0012_y", "p\r\n", 1, True], ["b", "p", 2, True]]
    table = read_table(written(tmp_path / "t.xlsx", rows), "dx", id_column="id")
    assert (table.ids, table.y.tolist()) == (["well_x0012_y", "b"], [{"p"}, {"p"}])


@pytest.mark.parametrize("error", ["#REF!", "#SPILL!", "#ÜBERLAUF!"])
@pytest.mark.parametrize(
    ("cell", "cause"),
    [("A3", "id on row 3"), ("B3", "label on row 3"), ("D3", "'ill' on row 3"), ("C1", "number 3")],
)
def test_an_error_is_never_a_value(read, cell, cause, error):
    book = workbook(data=ROWS)
    book["data"][cell] = error
    with pytest.raises(ValueError, match=f"{cause} is {error}. Mend its formula"):
        read(book, categorical=["ill"])


def test_old_workbooks_follow_the_same_rules(tmp_path):
    def read(change):
        book, sheet = old_workbook(ROWS)
        change(sheet)
        book.save(tmp_path / "t.xls")
        return read_table(tmp_path / "t.xls", "dx", id_column="id")

    assert_clean(read(lambda sheet: sheet.row(2).set_cell_error(2, "#N/A!")))
    with pytest.raises(ValueError, match="holds '#DIV/0!' on row 3"):
        read(lambda sheet: sheet.row(2).set_cell_error(2, "#DIV/0!"))
    with pytest.raises(ValueError, match="holds '2024-03-01' on row 3"):
        read(lambda sheet: sheet.write(2, 2, date(2024, 3, 1), xlwt.easyxf("", "D-MMM-YY")))
    with pytest.raises(ValueError, match=r"Cells B3:C3 .* are merged"):
        read(lambda sheet: sheet.merged_ranges.append((2, 2, 1, 2)))


def open_document(path, last, text="", **repeats):
    """Save a table whose last cell has those attributes, padded as LibreOffice pads it."""
    book, table = OpenDocumentSpreadsheet(), Table(name="data")
    seven = {"valuetype": "float", "value": 7}
    for cells, options in [
        ([({}, "id"), ({}, "a"), ({}, "b")], {}),
        ([(seven, "007"), (seven | {"numbercolumnsrepeated": 2}, "7.0")], {}),
        ([({}, "p"), (seven, "7"), (last, text)], repeats),
        ([], {"numberrowsrepeated": 10**7}),
    ]:
        table.addElement(row := TableRow(**options))
        for attributes, shown in [*cells, ({"numbercolumnsrepeated": 16_000}, "")]:
            row.addElement(cell := TableCell(**attributes))
            if shown:
                cell.addElement(P(text=shown))
    book.spreadsheet.addElement(table)
    book.save(path)
    return read_table(path, id_column="id")


def test_open_documents_spell_out_repeated_cells(tmp_path):
    table = open_document(tmp_path / "t.ods", {"valuetype": "percentage", "value": 0.5}, "50%")
    assert (table.ids, table.X.to_numpy().tolist()) == (["007", "p"], [[7, 7], [7, 0.5]])
    with pytest.raises(ValueError, match=r"limit|Row 4"):
        open_document(tmp_path / "t.ods", {}, numberrowsrepeated=10**9)


@pytest.mark.parametrize(
    ("attributes", "text", "cause"),
    [
        ({"formula": "of:=1/0", "valuetype": "float", "value": 0}, "#DIV/0!", "'#DIV/0!' on row 3"),
        ({"formula": "of:=1/2"}, "", "formula in cell C3"),
        ({"numberrowsspanned": 2}, "", "Cells C3:C4 .* are merged"),
        ({"valuetype": "date", "datevalue": "2024-03-01"}, "1 Mar", "'2024-03-01' on row 3"),
        ({"numbercolumnsrepeated": 10**9}, "1", "limit|Row 3"),
    ],
)
def test_open_documents_follow_the_same_rules(tmp_path, attributes, text, cause):
    with pytest.raises(ValueError, match=cause):
        open_document(tmp_path / "t.ods", attributes, text)
