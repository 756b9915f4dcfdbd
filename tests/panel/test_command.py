"""``fewlabel panel``, and ``predict`` with its file."""

from contextlib import chdir
from html import unescape
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import fewlabel as fl
from fewlabel._cli.main import main
from tables import clusters

NAMES = ["<b>&amp; $x^2$", "_hidden 急性", "s__" + "Very_long_name_" * 6, "plain"]
CLASSES = np.array(["<i>", "_b", "$c$"])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, (X, y) = tmp_path_factory.mktemp("panel"), clusters(60, 4)
    table = pd.DataFrame(X, columns=NAMES).assign(noise=np.arange(60) % 7, age=np.arange(60) % 11)
    table.assign(dx=[*CLASSES[y[:24]], *[""] * 36], site=np.arange(60) % 2).to_csv(folder / "t.csv")
    table[NAMES[::-1]][57:].to_csv(folder / "new.csv")
    with chdir(folder):
        arguments = "panel t.csv --target dx --batch site --covariate age -k 4 --out out"
        assert main(arguments.split()) == 0
    return folder


def test_the_page_and_figures_hold_every_name_whole_and_as_text(folder):
    panel, page = fl.load(folder / "out/panel.npz"), (folder / "out/panel.html").read_text()
    assert set(panel.markers_["feature"]) == set(NAMES)
    assert "<b>&" not in page
    for text in (
        *NAMES,
        str(panel.assessment_),
        panel.formula_,
        panel.methods_,
        "The covariates alone",
    ):
        assert text in unescape(page)
    texts = {
        name: list(ElementTree.parse(folder / f"out/panel-{name}.svg").getroot().itertext())
        for name in ("markers", "roc", "sizes")
    }
    assert {*NAMES, *CLASSES} <= set(texts["markers"])
    assert all(any(text.startswith(f"{name}: AUC") for text in texts["roc"]) for name in CLASSES)
    assert "Features in the panel" in texts["sizes"]
    points = pd.read_csv(folder / "out/panel-points.csv", index_col="feature")
    pd.testing.assert_frame_equal(points, panel.points_)


def test_predict_needs_only_the_markers(folder, capsys):
    assert main(["predict", str(folder / "out"), str(folder / "new.csv")]) == 0
    printed = capsys.readouterr()
    lines = [line.split(",") for line in printed.out.splitlines()]
    assert lines[0][:4] == ["id", "label", "confidence", "unsupported"]
    assert [line[:2] for line in lines[1:]] == [["57", "<i>"], ["58", "_b"], ["59", "$c$"]]
    assert "hidden subjects" in printed.err
