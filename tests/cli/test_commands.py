import re
import shlex
import subprocess
import sys

import pandas as pd
import pytest

from fewlabel._cli.main import METHODS, main
from tables import clusters, weak_names

X, y = clusters()
TRUTH, GIVEN = weak_names(y)
FRAME = pd.DataFrame(X).add_prefix("gene ").assign(dx=GIVEN, name=[f"{n:04}" for n in range(90)])


def label(tmp_path, *options, frame=FRAME, file="table.csv"):
    frame.to_csv(tmp_path / file, index=False)
    fixed = ["--target", "dx", "--id", "name", "--out", str(tmp_path)]
    return main(["label", str(tmp_path / file), *fixed, *options])


@pytest.mark.parametrize("method", METHODS)
def test_label_writes_labels_and_features(tmp_path, capsys, method):
    assert label(tmp_path, "--method", method) == 0
    labels = pd.read_csv(tmp_path / "labels.csv", dtype={"id": str}, keep_default_na=False)
    assert labels.columns[:5].tolist() == ["id", "given", "label", "confidence", "kind"]
    assert labels["id"].tolist() == FRAME["name"].tolist()
    assert labels["given"].tolist() == [given or "" for given in GIVEN]
    assert labels["label"].tolist() == TRUTH.tolist()
    assert labels["confidence"].equals(labels[["p_a", "p_b", "p_c"]].max(axis=1))
    features = pd.read_csv(tmp_path / "features.csv")
    assert set() < set(features["feature"]) <= set(FRAME.columns[:6])
    assert features.iloc[:, 1].is_monotonic_decreasing
    printed = capsys.readouterr()
    assert printed.out == ""
    assert "90 rows and 6 features. Labels: 15 exact, 15 ambiguous, 60 blank" in printed.err


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_is_shown_only_on_a_terminal(tmp_path, capsys, monkeypatch, terminal):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    label(tmp_path, "--method", "multiview")
    assert ("100%" in capsys.readouterr().err) == terminal


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"frame": FRAME.assign(dx="a")}, "Column 'dx' holds only one class"),
        ({"frame": FRAME.assign(dx=None)}, "Column 'dx' has no labels"),
        ({"frame": FRAME.assign(dx=X[:, 0])}, "The labels are measurements"),
        ({"frame": FRAME.assign(site="north")}, "Column 'site' is categorical"),
        ({"frame": FRAME.assign(age=[*y[1:], None])}, "'age' has a missing value for id '0089'"),
        ({"file": "labels.csv"}, "would replace the input"),
    ],
)
def test_a_mistake_exits_2_with_one_line(tmp_path, capsys, changes, cause):
    assert label(tmp_path, **changes) == 2
    assert re.fullmatch(f"fewlabel: error: .*{cause}.*", capsys.readouterr().err.splitlines()[-1])
    assert not (tmp_path / "features.csv").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("label absent.csv --target dx --out results", "absent.csv: No such file"),
        ("label absent.csv", "required: --out"),
        ("demo --method magic", "invalid choice"),
    ],
)
def test_the_program_prints_no_traceback(tmp_path, arguments, cause):
    command = [sys.executable, "-m", "fewlabel", *arguments.split()]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 2
    assert re.fullmatch(f"fewlabel: error: .*{cause}.*\n", done.stderr)


def test_demo_reports_the_accuracy_and_a_command_that_repeats_it(tmp_path, capsys):
    folder = tmp_path / "my results"
    assert main(["demo", "--out", str(folder)]) == 0
    printed = capsys.readouterr()
    assert float(re.search(r"blank rows: +([\d.]+)%", printed.out)[1]) > 85
    first = (folder / "labels.csv").read_text()
    (folder / "labels.csv").unlink()
    assert main(shlex.split(printed.err.splitlines()[-1])[1:]) == 0
    assert (folder / "labels.csv").read_text() == first


def test_demo_leaves_nothing_behind(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["demo"]) == 0
    assert not list(tmp_path.iterdir())
