import pickle
import re
import subprocess
import sys
from copy import copy
from dataclasses import replace
from html import unescape

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.preprocessing import scale

import fewlabel as fl
from fewlabel._auto.findings.unsupported_rows import UnsupportedRows
from fewlabel._auto.internals import analyse
from fewlabel._report.markers import Markers
from fewlabel._report.page import report_html
from fewlabel._report.palette import class_numbers
from fewlabel._report.run import Feature
from tables import clusters, few_of_each, weak_names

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
    assert section(page, "map").endswith("1 a 5 25 30 2 b 5 25 30 3 c 5 25 30")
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
    page = report_html(
        replace(
            run,
            feature_names=[text],
            features=[Feature(text, 0.5, text, text)],
            suggestions=[0, 40],
        )
    )
    assert "<x-y" not in page
    for name in ("warnings", "input", "map", "features", "heat-map", "suggestions", "settings"):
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


def test_the_heat_map_gives_each_class_mean_in_deviations(run):
    means = [scale(X)[run.model.transduction_ == name, 1].mean() for name in "abc"]
    assert "MYC " + " ".join(f"{mean:z.1f}" for mean in means) in section(
        report_html(run), "heat-map"
    )


def test_a_categorical_marker_is_its_named_category(run):
    table = pd.DataFrame(X).add_prefix("g")
    table.insert(0, "site", np.where(np.arange(90) % 4, "north: far", "south"))
    model = fl.AutoClassifier()
    analysis = analyse(model, table, GIVEN)
    features = [Feature("g2", 1, "a", "high"), Feature("site", 1, "a", "low: north: far")]
    run = replace(run, model=model, analysis=analysis, features=features, feature_names=list(table))
    markers = Markers.of(run, rows := np.array([7, 0, 4, 2]))
    assert markers.names == ["g2", "site: north: far"]
    assert markers.values.tolist() == np.c_[X[rows, 2], [1, 0, 0, 1]].tolist()


@pytest.mark.slow
def test_a_hundred_thousand_rows_take_under_15_megabytes(make_run):
    rows, codes = clusters(100_000, 30, n_classes=20)
    random, names = np.random.default_rng(0), list(map(str, range(30)))
    rows += random.normal(0, 40, rows.shape)  # Noise does not compress.
    barcodes = ["".join(letters) + "-1" for letters in random.choice(list("ACGT"), (len(rows), 16))]
    features = [Feature(name, 0.5, "1", "low") for name in names * 2]
    model, y = fl.AutoClassifier(members=["logistic regression"]), few_of_each(codes, 5)
    page = report_html(
        make_run(model, rows, y, ids=barcodes, features=features, feature_names=names)
    )
    assert len(page.encode()) < 15e6
    assert "first 30 of the 60" in section(page, "features")
    assert "a sample of" not in section(page, "map")


@pytest.mark.slow
def test_a_new_process_writes_the_same_bytes(run):
    code = """
import pickle, sys
from fewlabel._report.page import report_html
sys.stdout.buffer.write(report_html(pickle.load(sys.stdin.buffer)).encode())
"""
    written = subprocess.check_output([sys.executable, "-c", code], input=pickle.dumps(run))
    assert written == report_html(run).encode()


@pytest.mark.slow
def test_a_file_name_that_is_not_unicode_can_be_written(run):
    assert b"caf?.csv" in report_html(replace(run, source="caf\udce9.csv")).encode()


@pytest.mark.parametrize(
    ("classes", "numbers"),
    [
        ("0 A B", [0, 1, 2]),
        ("01 02 10", [1, 2, 10]),
        ("-1 1", [2, 1]),
        ("1-2 1.10", [1, 2]),
        ("A new b", [1, 3, 2]),
    ],
)
def test_every_class_gets_a_number_that_is_not_anothers_name(classes, numbers):
    assert class_numbers(classes.split(), set(classes.split()) - {"new"}) == numbers
