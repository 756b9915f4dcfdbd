"""What ``fewlabel review`` takes from a file, and ``fewlabel.review`` from start to end."""

import asyncio
import shlex
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import Queue
from urllib.parse import urlsplit

import anndata
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import fewlabel as fl
from fewlabel._cli.main import main
from reviews import CODES, IDS, TABLE, TRUTH, Client, X, review_by_command


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_shown_columns_images_and_the_files_map_are_no_features(capsys):
    Path("data").mkdir()
    Image.new("L", (4, 4)).save("data/one.png")
    table = TABLE.assign(age=np.arange(120), notes="private " + IDS, file="one.png", sex="f")
    table.assign(UMAP_1=X[:, 3], UMAP_2=X[:, 4], sex=["f", "m"] * 60).to_csv("data/table.csv")
    shown = "--show notes --show AGE --show sex --categorical sex --images file"
    arguments = f"data/table.csv --id patient {shown} --port=0 --no-browser --budget 99 --out out"
    with review_by_command(f"{arguments} --max-error 0.2") as client:
        assert client.call("table")["features"] == [*TABLE.columns, "sex: f", "sex: m"]
        assert np.corrcoef(client.calls.map.places[:, 0], X[:, 3])[0, 1] == pytest.approx(1)
        question = client.call("status")["question"]
        row = IDS.get_loc(question["id"])
        notes = {"notes": f"private {IDS[row]}", "AGE": str(row), "sex": "fm"[row % 2]}
        assert dict(question["evidence"]["notes"]) == notes
        assert question["evidence"]["pictures"][0]["side"] == 4
        ids = client.answer()
        client.wait_for(lambda status: status["results"])
        later = client.calls.job.labels.arguments
    assert "not learned from: 'age', 'notes', 'file', 'UMAP_1', 'UMAP_2'" in capsys.readouterr().err
    assert not any(b"private" in path.read_bytes() for path in Path("out").rglob("*.*"))
    assert (
        main(
            [
                "label",
                "--labels=out/answers.csv",
                *(a for a in later if "out" not in a),
                "--out=out",
            ]
        )
        == 2
    )
    assert "holds the results of a review" in capsys.readouterr().err
    assert main(["label", "--labels=out/answers.csv", *later]) == 0
    assert f"7 features. Labels from out/answers.csv: {len(ids)} exact" in capsys.readouterr().err


@pytest.mark.parametrize(("option", "axis"), [("", 2), ("--embedding spatial", 4)])
def test_an_h5ad_file_brings_its_map_and_clusters(option, axis):
    obs = pd.DataFrame({"leiden": pd.Categorical(CODES.astype(str)), "run": ["x", "y"] * 60}, IDS)
    obsm = {"X_pca": X, "X_umap": X[:, 2:4], "spatial": X[:, 4:]}
    anndata.AnnData(X, obs, obsm=obsm).write_h5ad("cells.h5ad")
    with review_by_command(f"cells.h5ad --batch run --out out {option}") as client:
        assert client.call("table")["columns"] == ["leiden", "run"]
        assert np.corrcoef(client.calls.map.places[:, 0], X[:, axis])[0, 1] == pytest.approx(1)


def test_a_sample_sheet_gives_labels_and_notes():
    TABLE.to_csv("table.csv")
    sheet = pd.DataFrame(
        {"dx": TRUTH.where(np.arange(120) < 9), "ward": "W" + IDS, "site": CODES % 2}
    )
    sheet[::-1].to_csv("sheet.csv")
    options = "table.csv --id patient --batch site"
    with review_by_command(
        f"{options} --labels sheet.csv --target dx --show ward --out out"
    ) as client:
        question = client.call("status")["question"]
        assert question["evidence"]["notes"] == [["ward", f"W{question['id']}"]]
        client.answer(1)
    table = fl.read_table("table.csv", id_column="patient", batch="site", labels="out/answers.csv")
    assert (table.batch, pd.notna(table.y).sum()) == (list(map(str, CODES % 2)), 10)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--method graph", "Leave out --method"),
        ("--priors a=1", "Leave out --priors"),
        ("--show gen0", "No column is named 'gen0'. Did you mean 'gene0'?"),
        ("--embedding umap", "no embedding 'umap'"),
        ("--image-shape 8x8", "the table has 6 numeric features"),
        ("--images gene0", "None of the images exists"),
        ("--budget 0", "budget"),
    ],
)
def test_bad_options_are_named(options, cause, capsys):
    TABLE.to_csv("table.csv")
    assert main(shlex.split(f"review table.csv --id patient --out out {options}")) == 2
    assert cause in capsys.readouterr().err


def test_python_opens_the_page_and_returns_at_finish_even_in_a_notebook(monkeypatch, capsys):
    async def cell():
        fl.review(loop)

    loop, opened = fl.LabellingLoop(TABLE), Queue()
    monkeypatch.setattr("webbrowser.open", opened.put)
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(asyncio.run, cell())
        link = Path(urlsplit(opened.get(timeout=60)).path)
        client = Client(capsys.readouterr().out.splitlines()[-1], None, None)
        try:
            assert client.address in link.read_text()
            client.answer(12)
        finally:
            assert client.call("finish")["isFinished"]
        running.result()
    assert (loop.n_answers, link.exists()) == (12, False)
    assert pd.read_csv("review/labels.csv")["label"].tolist() == loop.labels.tolist()
