"""A panel needs only its own columns, and its verdict covers their choice."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.special import softmax
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer

import fewlabel as fl
from fewlabel._auto.panels import validation
from fewlabel._io.models.container import unpack
from tables import cell_counts, clusters, few_of_each

COUNTS, KINDS = cell_counts(200, shares=(0.4, 0.3, 0.3), n_genes=150)
CELLS = pd.DataFrame(COUNTS).add_prefix("g")
GIVEN = few_of_each(KINDS, 6)[:150]


@pytest.fixture(scope="module")
def panel():
    return fl.Panel(10).fit(CELLS[:150], GIVEN)


@pytest.fixture(scope="module")
def measured(panel):
    return CELLS[150:][panel.markers_["feature"]]


def test_it_finds_the_markers_and_diagnoses_from_them_alone(panel, measured):
    markers = panel.markers_[panel.markers_["role"] == "marker"]
    assert panel.markers_["role"].tolist() == ["marker"] * 8 + ["reference"] * 2
    assert (markers["feature"].str[1:].astype(int) // 10).tolist() == markers["class"].tolist()
    assert markers["q_value"].median() < 0.1
    assert panel.score(measured, KINDS[150:]) > 0.9
    low, high = panel.assessment_.general_interval
    assert low < panel.score(measured, KINDS[150:]) <= high
    assert "right on" in str(panel.assessment_)
    assert "8 markers by forward selection" in panel.methods_


def test_a_row_gets_one_answer_in_any_company_form_and_depth(panel, measured):
    chances = panel.predict_proba(measured)
    assert np.array_equal(panel.predict_proba(measured[3:4]), chances[3:4])
    for X in CELLS[150:], measured.iloc[:, ::-1], measured.to_numpy(), 7 * measured:
        assert_allclose(panel.predict_proba(X), chances)
    assert_allclose(panel.predict_proba(sparse.dok_array(measured.to_numpy())), chances)
    assert_allclose(panel.predict_proba(CELLS[150:].astype(pd.SparseDtype(int, 0))), chances)


def test_the_table_of_points_gives_the_answers_by_hand(panel, measured):
    table, start = panel.points_[:-1], panel.points_.iloc[-1].dropna()
    levels = np.log1p(measured.div(measured @ table["weight"], axis=0))
    points = levels.clip(table["lowest"], table["highest"], axis=1) @ table[start.index] + start
    assert_allclose(softmax(points, axis=1), panel.predict_proba(measured))
    levels = np.log1p(
        measured.div(measured.iloc[:, 1:] @ table["weight"][1:], axis=0) * table["share"][1:].sum()
    )
    assert_allclose(
        panel.levels(measured.assign(**{table.index[0]: np.nan}))[:, 1:], levels.iloc[:, 1:]
    )
    assert "ln(1 + count / reference)" in panel.formula_


def test_what_cannot_be_diagnosed_is_named(panel, measured):
    name = measured.columns[0]
    with pytest.raises(ValueError, match=f"X lacks '{name}'"):
        panel.predict(measured.drop(columns=name))
    with pytest.raises(ValueError, match="several columns named"):
        panel.predict(pd.concat([measured, measured[name]], axis=1))
    assert panel.score(measured.assign(**{name: np.nan}), KINDS[150:]) > 0.8
    odd = measured[:4].astype(float)
    odd.iloc[0], odd.iloc[1], odd.iloc[2, 0] = np.nan, 0, -3
    with pytest.warns(UserWarning, match="3 rows are guesses"):
        assert np.isfinite(panel.predict_proba(odd)).all()
    assert panel.is_unsupported(odd).tolist() == [True, True, True, False]
    assert panel.is_unsupported(np.log1p(measured)).mean() > 0.9
    with pytest.raises(ValueError, match="size must be 2 or more"):
        fl.Panel(1).fit(CELLS[:150], GIVEN)


def test_its_file_holds_no_row_and_gives_the_same_answers(panel, measured, tmp_path):
    fl.save(panel, tmp_path / "panel.npz")
    arrays = unpack(tmp_path / "panel.npz")[1]
    per_row = [name for name, array in arrays.items() if 150 in array.shape or 18 in array.shape]
    assert per_row == []
    for copy in fl.load(tmp_path / "panel.npz"), pickle.loads(pickle.dumps(panel)):
        assert np.array_equal(copy.predict_proba(measured), panel.predict_proba(measured))
        assert (copy.formula_, str(copy.assessment_)) == (panel.formula_, str(panel.assessment_))


def test_noise_is_neither_confirmed_nor_trusted():
    """Chosen once and then tested, ten of 1,000 columns would seem to get nearly all right."""
    random = np.random.default_rng(0)
    panel = fl.Panel(10).fit(random.normal(size=(60, 1000)), np.arange(60) % 2)
    assert panel.assessment_.accuracy < 0.7
    assert "Do not rely on it" in str(panel.assessment_)
    assert panel.markers_["q_value"].min() > 0.1


def test_the_size_of_a_fold_is_chosen_without_its_labels(monkeypatch):
    seen, choose = [], validation.least_sufficient_within

    def spy(builder, rows, shares, *more):
        seen.append((rows, shares))
        return choose(builder, rows, shares, *more)

    monkeypatch.setattr(validation, "least_sufficient_within", spy)
    X = np.random.default_rng(0).normal(size=(30, 3))
    fl.Panel("auto").fit(X, [*[0, 1] * 3, *[-1] * 24])
    assert [(len(rows), np.sum(shares == 1)) for rows, shares in seen] == [(25, 5)] * 6


def test_a_slip_of_units_in_one_column_is_named():
    X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    panel = fl.Panel(2).fit(X[:300][["worst perimeter", "mean texture"]], y[:300])
    assert panel.is_unsupported(X[300:]).mean() < 0.01
    assert panel.predict(X.iloc[301]) == panel.predict(X[301:302])
    for factor in 0.1, 10:
        slipped = X[300:].assign(**{"worst perimeter": factor * X["worst perimeter"]})
        assert panel.is_unsupported(slipped).mean() > 0.8
        with pytest.warns(UserWarning, match="the fit saw in 'worst perimeter'"):
            panel.predict(slipped)


def test_a_class_that_is_its_site_is_never_trusted():
    X, y = clusters(30, 3, n_classes=2)
    with pytest.warns(UserWarning, match="cannot be told apart"):
        panel = fl.Panel(2).fit(X, y, batch=y)
    assert "it may tell only the batch" in str(panel.assessment_)
    assert not panel.assessment_.beats_guessing
    assert panel.markers_["q_value"].isna().all()


def test_one_label_a_class_leaves_it_untested():
    X, y = clusters(30, 3, n_classes=2)
    assert str(fl.Panel("auto").fit(X, [*y[:2], *[-1] * 28]).assessment_).startswith(
        "This panel is un"
    )


def test_a_subjects_rows_do_not_test_each_other():
    random = np.random.default_rng(0)
    groups = np.arange(96) // 4
    X = random.normal(size=(24, 200))[groups] + random.normal(0, 0.1, (96, 200))
    found = fl.Panel(10).fit(X, groups % 2, groups=groups).assessment_
    assert (found.n_labelled, found.beats_guessing) == (24, False)
    assert found.general_interval[1] - found.general_interval[0] > 0.33


def test_a_marker_of_one_site_fails_at_the_other():
    random, y, site = np.random.default_rng(0), np.arange(80) % 2, np.arange(80) // 40
    X = random.normal(size=(80, 8))
    X[np.arange(80), site] += 6 * y - 3
    found = fl.Panel(2).fit(X, y, batch=site).assessment_
    assert found.sites.index.tolist() == ["0", "1", "(all)"]
    assert found.sites.loc["(all)", "accuracy"] < 0.7 < 0.9 < found.accuracy
    assert "Do not rely on it at a new site" in str(found)


def test_it_says_what_the_markers_add_to_age():
    random, y = np.random.default_rng(0), np.arange(80) % 2
    X = (
        pd.DataFrame(random.normal(size=(80, 5)))
        .add_prefix("g")
        .assign(sex=["f", "f", "m", "m"] * 20)
    )
    X["age"] = 50 + 20 * y + random.normal(0, 4, 80)
    X["g0"] += X["age"] / 3
    panel = fl.Panel(2).fit(X, y, covariates=["age", "sex"])
    assert panel.markers_.loc[0, "feature"] == "g0"
    assert panel.markers_.loc[0, "q_value"] > 0.1
    table = panel.assessment_.covariates
    assert table.loc["markers", "accuracy"] > 0.9
    assert table.loc["gain", "accuracy_low"] < 0 < table.loc["gain", "accuracy_high"] < 0.1
    assert "The covariates alone get" in str(panel.assessment_)


def test_auto_takes_as_few_as_suffice():
    random, y = np.random.default_rng(0), np.arange(120) % 4
    X = random.normal(size=(120, 40))
    X[:, 5] += 8 * (y % 2)
    X[:, 9] += 8 * (y // 2)
    panel = fl.Panel("auto").fit(X, np.where(np.arange(120) < 40, y, -1))
    assert sorted(panel.selected_) == [5, 9]
    accuracies = panel.assessment_.sizes["accuracy"]
    assert accuracies[1] < 0.7 < 0.95 < accuracies[2]
    assert np.array_equal(panel.predict(X[:, panel.selected_]), panel.predict(X))


@pytest.mark.parametrize("search", ["ridge", "pearson", "reduct"])
def test_each_search_fills_the_panel_from_ambiguous_and_blank_rows(search):
    X, y = clusters(60, 3)
    noise = np.random.default_rng(0).normal(size=(60, 6))
    given = [*y[:3], *({code, (code + 1) % 3} for code in y[3:9]), *[None] * 51]
    panel = fl.Panel(4, search=search).fit(np.c_[noise, X], given)
    assert len(set(panel.selected_)) == 4
    assert panel.selected_[0] >= 6
    assert panel.score(np.c_[noise, X], y) > 0.95
    assert panel.assessment_.n_labelled == 3


def test_a_category_can_be_a_marker_and_a_small_table_keeps_its_order():
    y = np.arange(40) % 2
    X = pd.DataFrame({"x": np.arange(40.0) % 7, "kind": np.array(["u", "v", "w", "v"] * 10)})
    panel = clone(fl.Panel(5)).fit(X, y, covariates=[])
    assert panel.points_.index.tolist() == ["x", "kind: v", "(start)"]
    assert panel.predict(X[["kind", "x"]]).tolist() == y.tolist()
    with pytest.warns(UserWarning, match="holds 'V', which the panel does not know"):
        panel.predict(X[:1].assign(kind="V"))


def test_targeted_labels_teach_but_test_nothing():
    X, y = clusters(45, 4)
    panel = fl.Panel(2).fit(X, y, targeted=np.ones(45, dtype=bool))
    assert str(panel.assessment_).startswith("This panel is untested")
    assert panel.markers_["q_value"].isna().all()
    assert panel.score(X, y) > 0.95


@pytest.mark.parametrize("keywords", [{"size": 0}, {"size": "ten"}, {"search": "lasso"}])
def test_bad_parameters_are_named(keywords):
    with pytest.raises(ValueError, match=next(iter(keywords))):
        fl.Panel(**keywords).fit(CELLS, KINDS)
