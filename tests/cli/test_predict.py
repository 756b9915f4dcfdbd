import io

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import fewlabel as fl
from fewlabel._cli.main import METHODS, main
from tables import clusters, weak_names

X, y = clusters()
TRUTH, GIVEN = weak_names(y)
FRAME = pd.DataFrame(X).add_prefix("gene ").assign(dx=GIVEN, name=[f"{n:04}" for n in range(90)])


@pytest.fixture
def train(tmp_path):
    def run(frame=FRAME, *options):
        frame.to_csv(tmp_path / "old.csv", index=False)
        roles = ["--target", "dx", "--id", "name", "--out", str(tmp_path)]
        assert main(["label", str(tmp_path / "old.csv"), *roles, *options]) == 0

    return run


@pytest.fixture
def predict(tmp_path, capsys):
    def run(frame, *options):
        frame.to_csv(tmp_path / "new.csv", index=False, header="--no-header" not in options)
        capsys.readouterr()
        code = main(["predict", str(tmp_path / "model.npz"), str(tmp_path / "new.csv"), *options])
        out, err = capsys.readouterr()
        assert code == (0 if out else 2)
        return pd.read_csv(io.StringIO(out), dtype={"id": str}) if out else None, err

    return run


@pytest.mark.parametrize("method", METHODS)
def test_columns_are_matched_by_name_in_any_order(train, predict, method):
    train(FRAME, "--method", method)
    table, _ = predict(FRAME.iloc[40:, ::-1].assign(note="new"), "--id", "name")
    assert table.columns.tolist() == [
        "id",
        "label",
        "confidence",
        "unsupported",
        "p_a",
        "p_b",
        "p_c",
        "accepted",
        "label_set",
    ]
    assert table["id"].tolist() == FRAME["name"][40:].tolist()
    assert table["label"].tolist() == TRUTH[40:].tolist()


def test_missing_columns_are_named(train, predict):
    train()
    assert "'gene 1', 'gene 4'" in predict(FRAME.drop(columns=["gene 1", "gene 4"]))[1]


def test_categories_keep_their_role_and_new_ones_get_a_warning(train, predict):
    frame = FRAME[["dx", "name"]].assign(ward=10 * y + 10)
    train(frame, "--categorical", "ward")
    table, messages = predict(pd.DataFrame({"name": list("wxyz"), "ward": [30, 10, 40, np.nan]}))
    assert table["label"][:2].tolist() == ["c", "a"]
    assert table["confidence"][2] == table["confidence"][3] < 0.5
    assert "'ward' holds '40', which the model does not know" in messages


def test_a_model_without_names_needs_a_file_without_names(tmp_path, predict):
    fl.save(fl.PartialLabelKNN().fit(X, GIVEN), tmp_path / "model.npz")
    assert "without feature names" in predict(FRAME)[1]
    assert predict(pd.DataFrame(X), "--no-header")[0]["label"].tolist() == TRUTH.tolist()


def test_a_selector_is_no_model(tmp_path, predict):
    fl.save(fl.PearsonSelector(2).fit(X, GIVEN), tmp_path / "model.npz")
    assert "holds a PearsonSelector" in predict(FRAME)[1]


@pytest.mark.parametrize(
    ("last", "columns"),
    [
        (fl.AutoClassifier(), ["confidence", "unsupported"]),
        (make_pipeline(fl.PartialLabelKNN()), ["confidence", "p_a"]),
        (RidgeClassifier(), []),
    ],
)
def test_a_pipeline_that_ends_in_a_classifier(tmp_path, predict, last, columns):
    model = make_pipeline("passthrough", StandardScaler(), fl.PearsonSelector(4), last)
    fl.save(model.fit(FRAME.iloc[:, :6], TRUTH), tmp_path / "model.npz")
    table, _ = predict(FRAME.iloc[:, ::-1])
    assert table["label"].tolist() == TRUTH.tolist()
    assert table.columns[2:4].tolist() == columns
    fl.save(model[:-1], tmp_path / "model.npz")
    assert "holds a PearsonSelector, which chooses" in predict(FRAME)[1]


def test_batches_are_corrected_in_training_and_in_new_rows(tmp_path, train, predict):
    frame = FRAME.assign(run=["01"] * 45 + ["02"] * 45)
    frame.iloc[45:, :6] += 20
    train(frame, "--batch", "run")
    assert pd.read_csv(tmp_path / "labels.csv")["label"].tolist() == TRUTH.tolist()
    assert "2 batches (&#39;01&#39;, &#39;02&#39;)" in (tmp_path / "report.html").read_text("utf-8")

    table, messages = predict(frame)
    assert table["label"].tolist() == TRUTH.tolist()
    assert "the known batch that fits it best" in messages

    unseen = FRAME.assign(run="03")
    unseen.iloc[:, :6] -= 30
    table, messages = predict(unseen, "--batch", "run")
    assert table["label"].tolist() == TRUTH.tolist()
    assert "known batch" not in messages


def test_a_papers_model_refuses_batches(train, predict):
    train(FRAME, "--method", "graph")
    assert "cannot correct batches" in predict(FRAME.assign(run="a"), "--batch", "run")[1]


def test_rows_in_other_units_are_marked(train, predict):
    train()
    new = FRAME[:4].copy()
    new.iloc[2, :6] *= 1000
    table, messages = predict(new)
    assert table["unsupported"].tolist() == ["no", "no", "yes", "no"]
    assert "1 row of 4 are guesses" in messages
