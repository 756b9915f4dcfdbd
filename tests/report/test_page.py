import pickle
import re
import subprocess
import sys
from copy import copy
from dataclasses import replace
from html import unescape

import matplotlib
import numpy as np
import pytest
import sklearn
from sklearn.exceptions import NotFittedError

import fewlabel as fl
from fewlabel._auto.findings.unsupported_rows import UnsupportedRows
from fewlabel._report.page import report_html
from fewlabel._report.run import Feature
from tables import clusters, weak_names

X, CODES = clusters()
GIVEN = weak_names(CODES)[1]


@pytest.fixture(scope="module")
def run(make_run):
    return make_run(fl.AutoClassifier(), X, GIVEN, method="auto", suggestions=[40, 16])


def section(page, name):
    """Return the words of one section."""
    markup = re.search(f'<section id="{name}".*?</section>', page, re.DOTALL)[0]
    return " ".join(unescape(re.sub("<[^>]*>", " ", markup)).split())


def assessed(run, **changes):
    model = copy(run.model)
    model.assessment_ = replace(model.assessment_, **changes)
    return replace(run, model=model)


def test_the_page_tells_what_the_run_found(run):
    figures = {"accuracy": 0.87, "baseline_accuracy": 0.8, "chance_accuracy": 0.33}
    page = report_html(assessed(run, interval=(0.75, 0.95), **figures))
    assert re.search('<section id="(.*?)"', page)[1] == "verdict"
    verdict = section(page, "verdict")
    assert "labels? Expect about 87% of the 60 blank rows" in verdict
    assert re.search("between 75% and 95%.*This run 87%.*alone. 80% Guessing .* 33%", verdict)
    assert re.search(
        "90 rows, 6 features.*15 exact.*15 ambiguous.*60 blank", section(page, "input")
    )
    assert section(page, "map").endswith("a 5 25 30 b 5 25 30 c 5 25 30")
    confident = (run.model.label_distributions_[15:].max(axis=1) >= 0.9).sum()
    assert f"for {confident} of the 75 rows" in section(page, "confidence")
    assert section(page, "features").endswith("TP53 a high 90% MYC b low 25%")
    assert re.search(
        r"040 blank b .*% Near 0\d\d \(b\). For: .* 016 b or c b .*% Near",
        section(page, "suggestions"),
    )
    settings = section(page, "settings")
    assert "fewlabel label 'my table.csv' --target class" in settings
    assert re.search(r"AutoClassifier\(.*random_state=0", settings)
    assert f"NumPy {np.__version__} scikit-learn {sklearn.__version__}" in settings


@pytest.mark.slow
def test_a_warning_comes_before_the_numbers(run):
    page = report_html(
        assessed(
            run, accuracy=0.4, interval=(0.3, 0.45), general_interval=None, chance_accuracy=0.33
        )
    )
    assert "labels? Do not rely on these labels" in section(page, "verdict")


@pytest.mark.slow
def test_a_papers_method_gets_a_verdict_and_shows_its_parameters(make_run):
    run = make_run(fl.AutoClassifier(members=[fl.GraphPropagation(verbose=True)]), X, GIVEN)
    page = report_html(replace(run, findings=[str(UnsupportedRows(np.arange(2)))]))
    assert re.search("Expect about .*say little about 2 rows", section(page, "verdict"))
    assert "about eight in ten should be right" in section(page, "confidence")
    assert re.search(r"members=\[GraphPropagation\(.*n_neighbors=10", section(page, "settings"))
    assert "verbose" not in page


def test_text_from_the_user_stays_text(make_run):
    text = "<x-y>{{ 1 }}&amp;"
    texts = {"command": [text], "notes": [text], "warnings": [text], "ids": [text] * len(X)}
    given = [f"{text}{code}" if row < 15 else None for row, code in enumerate(CODES)]
    run = make_run(fl.AutoClassifier(), X, given, source=text, method=text, **texts)
    page = report_html(replace(run, features=[Feature(text, 0.5, text, text)], suggestions=[0, 40]))
    assert "<x-y" not in page
    for name in ("warnings", "input", "map", "features", "suggestions", "settings"):
        assert text in section(page, name)


@pytest.mark.slow
@pytest.mark.parametrize(("stability", "word"), [(0.8, "is"), (0.5, "is partly"), (0.1, "is not")])
def test_stability_is_put_in_words(run, stability, word):
    page = report_html(replace(run, stability=stability))
    assert re.search(f"{word} steady.*stability is {stability:.2f}", section(page, "features"))


def test_a_list_is_never_steady_where_the_labels_may_be_guesses(run):
    words = section(report_html(replace(run, stability=0.94, beats_guessing=False)), "features")
    assert "may be no better than guessing" in words
    assert "steady" not in words


def test_six_exact_rows_of_one_feature(make_run):
    rows = [[0], [1], [2], [7], [8], [9]]
    page = report_html(make_run(fl.AutoClassifier(), rows, list("aaabbb"), features=[]))
    assert "these figures are for new rows" in section(page, "verdict")
    assert "Every row came with an exact label" in section(page, "confidence")
    assert "No feature stood out" in section(page, "features")
    assert "no row to suggest" in section(page, "suggestions")


@pytest.mark.slow
def test_a_large_run_makes_a_small_page(make_run):
    rows, codes = clusters(100_000, 2, n_classes=30)
    y = np.where(np.arange(len(codes)) < 60, codes, -1)
    features = [Feature(f"gene {rank}", 1 / rank, "1", "low") for rank in range(1, 20_001)]
    model = fl.AutoClassifier(members=[fl.PartialLabelKNN(1)])
    page = report_html(make_run(model, rows, y, features=features))
    assert len(page) < 400_000
    assert "first 30 of the 20,000" in section(page, "features")


@pytest.mark.slow
def test_matplotlib_settings_neither_matter_nor_change(run):
    plain = report_html(run)
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30, "svg.fonttype": "path"}):
        before = dict(matplotlib.rcParams)
        assert report_html(run) == plain
        assert dict(matplotlib.rcParams) == before


@pytest.mark.slow
def test_a_new_process_writes_the_same_bytes_without_pyplot(run):
    code = """
import pickle, sys
from fewlabel._report.page import report_html
sys.stdout.buffer.write(report_html(pickle.load(sys.stdin.buffer)).encode())
assert "matplotlib.pyplot" not in sys.modules
"""
    written = subprocess.check_output([sys.executable, "-c", code], input=pickle.dumps(run))
    assert written == report_html(run).encode()


@pytest.mark.slow
def test_a_file_name_that_is_not_unicode_can_be_written(run):
    assert b"caf?.csv" in report_html(replace(run, source="caf\udce9.csv")).encode()


def test_parts_that_do_not_belong_together_are_refused(run):
    with pytest.raises(NotFittedError, match="AutoClassifier"):
        report_html(replace(run, model=fl.AutoClassifier()))
    with pytest.raises(ValueError, match="1 ids for 90 rows"):
        report_html(replace(run, ids=["a"]))
    with pytest.raises(ValueError, match="feature_column must be one of"):
        report_html(replace(run, feature_column="score"))
