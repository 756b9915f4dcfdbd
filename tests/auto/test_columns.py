"""Covariates are told from measurements, and no single column's signal is lost."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.preprocessing import RobustScaler

import fewlabel as fl
from fewlabel._preprocessing.stage import Preprocessing
from tables import cell_counts, few_of_each

COUNTS, TYPE = cell_counts()
N_ROWS, GIVEN = len(TYPE), few_of_each(TYPE, 4)
random = np.random.default_rng(0)
SICK = random.integers(2, size=N_ROWS)
AGE = random.normal(35 + 35 * SICK, 5).round()
PLATELETS = random.normal(250_000, 60_000, N_ROWS).round()
BESIDE = np.c_[
    AGE, PLATELETS, random.normal(25, 4, N_ROWS).round(1), random.integers(2, size=N_ROWS)
]
GENES = pd.DataFrame(COUNTS).add_prefix("g")
BULKS = {
    "counts": COUNTS,
    "shares": COUNTS / COUNTS.sum(axis=1, keepdims=True),
    "logged counts": np.log1p(COUNTS),
    "methylation": random.beta(0.5, 0.5, (N_ROWS, 300)),
    "a panel": COUNTS[:, :50],
}


def accuracy(model, truth, given):
    return np.mean((model.transduction_ == truth)[given < 0])


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("bulk", BULKS.values(), ids=BULKS)
def test_covariates_keep_their_values_and_leave_the_measurements_alone(bulk, form):
    stage, table = Preprocessing.fit(form(np.c_[BESIDE, bulk]), "auto", None, 1)
    values = sparse.csr_array(table.values).toarray()
    assert stage.covariates.tolist() == [0, 1, 2, 3]
    assert_array_equal(values[:, :4], BESIDE)
    assert_allclose(values[:, 4:], Preprocessing.fit(bulk, "auto", None, 1)[1].values)


def test_a_platelet_count_changes_no_label_and_is_named():
    model = fl.AutoClassifier().fit(X := GENES.assign(platelets=PLATELETS), GIVEN)
    plain = fl.AutoClassifier().fit(GENES, GIVEN)
    assert_allclose(model.label_distributions_, plain.label_distributions_, atol=0.02)
    assert model.covariates_ == ["platelets"]
    assert "taken as counts" in model.preprocessing_
    assert "covariates, each on its own: 'platelets'" in model.preprocessing_
    assert not model.is_unsupported(X.assign(platelets=2 * PLATELETS)).any()


@pytest.mark.parametrize(
    "column",
    [AGE, np.array(["no", "yes"])[SICK], random.poisson(0.1 + 30 * SICK)],
    ids=["age", "category", "gene"],
)
def test_one_column_that_fixes_the_class_is_used_and_saved(column, tmp_path):
    X, given = GENES.assign(extra=column), few_of_each(SICK, 12)
    model = fl.AutoClassifier().fit(X, given)
    assert accuracy(model, SICK, given) > 0.95
    assert model.assessment_.accuracy > 0.85
    assert next(iter(model.assessment_.weights)) == "single columns"
    assert model.score(X[::-1], SICK[::-1]) > 0.95
    fl.save(model, tmp_path / "model")
    assert_array_equal(fl.load(tmp_path / "model").predict_proba(X), model.predict_proba(X))
    assert fl.StableSelector(3, n_resamples=4).fit(X, given).markers_["feature"][0] == "extra"


@pytest.mark.filterwarnings("ignore:Wild values")
@pytest.mark.parametrize(
    ("column", "least"),
    [
        (np.exp(random.normal(3 + 6 * SICK)), 0.95),
        (np.where(SICK, 50, random.choice([20, 80], N_ROWS)) + random.normal(0, 4, N_ROWS), 0.9),
        (np.where(np.arange(N_ROWS) % 50 == 49, -999, AGE), 0.95),
        (np.where(np.arange(N_ROWS) % 10 == 9, -999, AGE), 0.85),
    ],
    ids=["long tail", "middle band", "a few codes", "many codes"],
)
def test_a_covariate_is_used_in_any_shape(column, least):
    model = fl.AutoClassifier().fit(GENES.assign(extra=column), given := few_of_each(SICK, 20))
    assert model.covariates_ == ["extra"]
    assert accuracy(model, SICK, given) > least


def test_a_panel_may_have_several_covariates_and_flags_are_no_bulk():
    def covariates(*parts):
        return Preprocessing.fit(np.hstack(parts), "auto", None, 1)[0].covariates.tolist()

    numbers = random.normal(25, 4, (N_ROWS, 6))
    assert covariates(numbers, COUNTS[:, :33]) == list(range(6))
    assert covariates(numbers, random.random((N_ROWS, 100)) < 0.2) == []
    assert covariates(random.lognormal(10, 2.5, (N_ROWS, 1)).round(), COUNTS) == [0]


def test_a_decisive_gene_is_read_after_its_batch_is_aligned():
    X = random.normal(size=(300, 120)) + 2 * random.normal(size=(3, 120))[np.arange(300) % 3]
    X[:, 0] = 6 * (sick := random.integers(2, size=300)) + 0.5 * random.normal(size=300)
    model = fl.AutoClassifier().fit(X[:150], few_of_each(sick[:150], 15))
    shift = np.r_[5, 0.7 * random.normal(size=119)]
    assert np.mean(model.predict(X[150:] + shift, batch=["new"] * 150) == sick[150:]) > 0.95


@pytest.mark.filterwarnings("ignore:About .* rows form a group")
def test_no_column_of_noise_passes_for_decisive():
    n_passed = 0
    for seed, per_class in enumerate([3, 5, 10] * 6):
        given = few_of_each(np.random.default_rng(seed).permutation(SICK), per_class)
        n_passed += "single columns" in fl.AutoClassifier().fit(COUNTS, given).assessment_.weights
    assert n_passed == 0


def test_the_user_overrules_the_guess():
    X = GENES.assign(platelets=PLATELETS)
    assert fl.AutoClassifier().fit(X, GIVEN, covariates=[]).covariates_ == []
    for named in (["platelets", "g3"], [3, -1]):
        model = fl.AutoClassifier().fit(X, GIVEN, covariates=named)
        assert model.covariates_ == ["g3", "platelets"]
    selector = fl.StableSelector(2, n_resamples=2).fit(X, GIVEN, covariates="g3")
    assert selector.preprocessing_.endswith("'g3'.")


@pytest.mark.parametrize(
    ("covariates", "preprocessor", "words"),
    [
        (["Age"], "auto", "holds 'Age', which X lacks"),
        ([999], "auto", "holds '999', which X lacks"),
        (GENES[["g0"]], "auto", "not their values"),
        (["g0"], RobustScaler(), "through a transformer"),
    ],
)
def test_covariates_that_cannot_be_used_are_refused(covariates, preprocessor, words):
    with pytest.raises(ValueError, match=words):
        fl.AutoClassifier(preprocessor=preprocessor).fit(GENES, GIVEN, covariates=covariates)
