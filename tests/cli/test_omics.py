"""Preprocessing, priors, markers and sparse files, from the command line."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

from fewlabel import load
from fewlabel._cli.main import METHODS, main
from fewlabel._io import limits
from fewlabel._methods import PREPROCESSORS, VARIANTS
from fewlabel._preprocessing import matrix, stage
from fewlabel._roughset import ranks

TYPES = np.array(["B", "NK", "T"])[np.arange(90) % 3]


@pytest.fixture(autouse=True)
def cells(tmp_path, monkeypatch):
    """Counts at uneven depths. Genes 0 to 9 are high in B, the next ten in NK, and then in T."""
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    rates = random.lognormal(1, 0.7, 120) * random.lognormal(0, 0.6, (90, 1))
    rates[np.arange(90)[:, None] % 3 == np.arange(120) // 10] *= 8
    frame = pd.DataFrame(random.poisson(rates)).add_prefix("g")
    frame = frame.assign(type=[*TYPES[:30], *[None] * 60])
    frame.to_csv("cells.csv", index=False)
    return frame


def label(*options):
    return main(["label", "cells.csv", "--target", "type", "--out", ".", *options])


def page():
    return Path("report.html").read_text(encoding="utf-8")


def test_the_choices_are_the_librarys():
    assert (PREPROCESSORS, VARIANTS) == (stage.PREPROCESSORS, ranks.VARIANTS)


@pytest.mark.parametrize("method", METHODS)
def test_each_feature_gets_its_class_and_direction(method, capsys):
    assert label("--method", method, "--preprocess", "counts") == 0
    features = pd.read_csv("features.csv")
    assert features.columns[2:4].tolist() == ["class", "direction"]
    genes = features["feature"].str[1:].astype(int)
    assert len(markers := features[genes < 30]) >= 3
    assert markers["class"].tolist() == TYPES[genes[genes < 30] // 10].tolist()
    assert set(markers["direction"]) == {"high"}
    assert f"<td>{markers['class'].iloc[0]}</td><td>high</td>" in page()


def test_a_category_is_named_in_the_direction(cells):
    cells.assign(site=np.where(TYPES == "T", "thymus", "blood")).to_csv("cells.csv", index=False)
    assert label("--method", "graph") == 0
    first = pd.read_csv("features.csv").iloc[0].tolist()
    assert first[0] == "site"
    assert first[2:4] in (["T", "high: thymus"], ["T", "low: blood"])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ([], "taken as counts"),
        (["--preprocess", "none"], "taken as they are"),
        (["--method", "graph"], "taken as they are"),
        (["--method", "graph", "--preprocess", "auto"], "taken as counts"),
    ],
)
def test_the_preprocessing_is_said_and_can_be_overruled(options, words, capsys):
    assert label(*options) == 0
    for text in (capsys.readouterr().err, page()):
        assert words in text
        assert "pass --preprocess." in text


def test_mistakes_are_put_in_the_words_of_the_command_line(cells, capsys):
    cells.assign(g0=-1.5).to_csv("cells.csv", index=False)
    assert main(["select", "cells.csv", "--target", "type", "--preprocess", "counts"]) == 2
    error = capsys.readouterr().err.splitlines()[-1]
    assert "The table holds negative values" in error
    assert error.endswith("pass --preprocess none.")
    assert label("--method", "graph", "--batch", "g0") == 2
    assert "--method graph cannot correct batches" in capsys.readouterr().err


@pytest.mark.parametrize("method", ["multiview", "subspace"])
def test_the_tuned_variant_labels_raw_counts(method, capsys):
    assert label("--method", method, "--variant", "tuned") == 0
    assert pd.read_csv("labels.csv")["label"].tolist() == TYPES.tolist()
    assert [member.variant for member in load("model.npz").members_.values()] == ["tuned"]
    assert "reads their ranks" in capsys.readouterr().err
    assert label("--method", method, "--variant", "tuned", "--preprocess", "none") == 2
    assert "Omit --preprocess" in capsys.readouterr().err


def test_the_demo_hands_on_the_variant(capsys):
    assert main(["demo", "--variant", "paper", "--out", "demo"]) == 2
    assert "--variant needs --method multiview or subspace" in capsys.readouterr().err
    assert not Path("demo").exists()
    assert main(["demo", "--method", "multiview", "--variant", "tuned", "--out", "demo"]) == 0
    assert "the tuned variant is the paper's form" in "".join(capsys.readouterr())


def test_a_narrow_table_gets_the_papers_form_with_its_preprocessing():
    cells = pd.read_csv("cells.csv")
    narrow = cells[["type", *(f"g{at}" for at in range(97))]]
    # Its levels take the encoded table past 100 columns.
    narrow = narrow.assign(site=np.resize(list("abcdefg"), len(cells)))
    narrow.to_csv("narrow.csv", index=False)
    for variant in "paper", "tuned":
        words = "--method=subspace", "--preprocess=counts", "--variant", variant, "--out", variant
        assert main(["label", "narrow.csv", "--target=type", *words]) == 0
    assert Path("tuned/labels.csv").read_text() == Path("paper/labels.csv").read_text()
    assert [member.variant for member in load("tuned/model.npz").members_.values()] == ["paper"]


def test_priors_reach_the_model():
    assert label("--priors", "T=0.5,B=0.3", "--priors", "NK=0.2") == 0
    assert load("model.npz").class_shares_ == pytest.approx([0.3, 0.2, 0.5])


def test_noise_is_not_called_steady(capsys):
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(200, 6))).add_prefix("g")
    noise.assign(type=[*"ab" * 10, *[None] * 180]).to_csv("cells.csv", index=False)
    assert main(["select", "cells.csv", "--target", "type"]) == 0
    messages = capsys.readouterr().err
    assert "may be no better than guessing" in messages
    assert "Stability" not in messages


def test_a_sparse_file_is_never_dense(capsys, monkeypatch):
    for limit in (limits, "MAX_CELLS"), (matrix, "MAX_DENSE_CELLS"):
        monkeypatch.setattr(*limit, 4_000_000)
    random, y = np.random.default_rng(0), np.arange(600) % 2 + 2
    rows = np.repeat(np.arange(600), 30)
    columns = random.integers(0, 8000, len(rows))
    columns[::2] = random.integers(0, 20, len(rows) // 2) + 20 * y[rows[::2]]
    places = rows.astype(np.int32), columns.astype(np.int32)
    X = sparse.csr_matrix((np.ones(len(rows)), places))
    dump_svmlight_file(X, np.where(np.arange(600) < 40, y, -1), "cells.svm")
    assert main(["label", "cells.svm", "--out", "."]) == 0
    assert pd.read_csv("labels.csv")["label"].tolist() == y.tolist()
    capsys.readouterr()
    assert main(["predict", "model.npz", "cells.svm"]) == 0
    assert pd.read_csv(io.StringIO(capsys.readouterr().out))["label"].tolist() == y.tolist()


def test_covariates_are_guessed_or_named(cells, capsys):
    cells.assign(Platelets=250_000 + np.arange(90) ** 3 % 997).to_csv("cells.csv", index=False)
    for options, named in [
        ([], ["Platelets"]),
        (["--covariate", "platelets", "--covariate", "g7"], ["g7", "Platelets"]),
        (["--covariate", ""], []),
    ]:
        assert label(*options) == 0
        assert load("model.npz").covariates_ == named
    assert main(["select", "cells.csv", "--target", "type", "--covariate", "g7"]) == 0
    assert "each on its own: 'g7'." in capsys.readouterr().err
    assert label("--covariate", "age") != 0
    assert "--covariate names 'age', which is not among" in capsys.readouterr().err


def test_a_second_batch_column_is_used(cells, capsys):
    design = {"kit": np.arange(90) % 2, "site": np.where(np.arange(90) % 4 < 2, "a", "b")}
    cells.assign(**design).to_csv("cells.csv", index=False)
    assert label("--batch", "site", "--batch", "kit") == 0
    assert "4 batches ('kit=0 & site=a'," in capsys.readouterr().err
    assert load("model.npz").n_features_in_ == 120
    assert main(["predict", ".", "cells.csv", "--batch", "kit", "--batch", "site"]) == 0
    assert (pd.read_csv(io.StringIO(capsys.readouterr().out))["label"] == TYPES).all()
