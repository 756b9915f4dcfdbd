"""A subject gets one answer where the labels show that it has one class, and only there."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import fewlabel as fl

PATIENTS = np.arange(80).repeat(4)


def recordings(seed, kinds):
    random = np.random.default_rng(seed)
    X = 0.4 * random.normal(size=(80, 12))[PATIENTS] + random.normal(size=(320, 12))
    return X + 0.6 * kinds[:, None]


def n_split(model):
    return (pd.Series(model.transduction_).groupby(PATIENTS).nunique() > 1).sum()


def test_all_rows_of_a_patient_make_one_better_diagnosis():
    kinds, gains, gaps = PATIENTS % 2, [], []
    given = np.where(PATIENTS < 20, kinds, -1)
    for seed in range(10):
        model = fl.AutoClassifier().fit(X := recordings(seed, kinds), given, groups=PATIENTS)
        assert n_split(model) == 0
        right = np.mean((model.transduction_ == kinds)[80:])
        gains.append(right - model.score(X[80:], kinds[80:]))
        gaps.append(model.assessment_.accuracy - right)
    assert np.mean(gains) > 0.05
    assert -0.1 < np.mean(gaps) < 0.03  # Real rows are less independent than these.
    assert (model.assessment_.n_labelled, model.assessment_.n_blank_subjects) == (20, 60)
    assert "240 blank rows, from 60 subjects," in str(model.assessment_)
    assert "20 labels, counted by subject" in str(model.assessment_)


def test_a_blank_row_of_a_labelled_patient_gets_that_diagnosis():
    kinds, X = PATIENTS % 2, np.random.default_rng(0).normal(size=(320, 12))
    given = np.where((PATIENTS < 6) | (PATIENTS < 20) & (np.arange(320) % 4 > 0), kinds, -1)
    model = fl.AutoClassifier().fit(X, given, groups=PATIENTS)
    assert_array_equal(model.transduction_[:80], kinds[:80])
    assert np.median(model.label_distributions_[24:80:4].max(axis=1)) > 0.95
    assert model.label_distributions_[80:].max(axis=1).mean() < 0.7


@pytest.mark.parametrize("one_label_each", [False, True])
def test_tumour_and_normal_of_one_patient_still_differ(one_label_each):
    kinds = np.arange(320) % 2
    is_labelled = np.arange(320) % 4 == PATIENTS % 2 if one_label_each else True
    given = np.where((PATIENTS < 30) & is_labelled, kinds, -1)
    assert n_split(fl.AutoClassifier().fit(recordings(0, kinds), given, groups=PATIENTS)) > 70


@pytest.mark.parametrize("are_whole", [False, True])
def test_labels_of_one_tissue_for_each_patient_do_not_merge_the_pairs(are_whole):
    kinds = np.arange(320) // 2 % 2
    if are_whole:  # The labelled patients gave only one tissue.
        kinds[:40] = PATIENTS[:40] % 2
    given = np.where((PATIENTS < 10) & (kinds == PATIENTS % 2), kinds, -1)
    model = fl.AutoClassifier().fit(recordings(0, 4 * kinds), given, groups=PATIENTS)
    assert np.mean(model.transduction_ == kinds) > 0.98
