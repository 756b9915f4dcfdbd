import io

import numpy as np
import pandas as pd
import pytest

import fewlabel as fl
from fewlabel._cli.main import main
from tables import few_of_each

KINDS = np.arange(240) % 4
NAMES = np.array(["B", "T", "NK", "mono"])[KINDS]
IDS = [f"{row:04}" for row in range(240)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Nobody labelled mono, and the first label of B is wrong."""
    folder, random = tmp_path_factory.mktemp("decisions"), np.random.default_rng(0)
    X = random.normal(size=(240, 20))
    X[:, :12] += 3 * np.eye(4).repeat(3, axis=1)[KINDS]
    given = np.where((np.arange(240) < 60) & (KINDS < 3), NAMES, "")
    given[0] = "T"
    table = pd.DataFrame(X, pd.Index(IDS, name="cell")).add_prefix("g")
    table.assign(kind=given).to_csv(folder / "cells.csv")
    options = ["--target=kind", "--id=cell", "--max-error=3%", f"--out={folder}"]
    assert main(["label", str(folder / "cells.csv"), *options]) == 0
    return folder


def run(capsys, *arguments):
    capsys.readouterr()
    return main(list(map(str, arguments))), *capsys.readouterr()


def test_the_labels_and_the_report_hold_the_decisions(folder):
    table = pd.read_csv(folder / "labels.csv", dtype={"id": str})
    assert table.columns[-5:].tolist() == ["p_T", "accepted", "label_set", "doubt", "new_group"]
    assert np.flatnonzero(table["doubt"] > 0.5).tolist() == [0]
    assert np.mean((table["new_group"] == 1) == (KINDS == 3)) > 0.97
    assert set(table["label_set"][table["new_group"] == 1]) == {"B|NK|T"}
    assert (table["label"] == NAMES)[table["accepted"] == "yes"].mean() > 0.97
    page, first = (folder / "report.html").read_text(), table["id"][table["label_next"] == 1].item()
    assert "row &#39;0000&#39; is labelled &#39;T&#39; but looks like &#39;B&#39;" in page
    assert page.count(f"label row &#39;{first}&#39;") == 1
    assert ">3%</span> of them to be wrong" in page


def test_the_file_is_the_models_table_of_results(folder):
    table = pd.read_csv(folder / "labels.csv")
    results = fl.load(folder / "model.npz").results(max_error=0.03)
    assert table.columns.tolist() == ["id", *results.columns]
    assert (table["accepted"] == "yes").equals(results["accepted"])
    assert table["confidence"].equals(results["confidence"].round(4))


def test_new_rows_get_decisions(folder, capsys):
    _, out, said = run(capsys, "predict", folder, folder / "cells.csv", "--id=cell")
    accepted = pd.read_csv(io.StringIO(out))["accepted"] == "yes"
    assert accepted[KINDS == 3].mean() == 0 < accepted[KINDS < 3].mean()
    assert "of the 240 new rows to get the right label" in said
    assert f"{accepted.sum()} of the 240 new rows can be taken unchecked" in said


def test_a_row_is_explained_by_its_id(folder, capsys):
    status, out, _ = run(capsys, "explain", folder, "0102")
    assert (status, out[:9]) == (0, "0102: NK ")
    assert "(NK)" in out
    assert "g7 high" in out
    assert "No row has the id '102'" in run(capsys, "explain", folder, "102")[2]


def test_a_sample_goes_out_and_comes_back_through_a_spreadsheet(folder, capsys, tmp_path):
    sample = pd.read_csv(io.StringIO(run(capsys, "audit", folder, "-n", 40)[1]))
    assert (sample["id"] == sample["row"] - 1).all()
    sample = sample.assign(checked=NAMES[sample["id"]]).sort_values("id")
    sample.to_csv(tmp_path / "checked.csv", sep=";", index=False, encoding="utf-8-sig")
    status, out, _ = run(capsys, "confirm", folder, tmp_path / "checked.csv")
    assert status == 0
    assert f"sample of 40, about {np.mean(sample['checked'] != 'mono'):.0%}" in out
    sample[sample["checked"] != "mono"].to_csv(tmp_path / "easy.csv", index=False)
    assert "not the sample" in run(capsys, "confirm", folder, tmp_path / "easy.csv")[2]


def test_labels_that_were_sorted_give_no_wrong_ids(folder, capsys, tmp_path):
    (tmp_path / "model.npz").write_bytes((folder / "model.npz").read_bytes())
    header, *rows = (folder / "labels.csv").read_text().splitlines()
    (tmp_path / "labels.csv").write_text("\n".join([header, *rows[::-1]]))
    assert "was changed" in run(capsys, "audit", tmp_path)[2]


def test_subjects_reach_the_estimate(capsys, tmp_path):
    random, patients = np.random.default_rng(0), np.arange(60).repeat(3)
    X = random.normal(size=(60, 30))[patients] + 0.2 * random.normal(size=(180, 30))
    given = few_of_each(np.arange(60) % 2, 15)[patients]
    pd.DataFrame(X).add_prefix("g").assign(who=patients, kind=given).to_csv(
        path := tmp_path / "t.csv", index=False
    )
    common = "label", path, "--target=kind", "--out", tmp_path / "out"
    told, untold = (run(capsys, *common, flag, "who")[2] for flag in ("--group", "--id"))
    assert "near-copies" not in told
    assert "guessing" in told.split("would get")[1].split(". ", 1)[1]
    assert "pass them to --group" in untold
