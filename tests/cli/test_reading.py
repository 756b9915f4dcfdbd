import inspect
import re
from argparse import ArgumentParser
from pathlib import Path

import pandas as pd
import pytest

from fewlabel import read_table
from fewlabel._cli.main import main
from fewlabel._cli.reading import input_paths, read_input
from fewlabel._cli.reading_options import add_reading_options, with_flags
from fewlabel._io import readers

CLEAN = "id,dx,x,z\n01,é,0.1,1\n02,,0.2,1\n03,b,5.1,7\n04,b|c,5.2,7\n05,c,9.1,3\n06,,9.2,3\n"
IDS = ["01", "02", "03", "04", "05", "06"]
FRAME = pd.DataFrame([line.split(",") for line in CLEAN.splitlines()])
NAMED = "--target dx --id id"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def parse(arguments, *, labels=True):
    parser = ArgumentParser()
    add_reading_options(parser, labels=labels)
    return parser.parse_args(arguments.split())


def write(name, text, encoding="utf-8"):
    Path(name).write_text(text, encoding)


def csv(frame):
    return frame.to_csv(index=False, header=False)


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        (CLEAN, NAMED),
        (CLEAN, f"{NAMED} --encoding cp1252"),
        (CLEAN.replace(",", ";").replace(".", ","), f"{NAMED} --decimal ,"),
        (CLEAN.replace("|", "/").replace(",,", ",-,"), f"{NAMED} --separator / --unlabeled -"),
        (CLEAN.replace("\n", ",u,v\n"), f"{NAMED} --drop u --drop v"),
        (csv(FRAME[1:]), "--no-header --target 2 --id 1"),
        (csv(FRAME.T), "--features-in-rows --target dx"),
        (csv(FRAME[[0, 2, 3]]), "--labels y.csv --id id"),
    ],
)
def test_each_option_reaches_the_reader(capsys, text, arguments):
    write("t.csv", text, "cp1252" if "cp1252" in arguments else "utf-8")
    write("y.csv", csv(FRAME[[0, 1]]))
    table = read_input(parse(f"t.csv {arguments}"))
    assert table.X.to_numpy().T.tolist() == [[0.1, 0.2, 5.1, 5.2, 9.1, 9.2], [1, 1, 7, 7, 3, 3]]
    assert table.y.tolist() == [{"é"}, None, {"b"}, {"b", "c"}, {"c"}, None]
    assert table.ids == IDS
    assert re.fullmatch(
        r"Read 6 rows and 2 features\. Labels( from y\.csv)?: 3 exact, 1 ambiguous, 2 blank, "
        r"in 3 classes \(b, c, é\)\.\n",
        capsys.readouterr().err,
    )


def test_a_sheet_is_chosen():
    with pd.ExcelWriter("t.xlsx") as book:
        FRAME[:4].to_excel(book, sheet_name="old", index=False, header=False)
        FRAME.to_excel(book, sheet_name="new", index=False, header=False)
    assert read_input(parse(f"t.xlsx {NAMED} --sheet new")).ids == IDS


def test_categories_and_gaps_are_reported(capsys):
    write("t.csv", CLEAN.replace("0.2", "NA"))
    assert read_input(parse(f"t.csv {NAMED} --categorical z")).X["z"].tolist() == list("117733")
    assert capsys.readouterr().err.endswith(
        "1 categorical column ('z'). 1 missing cell, in 1 column ('x').\n"
    )


def test_rows_to_predict_need_no_labels(capsys):
    write("t.csv", CLEAN)
    table = read_input(parse("t.csv --id id", labels=False), features=["z", "x"], categorical=["z"])
    assert (table.X.iloc[0].to_dict(), table.y) == ({"z": "1", "x": 0.1}, None)
    assert capsys.readouterr().err == "Read 6 rows and 2 features. 1 categorical column ('z').\n"


def test_the_inputs_include_the_file_of_labels():
    assert input_paths(parse("t.gct")) == [Path("t.gct")]
    write("t.cls", "")
    assert input_paths(parse("t.gct")) == [Path("t.gct"), Path("t.cls")]
    assert input_paths(parse("t.gct --labels y.csv")) == [Path("t.gct"), Path("y.csv")]


@pytest.mark.parametrize(
    ("text", "arguments", "cause"),
    [
        (CLEAN, "--target dxx", "Did you mean 'dx'"),
        (CLEAN, f"{NAMED} --encoding ascii", "not ascii text"),
        (CLEAN, "--id id --labels absent.csv", "absent.csv: No such file"),
        (CLEAN.replace("5.2", "high"), NAMED, "'x' holds 'high' on line 5"),
        (CLEAN.replace("0.2", '"1,200"'), NAMED, r"with --decimal , or --decimal \."),
        (CLEAN, "--target dx --id dx", "both --target and --id"),
        (CLEAN, f"{NAMED} --drop x,z", "as in --drop a --drop b"),
        (CLEAN, f"{NAMED} --sheet one", "Omit --sheet"),
        (CLEAN, "--no-header --target 2 --id 1", "omit --no-header"),
        ("1 1:1\n2 2000000000:1\n", "", "more than 2,000,000 columns"),
    ],
)
def test_a_file_that_cannot_be_read_exits_2_with_one_line(capsys, text, arguments, cause):
    write("t.csv", text)
    assert main(["label", "t.csv", "--out", "results", *arguments.split()]) == 2
    assert re.fullmatch(f"fewlabel: error: .*{cause}.*\n", capsys.readouterr().err)


def test_a_warning_names_the_flag():
    write("t.csv", CLEAN.replace("b|c", "b or c"))
    with pytest.warns(UserWarning, match="pass --separator ' or '"):
        read_input(parse(f"t.csv {NAMED}"))


def test_text_from_the_file_is_not_respelled():
    message = """The file's column 'a `drop`' holds "it's `sheet`". Pass `unlabeled='?'`."""
    assert with_flags(message) == message.replace("`unlabeled='?'`", "--unlabeled '?'")


def test_the_readers_name_arguments_that_have_flags_and_never_a_flag():
    code = "".join(path.read_text() for path in Path(readers.__file__).parent.glob("*.py"))
    assert not re.findall(r"--[a-z]+", code)
    named = set(re.findall(r"(?<!`)`(\w+)[=`]", code))
    assert {"decimal", "header"} <= named <= set(inspect.signature(read_table).parameters)
    parser = ArgumentParser()
    add_reading_options(parser, hints=True)
    assert {with_flags(f"`{name}`") for name in named} <= set(parser.format_help().split())
