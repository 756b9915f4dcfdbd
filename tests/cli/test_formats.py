import io

import pandas as pd
import pytest

from fewlabel._cli.main import build_parser, main
from fewlabel._cli.reading import read_input
from files.writers import FRAME, GENES, NOTES, WRITERS

FLAGS = {"id_column": "--id id", "labels": "--labels sheet.csv"}
FLAGS["features_in_rows"] = "--features-in-rows"


def flags(name, *left_out):
    return " ".join(FLAGS[key] for key in WRITERS[name][1] if key not in left_out)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    NOTES.to_csv("sheet.csv")


def test_every_format_gets_the_same_labels(tmp_path, capsys):
    truth = ["ALL", "AML"] * 12
    for name, (save, _) in WRITERS.items():
        save(tmp_path / name)
    for name in ("t.csv", "t.h5ad"):  # Dense and sparse. The other formats give the same tables.
        roles = f"--target dx --drop run --drop patient {flags(name)}"
        assert main(f"label {name} --out out {roles}".split()) == 0
        assert pd.read_csv("out/labels.csv")["label"].tolist() == truth
    results = []
    for name in WRITERS:
        capsys.readouterr()
        options = "" if name == "old-10x" else flags(name, "labels")
        assert main(f"predict out {name} {options}".split()) == 0, name
        results.append(pd.read_csv(io.StringIO(capsys.readouterr().out), dtype={"id": str}))
        pd.testing.assert_frame_equal(results[-1], results[0], atol=1e-3, obj=name)
    assert (list(results[0]["id"]), list(results[0]["label"])) == (list(NOTES.index), truth)


@pytest.mark.parametrize("command", ["label --out out", "select", "compare"])
def test_subjects_are_read_and_counted(capsys, command):
    FRAME.to_csv("t.csv")
    arguments = f"{command} t.csv --target dx --id id --group patient --drop run"
    table = read_input(build_parser().parse_args(arguments.split()))
    assert table.groups == list(NOTES["patient"])
    assert capsys.readouterr().err.endswith("12 subjects ('P0', 'P1', 'P2', ...).\n")


def test_only_a_model_that_takes_gaps_may_lack_features():
    FRAME.to_csv("t.csv")
    options, features = build_parser().parse_args(["predict", "m", "t.csv"]), [*GENES, "a"]
    with pytest.raises(ValueError, match="lacks 1 of the 13"):
        read_input(options, features=features)
    with pytest.warns(UserWarning, match="lacks 1 of the 13"):
        assert read_input(options, features=features, fills_absent=True).X["a"].isna().all()


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("10x", "", "holds no labels. Pass a table of ids and labels to --labels."),
        ("t.h5ad", "", "The columns of t.h5ad are 'id', 'dx', 'run', 'patient'."),
        ("t.h5ad", "--layer counts", "no matrix named 'counts'. Pass one of 'X' to --layer."),
        ("t.csv", "--layer counts", "takes no --layer. Omit it."),
    ],
)
def test_a_wrong_option_names_its_mend(tmp_path, capsys, name, options, cause):
    WRITERS[name][0](tmp_path / name)
    assert main(f"select {name} {options}".split()) == 2
    assert cause in capsys.readouterr().err
