"""Columns that give the label away, and ids, are named and left out. Real features stay."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import load_wine
from sklearn.preprocessing import RobustScaler

import fewlabel as fl
from fewlabel._base.labels import parse_labels
from fewlabel._preprocessing.stage import Preprocessing

WINE, TRUTH = load_wine(return_X_y=True, as_frame=True)
ROWS, TRUTH = np.arange(len(WINE)), TRUTH.to_numpy()
GIVEN = np.where(ROWS % 6 == 0, TRUTH, -1)
BLANK, FLAG = GIVEN < 0, (GIVEN == 1).astype(float)
NOISE = np.random.default_rng(0).normal(size=len(WINE))
NAMES = np.array(["a", "b", "c", "unknown"])


def stage_of(X, given=GIVEN, preprocessor="auto"):
    return Preprocessing.fit(X, preprocessor, parse_labels(given), 1)


def screening_of(X, given=GIVEN, preprocessor="auto"):
    return stage_of(X, given, preprocessor)[0].screening


LEAKS = {
    "flag": FLAG,
    "code and 0": GIVEN.clip(0),
    "code and -1": GIVEN,
    "code and mean": np.where(BLANK, GIVEN[~BLANK].mean(), GIVEN),
    "code and word": np.where(BLANK, "none", GIVEN.astype(str)),
    "text": NAMES[GIVEN],
    "category": pd.Categorical(GIVEN),
    "scaled": 1e-6 * FLAG - 7,
    "noisy": FLAG + 0.1 * NOISE,
    "mismatched": np.where(np.isin(ROWS, [0, 66]), 1 - FLAG, FLAG),
    "stray on a blank row": np.where(ROWS == 1, 1, FLAG),
    "is labelled": ~BLANK,
}


@pytest.mark.parametrize("column", LEAKS.values(), ids=LEAKS)
def test_a_leak_is_found_however_it_is_coded(column):
    stage, table = stage_of(WINE.assign(extra=column))
    assert stage.screening.columns.tolist() == stage.screening.leaks.tolist() == [13]
    assert not table.values[:, 13:].any()


def test_one_hot_columns_and_gaps():
    X = np.c_[WINE, GIVEN[:, None] == [0, 1, 2], np.where(BLANK, np.nan, GIVEN)]
    found = screening_of(X)
    assert (found.leaks.tolist(), found.lopsided.tolist()) == ([13, 14, 15], [16])


@pytest.mark.parametrize("members", [None, [fl.GraphPropagation()]])
def test_the_model_is_as_without_the_columns_and_can_be_saved(members, tmp_path):
    X = WINE.assign(is_b=FLAG, line=ROWS)
    with pytest.warns(UserWarning, match="left out") as caught:
        model = fl.AutoClassifier(members=members).fit(X, GIVEN)
    assert "'is_b', 12 labelled rows" in str(caught[0].message)
    assert [found.columns for found in model.findings_ if found.warns] == [["is_b"], ["line"]]
    without = fl.AutoClassifier(members=members).fit(WINE, GIVEN)
    assert_allclose(model.label_distributions_, without.label_distributions_, atol=0.02)
    fl.save(model, tmp_path / "model")
    changed = fl.load(tmp_path / "model").predict_proba(X.assign(is_b=5, line=-ROWS))
    assert_array_equal(changed, model.predict_proba(X))


@pytest.mark.filterwarnings("ignore:Columns that")
def test_the_selector_leaves_them_out():
    selector = fl.StableSelector(15, n_resamples=2).fit(np.c_[FLAG, ROWS, WINE], GIVEN)
    assert sorted(selector.selected_) == list(range(2, 15))


@pytest.mark.parametrize("preprocessor", ["auto", RobustScaler()])
def test_a_name_can_vouch_for_a_column(preprocessor):
    X = WINE.assign(**{"keep:flag": FLAG, "keep:day": ROWS, "flag": FLAG})
    assert screening_of(X, preprocessor=preprocessor).columns.tolist() == [15]


def test_a_table_of_nothing_else_is_refused():
    with pytest.raises(ValueError, match=r"No column of X is left.*'flag'"):
        stage_of(pd.DataFrame({"flag": FLAG}))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_leak_among_counts_is_out_of_the_depth_and_rare_markers_stay(form):
    random = np.random.default_rng(0)
    kinds = np.repeat([0, 1, 2, 3], [200, 187, 8, 5])
    means = random.gamma(0.3, 1, (4, 1500))
    means[:, :2] = [[0, 0], [0, 0], [30, 0], [0, 30]]
    counts = random.poisson(means[kinds] * random.uniform(0.5, 2, (400, 1))).astype(float)
    counts[:, 2] = kinds == 2
    given = np.where(np.arange(400) - np.searchsorted(kinds, kinds) < 5, kinds, -1)
    stage, table = stage_of(form(np.c_[counts, 500 * (given == 0)]), given)
    assert stage.ignored.tolist() == [1500]
    wanted = stage_of(counts, given)[1].values
    assert_allclose(sparse.csr_array(table.values).toarray()[:, :-1], wanted)


@pytest.mark.parametrize("column", [TRUTH, TRUTH == 1, NAMES[TRUTH], TRUTH + 0.05 * NOISE])
def test_a_perfect_feature_that_the_blank_rows_hold_too_stays(column):
    assert len(screening_of(WINE.assign(extra=column)).columns) == 0


@pytest.mark.parametrize("signal", [0, 0.5, 3])
@pytest.mark.parametrize("seed", range(3))
def test_a_marker_that_a_few_blank_rows_carry_is_used(signal, seed):
    kinds = (np.arange(300) < 22).astype(int)
    X = np.random.default_rng(seed).normal(size=(300, 8)) + signal * kinds[:, None]
    given = np.r_[[1] * 20, [-1] * 80, [0] * 30, [-1] * 170]
    assert len(screening_of(np.c_[X, kinds], given).columns) == 0
    assert np.mean(fl.AutoClassifier().fit(np.c_[X, kinds], given).transduction_ == kinds) > 0.99


def test_one_blank_row_is_no_evidence():
    given = np.where(ROWS > 0, TRUTH, -1)
    assert len(screening_of(WINE.assign(extra=TRUTH == 1), given).columns) == 0


SHUFFLED = np.random.default_rng(0).permutation(9000)[: len(WINE)]
IDS = [
    ("Unnamed: 0", ROWS),
    ("x", ROWS / 10),
    ("x", 5000 - ROWS),
    ("x", np.cumsum(1 + SHUFFLED % 4)),
    ("x", 100 + ROWS // 3),
    ("x", np.cumsum(SHUFFLED % 2)),
    ("x", ROWS - np.searchsorted(TRUTH, TRUTH)),
    ("x", np.where(ROWS == 7, np.nan, ROWS)),
    ("patient_id", SHUFFLED),
    ("SampleID", SHUFFLED[ROWS // 2]),
]


@pytest.mark.parametrize(("name", "column"), IDS)
def test_ids_are_found(name, column):
    assert screening_of(WINE.assign(**{name: column})).ids.tolist() == [13]


def test_measurements_are_not_ids_even_in_order():
    age = np.sort(np.round(50 + 12 * NOISE))
    X = WINE.apply(np.sort).assign(age=age, reads=SHUFFLED, lipid=SHUFFLED, id=NOISE)
    assert len(screening_of(X).ids) == 0
