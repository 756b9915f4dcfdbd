"""``label`` with no labels, with hints, with markers and with a hierarchy."""

import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fewlabel._cli.main import main
from tables import cell_counts, few_of_each

COUNTS, KINDS = cell_counts()
TRUTH = np.array(["B", "CD4", "CD8", "NK"])[KINDS]
CELLS = pd.DataFrame(COUNTS).add_prefix("G").rename("c{}".format).rename_axis("cell")
MARKERS = 'Class,Feature\nB,G0\nB,"G1, G2"\nCD4,G10;G11;G12\nCD8,G20;G21;G22\nNK,G30;G31\nNK,G0-\n'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    CELLS.to_csv("cells.csv")


def label(*options):
    return main(["label", "cells.csv", "--id", "cell", "--out", "out", *options])


def results():
    return pd.read_csv("out/labels.csv", keep_default_na=False)


@pytest.mark.parametrize("source", ["no column", "blank column", "sample sheet"])
def test_without_labels_it_writes_the_first_rows_and_then_learns_from_them(source, capsys):
    options = []
    if source == "blank column":
        CELLS.assign(kind="").to_csv("cells.csv")
        options = ["--target", "kind"]
    elif source == "sample sheet":
        CELLS[[]].assign(kind="", run=np.arange(240) % 2).to_csv("sheet.csv")
        options = ["--labels", "sheet.csv", "--target", "kind", "--batch", "run"]
    assert label(*options) == 0
    command = shlex.split(capsys.readouterr().err.splitlines()[-1])[1:]
    assert [path.name for path in Path("out").iterdir()] == ["to-label.csv"]
    assert main(command) == 2
    assert "holds no label yet" in capsys.readouterr().err

    sheet = pd.read_csv("out/to-label.csv", keep_default_na=False)
    assert sheet["fewlabel_chosen"][:30].tolist() == ["suggested"] * 20 + ["audit"] * 10
    sheet.iloc[:30, 2] = TRUTH[sheet["fewlabel_row"][:30] - 1]
    sheet.to_csv("out/to-label.csv", index=False)
    filled = Path("out/to-label.csv").read_bytes()
    assert label(*options) == 2
    assert main(command) == 0
    assert Path("out/to-label.csv").read_bytes() == filled
    assert np.mean(results()["label"] == TRUTH) > 0.95
    assert "20 labels came from suggested" in capsys.readouterr().err


def test_a_forgotten_target_is_pointed_out(capsys):
    CELLS.assign(kind=TRUTH).to_csv("cells.csv")
    assert label() == 0
    assert "text columns ('kind') holds labels or guesses" in capsys.readouterr().err
    assert main(["select", "cells.csv"]) == 2
    assert "Name the column of labels with --target" in capsys.readouterr().err


def test_markers_alone_give_untested_labels(capsys):
    Path("markers.csv").write_text(MARKERS + "NK,GNLY\n")
    assert label("--markers", "markers.csv") == 0
    assert np.mean(results()["label"] == TRUTH) > 0.95
    assert set(results()["accepted"]) == {"no"}
    said, page = capsys.readouterr().err, Path("out/report.html").read_text(encoding="utf-8")
    assert "lacks 1 marker: 'GNLY'" in said
    for text in said, page:
        assert "These labels are untested" in text
        assert "Expect about" not in text
    assert main(["explain", "out", "c1"]) == 0
    assert "nearest labelled rows: none" in capsys.readouterr().out


@pytest.mark.parametrize("in_sheet", [False, True])
def test_hints_and_a_hierarchy(in_sheet, capsys):
    coarse = np.where(np.isin(TRUTH, ["CD4", "CD8"]), "T cell", TRUTH)
    notes = {"kind": np.where(few_of_each(KINDS, 8) >= 0, TRUTH, ""), "cluster": ["", *coarse[1:]]}
    CELLS.assign(**notes).iloc[:, -2 * in_sheet :].to_csv("sheet.csv" if in_sheet else "cells.csv")
    Path("tree.csv").write_text("parent,child\nT cell,CD4\nT cell,CD8\n")
    options = ["--target=kind", "--hints=cluster", "--hierarchy=tree.csv"]
    assert label(*options, *["--labels=sheet.csv"] * in_sheet) == 0
    said = capsys.readouterr().err
    assert "300 features" in said
    assert "The hints agree with 31 of the 31 labels" in said
    assert np.mean(results()["safe_label"] == TRUTH) > 0.7
    assert main(["predict", "out/model.npz", "cells.csv", "--id=cell"]) == 0
    assert capsys.readouterr().out.splitlines()[0].endswith(",safe_label")


def test_it_says_which_labels_are_coarse(capsys):
    kinds = np.where(few_of_each(KINDS, 8) >= 0, TRUTH, "").astype(object)
    kinds[np.flatnonzero(kinds == "CD4")[:2]] = "T cell"
    CELLS.assign(kind=kinds).to_csv("cells.csv")
    Path("tree.csv").write_text("parent,child\nT cell,CD4\nT cell,CD8\n")
    assert label("--target=kind", "--hierarchy=tree.csv") == 0
    assert "makes 'T cell' stand for finer classes" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("option", "text", "cause"),
    [
        ("--markers", "B,G0\nNK,G30\n", "needs the columns 'class' and 'feature'"),
        ("--markers", "class,feature\nB,G0\n,G1\n", "class is missing on line 3"),
        ("--markers", "class,feature\nB,#NAME?\n", "Mend its formula"),
        ("--markers", "class,feature\nB,G0\n", "only one class"),
        ("--hierarchy", "parent,child\nT,U\nU,T\n", "goes in a circle"),
        ("--method=graph --markers", MARKERS, "cannot use --markers"),
    ],
)
def test_a_bad_list_is_refused(option, text, cause, capsys):
    Path("list.csv").write_text(text)
    assert label(*option.split(), "list.csv") == 2
    assert cause in capsys.readouterr().err
    assert not Path("out").exists()
