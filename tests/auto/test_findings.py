"""Each situation that once gave a false verdict, and clean tables that must stay quiet."""

import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits, load_wine

import fewlabel as fl
from fewlabel._auto.findings.base import FindingWarning
from fewlabel._auto.space import landmarks
from tables import cell_counts, few_of_each

WINE, CULTIVAR = load_wine(return_X_y=True)
DIGITS, DIGIT = (values[:600] for values in load_digits(return_X_y=True))


def fitted(X, y, **design):
    with warnings.catch_warnings(action="ignore", category=FindingWarning):
        return fl.AutoClassifier().fit(X, y, **design)


def finding(model, name):
    (found,) = (one for one in model.findings_ if type(one).__name__ == name)
    return found


def accuracy_within_interval(model, truth, given):
    accuracy = np.mean((model.transduction_ == truth)[given < 0])
    assert model.assessment_.interval[0] <= accuracy <= model.assessment_.interval[1] + 0.01
    return accuracy


def typed_cells(n_rows, seed=0):
    """Each of four types has three genes of its own."""
    kinds = np.arange(n_rows) % 4
    X = np.random.default_rng(seed).normal(size=(n_rows, 30))
    X[:, :12] += 3 * np.eye(4).repeat(3, axis=1)[kinds]
    return pd.DataFrame(X).add_prefix("g"), kinds


@pytest.mark.parametrize("n_landmarks", [2000, 150])
def test_a_type_that_nobody_labelled_is_found_and_suggested_first(monkeypatch, n_landmarks):
    monkeypatch.setattr(landmarks, "MAX_LANDMARKS", n_landmarks)
    X, kinds = typed_cells(400, seed=2)
    given = np.where(kinds == 3, -1, few_of_each(kinds, 10))
    model = fitted(X, given)
    assert "rows form a group with no label" in str(finding(model, "NewGroups"))
    assert np.mean((model.new_groups_ == 0) == (kinds == 3)) > 0.97
    assert model.unsupported_[model.new_groups_ == 0].all()
    assert np.mean(model.unsupported_ == (kinds == 3)) > 0.97
    assert model.novelty_[kinds == 3].mean() > 0.5 > 0.1 > model.novelty_[kinds != 3].mean()
    group = finding(model, "NewGroups")
    assert set(group.markers[0][:3]) == {"g9 high", "g10 high", "g11 high"}
    assert model.suggest(3)[0] == group.typical_rows[0]
    assert kinds[group.typical_rows[0]] == 3
    assert abs(accuracy_within_interval(model, kinds, given) - model.assessment_.accuracy) < 0.08
    assert model.label_sets()[model.unsupported_].all()
    assert not model.accept(0.3)[model.unsupported_].any()
    new, new_kinds = typed_cells(200, seed=1)
    assert np.mean(model.is_unsupported(new) == (new_kinds == 3)) > 0.95


def test_a_large_class_with_few_labels_is_no_new_group():
    X, kinds = typed_cells(600)
    given = np.where(kinds == 3, few_of_each(kinds, 3), np.where(np.arange(600) < 400, kinds, -1))
    assert fl.AutoClassifier().fit(X, given).findings_ == []


def test_two_wrong_labels_among_36_are_named_and_drag_nothing():
    clean = few_of_each(CULTIVAR, 12)
    wrong, given = [np.flatnonzero(clean == code)[1] for code in (0, 2)], clean.copy()
    given[wrong] = 2, 0
    model, calm = (fl.AutoClassifier().fit(WINE, labels) for labels in (given, clean))
    doubts = finding(model, "DoubtfulLabels")
    assert dict(zip(doubts.rows, doubts.likelier, strict=True)) == {wrong[0]: "0", wrong[1]: "2"}
    assert "2 given labels may be wrong" in str(model.assessment_)
    assert_array_equal(model.transduction_[wrong], [2, 0])
    assert not model.accept()[wrong].any()
    assert not model.label_doubt_[clean < 0].any()
    assert np.mean((model.transduction_ == calm.transduction_)[clean < 0]) > 0.97


def test_a_wrong_label_beyond_the_landmarks_is_doubted(monkeypatch):
    monkeypatch.setattr(landmarks, "MAX_LANDMARKS", 100)
    X, kinds = typed_cells(400)
    given = np.where(np.arange(400) % 21 == 0, (kinds + 1) % 4, kinds)
    doubt = fl.AutoClassifier().fit(X, given).label_doubt_
    assert np.mean(doubt[given != kinds] > 0.5) > 0.7
    assert doubt[given == kinds].max() < 0.5


def aliquots(seed):
    random, patients = np.random.default_rng(seed), np.arange(120).repeat(2)
    kinds = (np.arange(120) % 2)[patients]
    X = random.normal(size=(120, 60))[patients] + 0.5 * random.normal(size=(240, 60))
    X[:, :6] += 0.7 * kinds[:, None]
    return X, kinds, np.where(patients < 30, kinds, -1), patients


@pytest.mark.parametrize("is_told", [True, False])
def test_aliquots_do_not_vouch_for_each_other(is_told):
    gaps = []
    for X, kinds, given, patients in map(aliquots, range(4)):
        model = fitted(X, given, groups=patients if is_told else None)
        gaps.append(model.assessment_.accuracy - np.mean((model.transduction_ == kinds)[60:]))
        assert is_told or finding(model, "Replicates").n_sets == 30
    assert abs(np.mean(gaps)) < 0.08


def test_subjects_stay_together_beyond_the_landmarks(monkeypatch):
    monkeypatch.setattr(landmarks, "MAX_LANDMARKS", 100)
    random, patients = np.random.default_rng(0), np.arange(100).repeat(4)
    X, kinds = random.normal(size=(100, 30))[patients], random.integers(2, size=100)[patients]
    model = fitted(X + 0.1 * random.normal(size=X.shape), kinds, groups=patients)
    assert not model.assessment_.beats_guessing


@pytest.mark.parametrize("by_patient", [True, False])
def test_pairs_of_tumour_and_normal_get_a_true_estimate(by_patient):
    gaps, patients, kinds = [], np.arange(100).repeat(2), np.arange(200) % 2
    for random in map(np.random.default_rng, range(4)):
        X = random.normal(size=(100, 120))[patients] + 0.4 * random.normal(size=(200, 120))
        X[:, :10] += 0.7 * kinds[:, None]
        given = np.where(patients < 35 if by_patient else random.random(200) < 0.5, kinds, -1)
        model = fitted(X, given, groups=patients)
        gaps.append(model.assessment_.accuracy - np.mean((model.transduction_ == kinds)[given < 0]))
    assert abs(np.mean(gaps)) < 0.07


def test_the_selector_resamples_whole_subjects():
    random, patients = np.random.default_rng(0), np.arange(20).repeat(6)
    X = random.normal(size=(20, 40))[patients] + 0.05 * random.normal(size=(120, 40))
    told, untold = (
        fl.StableSelector(5, n_resamples=12).fit(X, patients % 2, groups=groups)
        for groups in (patients, None)
    )
    assert np.count_nonzero(told.frequencies_) > np.count_nonzero(untold.frequencies_) + 2
    assert told.stability_ == 0 < untold.stability_


def test_labels_from_one_subject_are_no_fair_test():
    X, kinds = typed_cells(200)
    model = fitted(X, np.where(np.arange(200) < 40, kinds, -1), groups=np.arange(200) // 40)
    assert "one subject" in str(finding(model, "BiasedLabels"))
    assert model.assessment_.interval[0] < 0.7


@pytest.mark.parametrize(
    ("groups", "cause"),
    [([1, 2], "groups must name the subject"), ([None] * 178, "subject is missing")],
)
def test_bad_groups_name_their_cause(groups, cause):
    with pytest.raises(ValueError, match=cause):
        fl.AutoClassifier().fit(WINE, CULTIVAR, groups=groups)


@pytest.mark.parametrize("is_told", [True, False])
def test_a_batch_without_labels_is_untested_and_unless_named_earns_nothing(is_told):
    (X, kinds), batch = typed_cells(400), np.arange(400) // 200
    X += np.outer(batch, np.random.default_rng(1).normal(0, 1.5, 30))
    given = np.where(np.arange(400) < 40, kinds, -1)
    model = fl.AutoClassifier().fit(X, given, batch=batch if is_told else None)
    untested = finding(model, "UntestedRows")
    assert np.mean(batch[untested.rows]) > 0.8
    assert len(untested.rows) > 170
    assert untested.batches == ["1"] * is_told
    assert abs(accuracy_within_interval(model, kinds, given) - model.assessment_.accuracy) < 0.1
    assert (model.accept(0.1)[200:].mean() > 0.3) == is_told
    assert "no fair test" in model.assessment_.advice()


def test_nothing_is_accepted_where_batch_and_class_coincide():
    batch = np.arange(300) % 2
    X = np.random.default_rng(0).normal(size=(300, 30)) + batch[:, None]
    model = fitted(X, few_of_each(batch, 15), batch=batch)
    assert model.assessment_.interval[0] < 0.5
    assert "cannot be told apart" in model.assessment_.advice()
    assert not model.accept(0.2)[30:].any()
    assert not model.accept(0.2, X).any()


def test_labelling_only_the_clear_cases_is_noticed():
    X = np.random.default_rng(0).normal(size=(600, 5))
    kinds = np.arange(600) % 2
    X[:, 0] += 1.6 * kinds - 0.8
    clear = np.flatnonzero(X[:, 0] * (2 * kinds - 1) > 1.6)[:60]
    given = np.where(np.isin(np.arange(600), clear), kinds, -1)
    model = fitted(X, given)
    accuracy_within_interval(model, kinds, given)
    assert "no fair test" in model.assessment_.advice()
    assert not model.accept()[given < 0].any()


@pytest.mark.parametrize("change", [np.zeros_like, lambda X: np.log(X + 2), lambda X: X[:, ::-1]])
def test_new_rows_on_another_scale_are_flagged(change):
    counts, kinds = cell_counts(300)
    model = fl.AutoClassifier().fit(counts[:200], few_of_each(kinds[:200], 8))
    assert model.is_unsupported(counts[200:]).mean() < 0.05
    with pytest.warns(UserWarning, match="100 of the 100 rows are unlike every labelled row"):
        chances = model.predict_proba(change(counts[200:]))
    assert chances.max() < 0.5


def test_absent_features_lower_the_confidence():
    model, X = fl.AutoClassifier().fit(DIGITS[:400], few_of_each(DIGIT[:400], 8)), DIGITS[400:]
    gappy = np.where(np.arange(64) % 5 == 1, np.nan, X)
    sure, less_sure = (model.predict_proba(rows).max(axis=1).mean() for rows in (X, gappy))
    assert less_sure < sure - 0.05


def test_a_wild_labelled_row_teaches_nothing_and_keeps_its_label():
    given, X = few_of_each(CULTIVAR, 8), WINE.copy()
    X[row := np.flatnonzero(given == 1)[0]] = -999
    model = fitted(X, given)
    assert (model.transduction_[row], model.unsupported_[row], model.accept()[row]) == (1, 1, 0)
    assert np.mean(model.transduction_ == CULTIVAR) > 0.93


def test_with_many_labels_and_few_blanks_the_advice_blames_the_blanks():
    kinds = np.arange(410) % 2
    X = np.random.default_rng(0).normal(size=(410, 4)) + 0.7 * kinds[:, None]
    found = fl.AutoClassifier().fit(X, np.where(np.arange(410) < 400, kinds, -1)).assessment_
    assert "With only 10 blank rows" in found.advice()
    assert found.beats_guessing
    assert_allclose(found.general_interval, 0.76, atol=0.09)


def test_clean_tables_stay_quiet():
    found = [
        fl.AutoClassifier().fit(X, fl.evaluation.hide_labels(y, 0.8, random_state=seed)).findings_
        for X, y in (typed_cells(300), (WINE, CULTIVAR), cell_counts(200))
        for seed in range(4)
    ]
    assert sum(map(bool, found)) <= 2
