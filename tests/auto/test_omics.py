"""Counts, compositions and intensities, dense and sparse."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import load_digits

from fewlabel import AutoClassifier, GraphPropagation, StableSelector
from fewlabel._auto.space import landmarks
from fewlabel._preprocessing import matrix
from fewlabel._preprocessing.stage import Preprocessing
from tables import cell_counts, few_of_each

COUNTS, TYPE = cell_counts()
GIVEN = few_of_each(TYPE, 3)
random = np.random.default_rng(0)
INTENSITIES = np.exp(random.normal(5, 1.5, 300) + random.normal(0, 0.6, (80, 300)))


def preprocess(X, kind="auto"):
    return Preprocessing.fit(X, kind, None, 1)


def treatment(X, kind="auto"):
    return preprocess(X, kind)[0].describe(AutoClassifier())


@pytest.mark.parametrize(
    ("X", "words"),
    [
        (COUNTS, "taken as counts"),
        (np.c_[COUNTS, random.normal(size=len(COUNTS))], "taken as counts"),
        (np.log1p(COUNTS), "logged counts"),
        (np.log2(COUNTS + 1).round(3), "logged counts"),
        (COUNTS / COUNTS.sum(axis=1, keepdims=True), "compositions"),
        (1e6 * COUNTS / COUNTS.sum(axis=1, keepdims=True), "compositions"),
        (INTENSITIES, "intensities"),
        (INTENSITIES - random.normal(50, 30, INTENSITIES.shape), "intensities"),
        (np.log2(INTENSITIES), "as they are"),
        (COUNTS[:, :50], "counts of a few"),
        (COUNTS[:, :8], "as they are"),
        (load_digits().data, "as they are"),
        (random.integers(0, 5, (200, 30)), "as they are"),
        (np.tile(load_digits().data[:200], 4) * 15, "as they are"),
        (random.integers(0, 3, (80, 300)), "as they are"),
        (random.random((80, 300)) < 0.05, "as they are"),
        (random.normal(5, 1, (80, 300)) * 10 ** random.uniform(-3, 3, 300), "as they are"),
        (np.c_[random.random((400, 120)) < 0.1, random.poisson(9, (400, 7)) ** 2], "as they are"),
        (random.standard_t(2, (80, 300)), "as they are"),
    ],
)
def test_the_kind_of_table_is_recognised(X, words):
    assert words in treatment(X)


def test_counts_are_scaled_to_the_median_depth_and_logged():
    depths = COUNTS.sum(axis=1, keepdims=True)
    assert_allclose(preprocess(COUNTS)[1].values, np.log1p(COUNTS * np.median(depths) / depths))


def test_the_depth_of_a_row_allows_for_its_gaps():
    stage, whole = preprocess(COUNTS)
    held = np.arange(COUNTS.shape[1]) % 3 > 0
    found = stage.transform(np.where(held, COUNTS, np.nan), 1)
    assert found.values[:, held].mean() == pytest.approx(whole.values[:, held].mean(), rel=0.02)
    assert_allclose(found.missing, 1 / 3, atol=0.02)


def test_a_row_without_any_count_is_unsupported():
    X, row = COUNTS.copy(), np.flatnonzero(GIVEN < 0)[0]
    X[row] = 0
    model = AutoClassifier().fit(X, GIVEN)
    assert model.unsupported_[row]
    assert model.is_unsupported(X[[row]]).all()


def test_categories_are_not_taken_for_counts():
    frame = pd.DataFrame(COUNTS).add_prefix("gene").assign(sex=["f", "m"] * (len(COUNTS) // 2))
    values = preprocess(frame)[1].values
    assert_allclose(values[:, :-2], preprocess(COUNTS)[1].values)
    assert values[:2, -2:].tolist() == [[1, 0], [0, 1]]


def test_the_user_can_overrule_the_choice():
    assert_array_equal(preprocess(COUNTS, "none")[1].values, COUNTS)
    assert "as counts" in treatment(COUNTS[:, :5], "counts")
    with pytest.raises(ValueError, match="negative values, so it cannot be counts"):
        preprocess(COUNTS - 1.0, "counts")


def test_raw_and_logged_counts_are_labelled_alike_and_well():
    normalised = np.log1p(1e4 * COUNTS / COUNTS.sum(axis=1, keepdims=True))
    for X in (COUNTS, np.log1p(COUNTS), normalised):
        assert np.mean(AutoClassifier().fit(X, GIVEN).transduction_ == TYPE) > 0.95
    untreated = AutoClassifier(preprocessor="none").fit(COUNTS, GIVEN).transduction_
    assert np.sum(untreated != TYPE) > 2 * np.sum(
        AutoClassifier().fit(COUNTS, GIVEN).transduction_ != TYPE
    )


@pytest.mark.parametrize(
    "form",
    [
        sparse.csr_matrix,
        sparse.coo_array,
        lambda X: sparse.csc_array(X, dtype=np.float32),
        lambda X: pd.DataFrame(X).astype(pd.SparseDtype(float, 0)),
        lambda X: X.astype(np.float32),
    ],
)
def test_the_form_of_the_table_changes_nothing(form):
    expected, X = AutoClassifier().fit(COUNTS, GIVEN), form(COUNTS)
    model = AutoClassifier().fit(X, GIVEN)
    assert_allclose(model.label_distributions_, expected.label_distributions_, atol=1e-3)
    assert_allclose(model.predict_proba(X), expected.predict_proba(COUNTS), atol=1e-3)
    assert_array_equal(sparse.csr_array(X).toarray(), COUNTS)
    chosen = [StableSelector(8, n_resamples=3).fit(table, GIVEN).selected_ for table in (X, COUNTS)]
    assert_array_equal(*chosen)


def test_float32_and_sparse_stay_so():
    values = preprocess(sparse.csr_array(COUNTS, dtype=np.float32))[1].values
    assert (values.dtype, values.nnz) == (np.float32, np.count_nonzero(COUNTS))


@pytest.mark.slow
@pytest.mark.parametrize(
    "estimator", [AutoClassifier(), StableSelector(5, n_resamples=2)], ids=repr
)
def test_a_table_too_large_to_be_dense_is_fitted(monkeypatch, estimator):
    monkeypatch.setattr(landmarks, "MAX_LANDMARKS", 500)
    counts, kinds = cell_counts(3000)
    X = sparse.hstack([counts, sparse.csr_array((3000, 200_000))], "csr", dtype=np.float32)
    tracemalloc.start()
    estimator.fit(X, few_of_each(kinds, 5))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.shape[0] * X.shape[1]  # A quarter of the dense table.
    assert estimator.assessment_.accuracy > 0.8


def test_a_member_that_needs_a_dense_table_says_so(monkeypatch):
    monkeypatch.setattr(matrix, "MAX_DENSE_CELLS", COUNTS.size - 1)
    monkeypatch.setattr(matrix, "_BLOCK_CELLS", 1)
    with pytest.raises(ValueError, match="makes a sparse table dense"):
        AutoClassifier(members=[GraphPropagation()]).fit(sparse.csr_array(COUNTS), GIVEN)


@pytest.mark.slow
def test_a_rare_type_keeps_its_place_among_many_cells(monkeypatch):
    monkeypatch.setattr(landmarks, "MAX_LANDMARKS", 400)
    counts, kinds = cell_counts(12_000, shares=[0.6, 0.3, 0.095, 0.005])
    model = AutoClassifier().fit(sparse.csr_array(counts), few_of_each(kinds, 5))
    assert np.mean(model.transduction_[kinds == 3] == 3) > 0.8
    assert np.mean(kinds[model.transduction_ == 3] == 3) > 0.8
    assert_allclose(model.class_shares_, [0.6, 0.3, 0.095, 0.005], atol=0.04)
