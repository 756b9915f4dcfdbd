"""The one table of results, the verdict for new rows, and the stages behind them."""

from dataclasses import FrozenInstanceError

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.naive_bayes import GaussianNB

import fewlabel as fl
from fewlabel._auto import pipeline
from fewlabel._base.labels import parse_labels
from tables import cell_counts, clusters, few_of_each, weak_names

VALUES, CODES = clusters()
X = pd.DataFrame(VALUES, index=[f"P{row}" for row in range(90)]).add_prefix("g")
GIVEN = weak_names(CODES)[1]


@pytest.fixture(scope="module")
def model():
    return fl.AutoClassifier().fit(X, GIVEN)


def test_the_table_holds_what_the_methods_give(model):
    table = model.results(max_error=0.2)
    assert table.index.equals(X.index)
    assert table["given"].tolist() == ["|".join(sorted((one or "").split("|"))) for one in GIVEN]
    assert table["kind"].tolist() == ["exact"] * 15 + ["ambiguous"] * 15 + ["blank"] * 60
    assert_array_equal(table["label"], model.transduction_)
    assert_array_equal(table[["p_a", "p_b", "p_c"]], model.label_distributions_)
    assert_array_equal(table["accepted"], model.accept(0.2))
    assert_array_equal(table["label_set"].str.get_dummies(), model.label_sets())
    assert table["label_next"].dropna().sort_values().index.equals(X.index[model.suggest(10)])
    assert table["new_group"].isna().all()


def test_new_rows_get_the_same_table_less_what_needs_a_label(model):
    new = X[::-2] + 0.1
    table = model.results(new, max_error=0.2)
    assert table.index.equals(new.index)
    assert set(model.results()) - set(table) == {
        "given",
        "kind",
        "label_next",
        "doubt",
        "new_group",
    }
    assert_array_equal(table["label"], model.predict(new))
    assert_array_equal(table["confidence"], model.predict_proba(new).max(axis=1))
    assert_array_equal(table["accepted"], model.accept(0.2, new))


def test_a_saved_model_gives_the_table_without_the_ids(model, tmp_path):
    fl.save(model, tmp_path / "model.npz")
    assert b"P89" not in (tmp_path / "model.npz").read_bytes()
    loaded = fl.load(tmp_path / "model.npz")
    pd.testing.assert_frame_equal(loaded.results(), model.results().reset_index(drop=True))
    assert loaded.assess(X) == model.assess(X)


def typed(n_rows, seed, n_types=4):
    kinds = np.arange(n_rows) % n_types
    values = np.random.default_rng(seed).normal(size=(n_rows, 120))
    return values + 2.5 * (np.arange(120) // 10 == kinds[:, None]), kinds


@pytest.mark.parametrize("batch", [None, ["new"] * 300, np.arange(300) // 12])
def test_a_class_that_training_never_saw_is_unsupported_and_lowers_the_verdict(batch):
    model, (new, kinds) = fl.AutoClassifier().fit(*typed(240, 0, 3)), typed(300, 1)
    table, said = model.results(new, batch), model.assess(new, batch)
    assert (
        table["unsupported"][kinds == 3].mean()
        > 0.9
        > 0.05
        > table["unsupported"][kinds < 3].mean()
    )
    assert not table["accepted"][kinds == 3].any()
    assert said.interval[0] <= 0.75 <= said.interval[1]
    assert said.accuracy < 0.85 < 0.95 < model.assessment_.accuracy
    assert "of the 300 new rows" in str(said)


@pytest.mark.parametrize("n_rows", [5, 15, 60])
@pytest.mark.parametrize("n_columns", [40, 120])
def test_new_rows_of_one_class_are_unsupported_only_if_it_is_unseen(n_rows, n_columns):
    (known, labels), (new, kinds) = typed(240, 0, 3), typed(4 * n_rows, 1)
    model = fl.AutoClassifier().fit(known[:, :n_columns], labels)
    seen, unseen = (model.assess(new[kinds == kind, :n_columns]) for kind in (0, 3))
    assert (unseen.unsupported_share, unseen.accepted_share) == (1, 0)
    assert unseen.accuracy < 0.2 < 0.85 < seen.accuracy
    assert seen.untested_share == 0


def test_without_a_batch_a_rows_probabilities_do_not_depend_on_the_others():
    model, new = fl.AutoClassifier().fit(*typed(240, 0, 3)), typed(300, 1)[0]
    assert_allclose(model.predict_proba(new)[:8], model.predict_proba(new[:8]))


def test_a_shift_that_is_not_named_as_a_batch_earns_nothing_and_says_so():
    model, new = fl.AutoClassifier().fit(*typed(240, 0)), typed(200, 1)[0]
    moved = new + 0.8 * (np.arange(120) < 10)
    assert model.accept(0.05, new).mean() > 0.8
    assert not model.accept(0.05, moved).any()
    assert "name their batch" in str(model.assess(moved))
    assert model.accept(0.05, moved, batch=["new"] * 200).mean() > 0.5


@pytest.mark.parametrize("n_rows", [1, 60])
@pytest.mark.parametrize("seed", range(5))
def test_logged_rows_are_unsupported_by_a_small_model_of_counts(seed, n_rows):
    counts, kinds = cell_counts(120, n_genes=200, seed=seed)
    model = fl.AutoClassifier().fit(counts[:60], few_of_each(kinds[:60], 5))
    normalised = np.log1p(1e4 * counts / counts.sum(axis=1, keepdims=True))
    assert model.is_unsupported(counts[60:]).mean() < 0.15
    assert model.is_unsupported(np.expm1(normalised[60:])).mean() < 0.15
    for logged in np.log1p(counts), np.log2(counts + 1), normalised.round(3):
        assert model.is_unsupported(logged[60 : 60 + n_rows]).mean() > 0.95


def test_trees_see_a_new_batch_aligned():
    model, moved = fl.AutoClassifier(members=["trees"]).fit(VALUES, CODES), VALUES + 7
    assert np.mean(model.predict(moved, batch=["new"] * 90) == CODES) == 1


def test_a_batch_that_cannot_be_used_says_so(model):
    with pytest.warns(UserWarning, match="too small to correct"):
        model.predict(X[:5], batch=["new"] * 5)
    with pytest.warns(UserWarning, match="batches were not corrected"):
        own = fl.AutoClassifier(members=[GaussianNB()]).fit(X, GIVEN, batch=np.arange(90) % 2)
    with pytest.warns(UserWarning, match="batches were not corrected"):
        own.predict(X, batch=["new"] * 90)


def test_what_needs_no_labels_serves_other_labels():
    first, second = (parse_labels(few_of_each(CODES, count)) for count in (2, 6))
    prepared = pipeline.prepare(VALUES, first, "auto", None, np.random.RandomState(0), 1)
    verdicts = [pipeline.learn(prepared, labels).verdict for labels in (first, second, first)]
    fresh = fl.AutoClassifier().fit(VALUES, few_of_each(CODES, 6))
    assert_allclose(verdicts[1].chances, fresh.label_distributions_)
    assert_array_equal(verdicts[0].chances, verdicts[2].chances)
    with pytest.raises(FrozenInstanceError):
        verdicts[0].chances = None


@pytest.mark.parametrize(("n_wrong", "n_fits"), [(0, 1), (3, 2)])
def test_the_stack_is_fitted_once_more_only_to_leave_out_doubtful_labels(
    monkeypatch, n_wrong, n_fits
):
    calls, fit_stack = [], pipeline.fit_stack
    monkeypatch.setattr(pipeline, "fit_stack", lambda *given: calls.append(1) or fit_stack(*given))
    given = few_of_each(CODES, 15)
    given[:n_wrong] = (given[:n_wrong] + 1) % 3
    fl.AutoClassifier().fit(X, given)
    assert len(calls) == n_fits


def test_the_selector_gives_the_classifiers_assessment(model):
    assert fl.StableSelector(2, n_resamples=2).fit(X, GIVEN).assessment_ == model.assessment_
