"""Spectra are recognised, and a faint peak is found under a strong baseline."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.ndimage import gaussian_filter

import fewlabel as fl
from fewlabel._preprocessing.spectra import are_spectra
from tables import cell_counts, few_of_each

random = np.random.default_rng(0)
KINDS, PLACES = np.arange(200) % 2, np.linspace(0, 1, 400)
PEAKS = np.exp(-(((PLACES - np.linspace(0.1, 0.9, 9)[:, None]) / 0.008) ** 2))
HEIGHTS = 0.05 + 0.004 * random.normal(size=(200, 9)) + 0.015 * np.outer(KINDS, np.arange(9) == 4)
BASELINES = 3 + random.normal(0, 0.3, (200, 8)) @ np.cos(np.pi * np.arange(8)[:, None] * PLACES)
SPECTRA = BASELINES + HEIGHTS @ PEAKS + random.normal(0, 0.002, (200, 400))
GIVEN = few_of_each(KINDS, 10)


def accuracy(model):
    return np.mean((model.transduction_ == KINDS)[GIVEN < 0])


def test_a_faint_peak_is_found_and_keeps_its_place_and_sign(tmp_path):
    model = fl.AutoClassifier().fit(SPECTRA, GIVEN)
    assert "taken as spectra" in model.preprocessing_
    assert accuracy(model) > 0.9
    assert accuracy(fl.AutoClassifier(preprocessor="none").fit(SPECTRA, GIVEN)) < 0.8
    fl.save(model, tmp_path / "model")
    assert fl.load(tmp_path / "model").score(SPECTRA, KINDS) > 0.9
    selector = fl.StableSelector(1, n_resamples=6).fit(SPECTRA, GIVEN)
    marker = selector.markers_.iloc[0]
    assert abs(selector.selected_[0] - 200) <= 3
    assert (marker["class"] == 1) == (marker["direction"] == "high")


def test_gaps_sparseness_units_and_a_covariate_change_little():
    plain = fl.AutoClassifier().fit(SPECTRA, GIVEN).label_distributions_
    for X in (sparse.csr_array(SPECTRA), 1e6 * SPECTRA, np.c_[random.normal(3, 1, 200), SPECTRA]):
        assert_allclose(fl.AutoClassifier().fit(X, GIVEN).label_distributions_, plain, atol=0.02)
    gappy = np.where(random.random(SPECTRA.shape) < 0.02, np.nan, SPECTRA)
    assert accuracy(fl.AutoClassifier().fit(gappy, GIVEN)) > 0.9


def test_a_class_that_differs_only_in_its_baseline_is_still_told():
    X = 3 + np.outer(KINDS + 0.1 * random.normal(size=200), PLACES)
    X += random.normal(0, 0.01, X.shape)
    model = fl.AutoClassifier(preprocessor="spectra").fit(X, GIVEN)
    assert accuracy(model) > 0.95


def test_curves_whose_level_is_their_class_keep_it():
    X = random.normal(0, 0.3, (200, 96)).cumsum(axis=1) + 50
    model = fl.AutoClassifier().fit(X + (8 * KINDS + random.normal(size=200))[:, None], GIVEN)
    assert "taken as spectra" in model.preprocessing_
    assert accuracy(model) > 0.93


@pytest.mark.parametrize(
    "X",
    [
        gaussian_filter(random.normal(size=(100, 24, 24)), (0, 3, 3)).reshape(100, -1),
        random.poisson(random.gamma(2, 300, (100, 1)) * random.gamma(2, 1, 300)).astype(float),
        cell_counts()[0],
        SPECTRA[:, random.permutation(400)],
    ],
    ids=["images", "deep counts", "cells", "shuffled columns"],
)
def test_other_tables_are_no_spectra(X):
    assert not are_spectra(X, np.arange(X.shape[1]))


def test_too_few_columns_are_refused():
    with pytest.raises(ValueError, match="too few for spectra"):
        fl.AutoClassifier(preprocessor="spectra").fit(SPECTRA[:, :4], GIVEN)
