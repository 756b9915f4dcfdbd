import re
import shlex
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from fewlabel import load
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
def test_label_writes_its_four_files(tmp_path, capsys, method):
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
    suggested = labels[labels["label_next"] != ""]
    assert sorted(suggested["label_next"].astype(int)) == list(range(1, 11))
    assert "exact" not in set(suggested["kind"])
    assert load(tmp_path / "model.npz").transduction_.tolist() == TRUTH.tolist()
    assert f"--method {method}" in (tmp_path / "report.html").read_text(encoding="utf-8")
    printed = capsys.readouterr()
    assert printed.out == ""
    assert "90 rows and 6 features. Labels: 15 exact, 15 ambiguous, 60 blank" in printed.err


@pytest.mark.parametrize("method", METHODS)
def test_every_method_takes_gaps_and_categories_and_gives_a_verdict(tmp_path, capsys, method):
    frame = FRAME.assign(site=np.array(["north", "south", "west"])[y], age=[*y[:-1], None])
    assert label(tmp_path, "--method", method, frame=frame) == 0
    assert "of the 60 blank rows" in capsys.readouterr().err
    assert pd.read_csv(tmp_path / "labels.csv")["label"].tolist() == TRUTH.tolist()
    assert set(pd.read_csv(tmp_path / "features.csv")["feature"]) <= set(frame.columns)


def test_a_failure_late_in_a_run_leaves_earlier_results_whole(tmp_path, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    def results():
        return {path: path.read_bytes() for path in tmp_path.iterdir()}

    label(tmp_path)
    before = results()
    monkeypatch.setattr("fewlabel._results.folder.report_html", interrupt)
    assert label(tmp_path, "--method", "graph") == 130
    assert results() == before


def test_select_prints_the_features(tmp_path, capsys):
    FRAME.assign(noise=X[::-1, 0] % 0.1).to_csv(tmp_path / "table.csv", index=False)
    command = ["select", str(tmp_path / "table.csv"), "--target", "dx", "--id", "name", "-k"]
    assert main([*command, "6"]) == 0
    printed = capsys.readouterr()
    assert printed.out.startswith("feature,frequency,class,direction,effect,effect_low,")
    assert sorted(line[:10] for line in printed.out.splitlines()[1:]) == [
        f"gene {n},1.0" for n in range(6)
    ]
    assert "Stability 1.00" in printed.err
    assert main([*command, "0"]) == 2
    assert "-k must be" in capsys.readouterr().err


def test_compare_prints_a_line_for_each_method(tmp_path, capsys):
    FRAME[:40].assign(dx=[*TRUTH[:6], *[None] * 34]).to_csv(tmp_path / "table.csv", index=False)
    assert main(["compare", str(tmp_path / "table.csv"), "--target", "dx", "--id", "name"]) == 0
    printed = capsys.readouterr()
    assert {line[:14].strip() for line in printed.out.splitlines()[1:]} == {
        *METHODS,
        "labelled only",
    }
    assert re.search(r"auto +100.0% +\+0.0 +-29.1 to \+29.1", printed.out)
    assert "no method is clearly ahead" in printed.err


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_is_shown_only_on_a_terminal(tmp_path, capsys, monkeypatch, terminal):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    label(tmp_path, "--method", "multiview")
    assert ("100%|" in capsys.readouterr().err) == terminal


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"frame": FRAME.assign(dx="a")}, "Column 'dx' holds only one class"),
        ({"frame": FRAME.assign(dx="a|b")}, "Column 'dx' has no labels"),
        ({"frame": FRAME.assign(dx=X[:, 0])}, "The labels are measurements"),
        ({"file": "labels.csv"}, "would replace the input"),
        ({"file": "report.html"}, "would replace the input"),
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


def test_warnings_reach_the_report(tmp_path):
    assert label(tmp_path, frame=FRAME.assign(**{"<b> id": FRAME["gene 0"]})) == 0
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert re.search("Check these first.*&lt;b&gt; id.* looks like an id", page, re.DOTALL)


def test_two_labels_are_not_called_steady(tmp_path):
    assert label(tmp_path, frame=FRAME.assign(dx=["a", "b"] + [None] * 88)) == 0
    assert "Its stability" not in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_the_digits_demo_keeps_three_labels_of_each_digit_by_its_seed(tmp_path, capsys):
    assert main(["demo", "--table=digits", "--seed=5", f"--out={tmp_path}"]) == 0
    few_labels, loop = capsys.readouterr().out.split("\n\n")
    ours, _, baseline = map(float, re.findall(r"([\d.]+)%", few_labels))
    n_answers, error, bound, left = re.findall(r"[\d.]+", loop.splitlines()[-2])
    assert float(error) <= float(bound) <= 5
    assert (int(n_answers) < 300, left) == (True, "0")
    assert (tmp_path / "loop.png").read_bytes().startswith(b"\x89PNG")
    assert ours > baseline + 5
    given = pd.read_csv(tmp_path / "demo-digits.csv")["digit"]
    assert given.value_counts().tolist() == [3] * 10
    assert main(["demo", "--seed=-1"]) == 2
