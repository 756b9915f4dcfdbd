from html import escape

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import hypergeom

import fewlabel as fl
from fewlabel._auto.trust.audit import exact_bounds

NAMES = np.array(["a", "b", "c"])


def overlapping(n_rows, seed):
    """The classes a and b are close, and c is far from both."""
    codes = np.arange(n_rows) % 3
    X = np.random.default_rng(seed).normal(size=(n_rows, 6))
    X[:, 0] += 2.4 * (codes == 1)
    X[:, 1] += 6 * (codes == 2)
    return pd.DataFrame(X, columns=["up in b", "up in c", *"wxyz"]), NAMES[codes]


X, TRUTH = overlapping(900, 2)
BLANK = np.arange(900) >= 120
GIVEN = np.where(BLANK, None, TRUTH)
GIVEN[0] = "a|c"


@pytest.fixture(scope="module")
def model():
    return fl.AutoClassifier().fit(X, GIVEN)


@pytest.mark.parametrize("limit", [0.05, 0.08])
def test_accepted_rows_keep_to_the_error(model, limit):
    new, new_truth = overlapping(900, 1)
    for taken, wrong in [
        (model.accept(limit)[BLANK], (model.transduction_ != TRUTH)[BLANK]),
        (model.accept(limit, new), model.predict(new) != new_truth),
    ]:
        assert 0.25 < taken.mean() < 1
        assert wrong[taken].mean() < limit + 0.02
    assert model.accept(limit)[~BLANK].mean() > 0.97


def test_nothing_is_accepted_from_noise():
    noise = np.random.default_rng(0).standard_cauchy((300, 6)).clip(-8, 8)
    model = fl.AutoClassifier().fit(noise, np.where(np.arange(300) < 40, np.arange(300) % 2, -1))
    assert not model.accept(0.2)[40:].any()


def test_label_sets_cover_and_are_labels(model):
    sets = model.label_sets(0.97)
    assert 0.95 < sets[np.arange(900), np.arange(900) % 3][BLANK].mean() < 1
    assert not sets[0, 1]
    assert_array_equal(sets[1:120], TRUTH[1:120, None] == NAMES)
    assert_array_equal(model.label_sets(0.97, X[BLANK]), sets[BLANK])
    assert fl.PartialLabelKNN().fit(X, sets).classes_.tolist() == [0, 1, 2]


def test_each_class_gets_its_accuracy_share_and_confusions(model):
    table, given = model.assessment_.by_class(), model.transduction_[BLANK]
    right = [np.mean(TRUTH[BLANK][given == name] == name) for name in NAMES]
    assert table["rows"].tolist() == [np.sum(given == name) for name in NAMES]
    assert_allclose(table["accuracy"], right, atol=0.08)
    assert ((table["share_low"] < 1 / 3) & (table["share_high"] > 1 / 3)).all()
    assert np.ptp(table.loc["c", ["share_low", "share_high"]]) < 0.1
    assert {pair[:2] for pair in model.assessment_.confusions[:2]} == {("a", "b"), ("b", "a")}


def test_a_checked_sample_gives_an_exact_interval(model):
    rows = model.audit(60)
    assert BLANK[rows].all()
    assert_array_equal(model.audit(20), rows[:20])
    found = model.confirm(rows[::-1], TRUTH[rows[::-1]])
    n_right = np.sum((model.transduction_ == TRUTH)[rows])
    low = round(found.interval[0] * 780)
    assert (found.accuracy, found.n_checked, found.n_blank) == (n_right / 60, 60, 780)
    assert (
        hypergeom.sf(n_right - 1, 780, low, 60)
        > 0.05
        >= hypergeom.sf(n_right - 1, 780, low - 1, 60)
    )
    assert "random sample of 60" in str(found)
    assert model.assessment_.n_checked == 0


def test_a_sample_overrules_a_wrong_model(model):
    rows, truth = model.audit(90), np.where(TRUTH == "c", "new", TRUTH)
    with pytest.warns(UserWarning, match="no class 'new'"):
        found = model.confirm(rows, truth[rows])
    assert (
        found.interval[0]
        < np.mean((model.transduction_ == truth)[BLANK])
        < found.interval[1]
        < 0.75
    )
    assert found.by_class().loc["c", ["accuracy", "share_low"]].tolist() == [0, 0]


def test_a_sample_of_the_accepted_rows_speaks_for_those(model):
    rows, accepted = model.audit(45, max_error=0.05), model.accept(0.05) & BLANK
    found = model.confirm(rows, model.transduction_[rows], max_error=0.05)
    assert accepted[rows].all()
    assert found.n_blank == accepted.sum()
    assert 0.93 < found.interval[0] < 0.95


def test_an_unanswered_row_widens_the_interval(model):
    labels = TRUTH[rows := model.audit(40)].astype(object)
    full = model.confirm(rows, labels).interval
    labels[:4] = None, "Unknown", "", "a|b"
    found = model.confirm(rows, labels)
    assert found.interval[0] < full[0] < full[1] <= found.interval[1]
    assert found.accuracy == np.mean((model.transduction_ == TRUTH)[rows[4:]])
    assert found.by_class()["share"].sum() == pytest.approx(1)


def test_checked_labels_in_another_order_warn(model):
    rows = model.audit(20)
    with pytest.warns(UserWarning, match="in another order"):
        model.confirm(rows, pd.Series(TRUTH[rows], rows).sort_index())


def test_a_doubtful_set_of_candidates_is_not_accepted():
    given = GIVEN.copy()
    given[[2, 5]] = "a|b"
    model = fl.AutoClassifier().fit(X, given)
    assert model.label_doubt_[[2, 5]].min() > 0.5
    assert not model.accept(0.45)[[2, 5]].any()


def test_gaps_are_no_reason_and_categories_are_named():
    table = X.assign(site=np.where(TRUTH == "c", "north", "south"))
    table.loc[200, "up in c"] = np.nan
    why = fl.AutoClassifier().fit(table, GIVEN).explain(200).iloc[0]
    assert "site is north" in why["for"]
    assert not any("up in c" in reason for reason in why["for"] + why["against"])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda m: m.confirm(m.suggest(9), TRUTH[m.suggest(9)]), "not the sample that audit gives"),
        (lambda m: m.confirm(m.audit(9)[1:], ["a"] * 8), "not the sample"),
        (lambda m: m.confirm(m.audit(9), ["a"]), "9 rows but 1 labels"),
        (lambda m: m.confirm(m.audit(2), ["p", "q"]), "None of the checked labels"),
        (lambda m: m.confirm(m.audit(2), ["a", "B"]), "Spell the label 'B'"),
        (lambda m: m.accept(5), "max_error must be"),
        (lambda m: m.accept(batch=["x"]), "batch belongs to new rows"),
        (lambda m: m.label_sets(90), "coverage must be"),
        (lambda m: m.audit(0), "n must be"),
        (lambda m: m.explain([900]), "no row 900"),
        (lambda m: m.explain(["P1"]), "rows must be positions"),
    ],
)
def test_a_bad_call_names_its_cause(model, call, cause):
    with pytest.raises(ValueError, match=cause):
        call(model)


def test_a_row_is_explained_in_the_users_names(model, tmp_path):
    fl.save(model, tmp_path / "model.npz")
    rows = np.flatnonzero((TRUTH == "c") & (X["up in c"] > 5))
    why = fl.load(tmp_path / "model.npz").explain(rows)
    assert {features[0] for features in why["for"]} == {"up in c high"}
    assert np.mean([labels[0] == "c" for labels in why["nearest_labels"]]) > 0.9
    assert all(row not in near and max(near) < 120 for row, near in why["nearest"].items())
    new = X[:2].assign(**{"up in b": [2.5, -0.5], "up in c": 0})
    why = model.explain([0, 1], new)
    assert why["label"].tolist() == ["b", "a"]
    assert [features[0] for features in why["for"]] == ["up in b high", "up in b low"]
    pd.testing.assert_frame_equal(model.explain(500), model.explain(500, X), rtol=0, atol=1e-14)


def test_a_feature_that_points_to_the_runner_up_is_against():
    codes = np.arange(200) % 2
    table = np.random.default_rng(0).normal(size=(200, 5)) + 3 * codes[:, None]
    model = fl.AutoClassifier().fit(table, np.where(np.arange(200) < 30, codes, -1))
    assert model.explain(0, [[3, 3, 3, 3, -1]])["against"].tolist() == [["4 low"]]


@pytest.mark.parametrize(("n_rows", "n_checked"), [(1, 1), (7, 7), (60, 10), (500, 50)])
def test_exact_bounds_are_the_ends_of_the_plausible_totals(n_rows, n_checked):
    totals, found = np.arange(n_rows + 1), exact_bounds(n_rows, n_checked, np.arange(n_checked + 1))
    for n_right, ends in enumerate(found.T):
        draws = hypergeom(n_rows, totals, n_checked)
        plausible = totals[(draws.sf(n_right - 1) > 0.05) & (draws.cdf(n_right) > 0.05)]
        assert ends * n_rows == pytest.approx(plausible[[0, -1]])


def test_a_notebook_shows_the_verdict_of_a_fitted_model():
    table = np.random.default_rng(0).normal(size=(60, 3)) + 9 * (np.arange(60) % 2)[:, None]
    model = fl.AutoClassifier()
    assert "Expect about" not in model._repr_html_()
    model.fit(table, ["<b>", "c"] * 10 + ["c"] + [None] * 39)
    for html in model._repr_html_(), model._repr_mimebundle_()["text/html"]:
        assert html.count(escape(str(model.assessment_))) == 1
        assert "looks like &#x27;&lt;b&gt;" in html
    with sklearn.config_context(display="text"):
        assert not hasattr(model, "_repr_html_")
        assert list(model._repr_mimebundle_()) == ["text/plain"]
