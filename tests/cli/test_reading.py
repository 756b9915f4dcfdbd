import ast
import pickle
import re
from argparse import ArgumentParser
from pathlib import Path

import pandas as pd
import pytest

import fewlabel
from fewlabel._base.messages import Message
from fewlabel._cli.main import main
from fewlabel._cli.messages import as_flag, warnings_said, with_flags
from fewlabel._cli.reading import input_paths, read_input
from fewlabel._cli.reading_options import add_reading_options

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
        (CLEAN, f"{NAMED} --drop x,z", "each name by itself"),
        (CLEAN, f"{NAMED} --sheet one", "takes no --sheet. Omit it"),
        (CLEAN, "--no-header --target 2 --id 1", "omit --no-header"),
        ("1 1:1\n2 2000000000:1\n", "", "more than 2,000,000 columns"),
    ],
)
def test_a_file_that_cannot_be_read_exits_2_with_one_line(capsys, text, arguments, cause):
    write("t.csv", text)
    assert main(["label", "t.csv", "--out", "results", *arguments.split()]) == 2
    assert re.fullmatch(f"fewlabel: error: .*{cause}.*\n", capsys.readouterr().err)


def test_a_warning_names_the_flag(capsys):
    write("t.csv", CLEAN.replace("b|c", "b or c"))
    with warnings_said():
        read_input(parse(f"t.csv {NAMED}"))
    assert "pass --separator ' or '" in capsys.readouterr().err


def test_text_from_the_file_is_not_respelled():
    message = Message("{} Pass {unlabeled:{}} or {no_header}.", "A `drop` or {drop}.", "-9")
    assert message == "A `drop` or {drop}. Pass `unlabeled='-9'` or `header=False`."
    error = pickle.loads(pickle.dumps(ValueError(message)))  # As from another process.
    assert with_flags(error) == "A `drop` or {drop}. Pass --unlabeled=-9 or --no-header."


def test_every_option_that_a_message_names_has_a_flag(capsys):
    trees = [ast.parse(path.read_text()) for path in Path(fewlabel.__file__).parent.rglob("*.py")]
    calls = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call)]
    templates = [c.args[0] for c in calls if getattr(c.func, "id", "") in ("Message", "refusal")]
    assert not any(isinstance(template, ast.JoinedStr) for template in templates)
    text = "".join(each.value for each in templates if isinstance(each, ast.Constant))
    named = set(re.findall(r"{([a-z_]+)", text))
    assert {"decimal", "no_header", "groups"} <= named
    with pytest.raises(SystemExit):
        main(["label", "--help"])
    assert {as_flag(name, "") for name in named} <= set(capsys.readouterr().out.split())


@pytest.mark.parametrize("flag", ["--target", "--group", "--labels", "--out", "--sheet"])
def test_an_option_of_one_value_is_not_given_two(capsys, flag):
    with pytest.raises(SystemExit):
        main(["label", "t.csv", flag, "a", flag, "b", "--out", "a"])
    assert f"{flag} takes one value, but got both 'a' and 'b'" in capsys.readouterr().err
