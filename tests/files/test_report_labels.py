"""The file that the report offers. tests/report/test_browser.py has a browser write it."""

import csv
import warnings
from argparse import Namespace
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import fewlabel as fl
from fewlabel._cli.main import build_parser
from fewlabel._cli.next_round import next_round
from fewlabel._cli.reading import read_input
from files.writers import COUNTS, FRAME, GENES, NOTES, WRITERS

HEADER = "fewlabel_row,id,dx,fewlabel_chosen\n"
FLAGS = {
    "id_column": "--id id",
    "labels": "--labels sheet.csv",
    "features_in_rows": "--features-in-rows",
}
CODES = [-1, 1] * 12
OTHERS = {
    "t.npz": (lambda path: np.savez(path, X=COUNTS, y=CODES), ""),
    "t.svm": (lambda path: path.write_text("-1 1:1\n1 2:1\n" * 12), ""),
    "t.arff": (
        lambda path: path.write_text(
            "@relation t\n@attribute x numeric\n@attribute class {NA,b}\n@data\n"
            + "1,NA\n2,b\n3,?\n" * 8
        ),
        "",
    ),
    "bare.csv": (
        lambda path: FRAME[["dx", *GENES]].to_csv(path, header=False, index=False),
        "--no-header --target 1",
    ),
    "side.csv": (
        lambda path: FRAME[["dx", *GENES]].T.to_csv(path),
        "--features-in-rows --target dx",
    ),
    "subjects.csv": (FRAME.to_csv, "--target dx --id patient --group patient --drop id --drop run"),
    "marks.csv": (
        lambda path: FRAME[GENES].assign(dx=["-1", "a|b", "-1;c", "x"] * 6).to_csv(path),
        "--target dx --separator ; --unlabeled x",
    ),
}
CASES = OTHERS | {
    name: (save, " ".join(["--target dx --batch run --group patient", *map(FLAGS.get, needs)]))
    for name, (save, needs) in WRITERS.items()
}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    NOTES.to_csv("sheet.csv")


def parsed(*arguments):
    return build_parser().parse_args(arguments, Namespace(arguments=arguments))


def write_file(later, ids):
    ways = ["given" if label else "" for label in later.given]
    with Path("new.csv").open("w") as stream:
        rows = zip(range(1, 25), ids, later.given, ways, *later.carried, strict=True)
        csv.writer(stream).writerows([later.header, *rows])


def read(lines, header=HEADER, frame=FRAME[GENES], **options):
    frame.to_csv("t.csv")
    Path("new.csv").write_text(header + lines)
    return fl.read_table("t.csv", labels="new.csv", **{"id_column": "id"} | options)


@pytest.mark.parametrize("name", CASES)
def test_every_kind_of_table_comes_back_the_same(tmp_path, name):
    save, flags = CASES[name]
    save(tmp_path / name)
    options = parsed("label", name, "--out", "out", *flags.split())
    with warnings.catch_warnings(record=True, action="always") as earlier:
        first = read_input(options)
    later = next_round(options, first)
    write_file(later, first.ids)
    with warnings.catch_warnings(record=True, action="always") as now:
        second = read_input(parsed("label", "--labels", "new.csv", *later.arguments))
    assert len(now) <= len(earlier)
    pd.testing.assert_frame_equal(second.X, first.X)
    assert second.y.tolist() == first.y.tolist()
    assert (second.ids, second.batch, second.groups) == (first.ids, first.batch, first.groups)


def test_rows_are_matched_by_id_and_say_how_they_were_chosen():
    lines = "1,003,a,given\n2,002,b,Audit\n3,001,a,suggested\n4,000,b,\n5,004,,picked\n9,gone,,\n"
    table = read(lines)
    assert table.y[:5].tolist() == [{"b"}, {"a"}, {"b"}, {"a"}, None]
    assert table.chosen[:6] == ["picked", "suggested", "audit", "given", "", ""]
    assert np.flatnonzero(table.targeted).tolist() == [0, 1]


def test_the_tables_own_labels_are_no_feature_and_later_edits_get_a_warning():
    frame = FRAME[GENES].assign(dx=["a", "b", "a", "b", *[""] * 20])
    with pytest.warns(UserWarning, match=r"For 2 rows \('001', '003'\), t.csv has another label"):
        table = read("1,000,a,given\n2,001,a,given\n3,002,b,corrected\n", frame=frame)
    assert list(table.X) == GENES


@pytest.mark.parametrize(
    ("lines", "header", "cause"),
    [
        ("1,0,a,given\n2,1,b,given\n", HEADER, "labels 2 rows that t.csv lacks: '0', '1'"),
        ("1,000,a,given\n2,000,b,given\n", HEADER, "lists '000' twice"),
        ("1,000,a,by me\n", HEADER, "is 'by me' on the row of new.csv for the id '000'"),
        ("1,000,x,a,given\n", HEADER.replace("dx", "note,dx"), "Move any other column"),
        ("1,000,a\n", "fewlabel_row,id,dx\n", "named 'fewlabel_chosen'"),
        ("1,000,a,given\n", "Fewlabel Row,Id,Dx,Fewlabel Chosen\n", "Did you mean 'Fewlabel Row'"),
        ("000,a,given\n", HEADER.removeprefix("fewlabel_row,"), "named 'fewlabel_row'"),
    ],
)
def test_a_file_that_does_not_fit_is_refused(lines, header, cause):
    with pytest.raises(ValueError, match=cause):
        read(lines, header)


def test_a_table_with_repeated_ids_must_keep_its_order():
    frame = FRAME[GENES].rename(lambda name: f"P{int(name) // 2}")
    assert read("2,P0,a,given\n3,P1,b,given\n", frame=frame, group="id").given[:3] == ["", "a", "b"]
    with pytest.raises(ValueError, match=r"lacks: 'P0 \(row 2\)'"):
        read("2,P0,a,given\n", frame=frame[::-1], group="id")


def test_the_next_command_keeps_the_options_and_takes_a_new_folder():
    Path("r-round3").mkdir()
    FRAME.to_csv("--out")
    kept = ["--target", "dx", "--drop=run", "--drop", "id", "--drop", "patient"]
    options = parsed("label", "--out", "r-round2", "--max-error=1%", *kept, "--", "--out")
    arguments = next_round(options, read_input(options)).arguments
    assert arguments == ["--out=r-round4", *kept, "--", "--out"]


@pytest.mark.parametrize(
    ("change", "is_refused"),
    [
        (lambda table: table.drop("020"), True),
        (lambda table: table.drop("023"), True),
        (lambda table: table.sort_values("G0"), True),
        (lambda table: pd.concat([table[:1] + 50, table]), True),
        (lambda table: pd.concat([table, table[:1] + 50]), False),
        (lambda table: table.drop(columns="G3"), False),
    ],
)
def test_rows_without_ids_must_not_have_moved(change, is_refused):
    FRAME[["dx", *GENES]].to_csv("t.csv", index=False)
    options = parsed("label", "t.csv", "--out=out", "--target=dx")
    write_file(next_round(options, table := read_input(options)), table.ids)
    change(FRAME[GENES]).to_csv("t.csv", index=False)
    with (
        pytest.raises(ValueError, match="sorted, added or deleted") if is_refused else nullcontext()
    ):
        assert fl.read_table("t.csv", labels="new.csv").y[:24].tolist() == table.y.tolist()
