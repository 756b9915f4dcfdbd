"""``--excel`` and ``predict --out``."""

import codecs
import os
import sys

import openpyxl
import pandas as pd
import pytest

from fewlabel._cli.main import main
from fewlabel._io import workbook
from tables import clusters

X, y = clusters(30, 3)
IDS = ["007", "=1+1", "1-Mar", "Zoë", "<r>a</r>", "_x000D_", "{=A1}", "http://a.b", "1e5"]
IDS += [f"P{row}" for row in range(len(IDS), 30)]
TRUTH = [["01", "SEPT2", "é"][code] for code in y]
FRAME = pd.DataFrame(X, columns=["MARCH1", "1e3", "ß"]).assign(id=IDS, dx=TRUTH[:15] + [""] * 15)
LABEL = ["label", "table.csv", "--target=dx", "--id=id", "--method=graph", "--out=results"]
PREDICT = ["predict", "results", "table.csv", "--id=id"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FRAME.to_csv("table.csv", index=False)
    return tmp_path


def column(sheet, name):
    (cells,) = (cells for head, *cells in sheet.columns if head.value == name)
    return [cell.value for cell in cells]


def test_label_writes_a_workbook_in_which_text_stays_text(folder, capsys):
    assert main([*LABEL, "--excel"]) == 0
    assert (folder / "results/features.csv").read_bytes().startswith(codecs.BOM_UTF8)
    labels, book = (
        pd.read_csv("results/labels.csv"),
        openpyxl.load_workbook("results/fewlabel.xlsx"),
    )
    assert [cell.value for cell in book["labels"][1]] == list(labels.columns)
    assert column(book["labels"], "id") == IDS
    assert {cell.data_type for cell in book["labels"]["A"]} == {"s"}
    assert column(book["labels"], "label") == TRUTH
    assert column(book["labels"], "confidence") == labels["confidence"].tolist()
    assert set(column(book["features"], "feature")) == {"MARCH1", "1e3", "ß"}
    assert column(book["verdict"], "verdict")[0].startswith("Expect about")

    assert main(LABEL) == 2
    assert "fewlabel.xlsx is from another run" in capsys.readouterr().err
    assert (folder / "results/labels.csv").read_bytes().startswith(codecs.BOM_UTF8)


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_COLUMNS", "MAX_LETTERS", "the library"])
def test_what_excel_cannot_hold_is_refused_before_the_fit(folder, capsys, monkeypatch, limit):
    monkeypatch.setattr("fewlabel._cli.label.analyse", None)
    if limit == "the library":
        monkeypatch.setitem(sys.modules, "xlsxwriter", None)
    else:
        monkeypatch.setattr(workbook, limit, 2)
    assert main([*LABEL, "--excel"]) == 2
    assert ("at most 2" if limit.isupper() else ".[excel]") in capsys.readouterr().err
    assert not (folder / "results").exists()


def test_predict_writes_a_file_but_never_over_an_input(folder, capsys):
    FRAME.assign(dx=[*TRUTH[:15], "Unknown", *[""] * 14]).to_csv("table.csv", index=False)
    assert main(LABEL) == 0
    assert capsys.readouterr().err.count("is read as a class") == 1
    assert main([*PREDICT, "--excel"]) == 0
    printed = capsys.readouterr().out
    assert main([*PREDICT, "--out=new/labels.csv"]) == main([*PREDICT, "--out=new.xlsx"]) == 0
    assert "\ufeff" + (folder / "new/labels.csv").read_text(encoding="utf-8") == printed
    assert column(openpyxl.load_workbook("new.xlsx")["labels"], "id") == IDS
    assert capsys.readouterr().out == ""

    (folder / "link.csv").symlink_to("table.csv")
    os.mkfifo("pipe.csv")
    for name, cause in {
        "table.csv": "would replace the input",
        "link.csv": "would replace the input",
        "results/model.npz": "would replace the input",
        "results": "is a folder",
        "pipe.csv": "is a pipe",
        "new.parquet": "in .csv or .xlsx",
    }.items():
        assert main([*PREDICT, "--out", name]) == 2
        assert cause in capsys.readouterr().err


def test_select_marks_its_csv_for_excel(capsys):
    assert main(["select", *LABEL[1:4], "--excel"]) == 0
    assert capsys.readouterr().out.startswith("\ufefffeature,")
