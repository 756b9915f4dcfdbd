"""Wild values and rounding errors do not set a column's scale, in any estimator."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone, is_classifier
from sklearn.datasets import load_digits, load_wine
from sklearn.preprocessing import scale

import fewlabel as fl
from catalogue import CLASSIFIERS, SELECTORS
from fewlabel._base.labels import parse_labels
from fewlabel._preprocessing.stage import Preprocessing
from fewlabel._preprocessing.wild import tamed as tamed_in_units
from tables import clusters

WINE, TRUTH = (part[::2] for part in load_wine(return_X_y=True))
ROWS = np.arange(len(WINE))
GIVEN = np.where(ROWS % 5 == 0, TRUTH, -1)
LABELS = parse_labels(GIVEN)
WILD = [5, 6, 41]  # The first has a label.
SPOILED = np.where(np.isin(ROWS, WILD)[:, None], -999, WINE)
REDUCTS = [one for one in SELECTORS if isinstance(one, fl.NeighborhoodReduct)]
DEFAULTS = CLASSIFIERS[0], SELECTORS[0]
OTHERS = [one for one in CLASSIFIERS + SELECTORS if one not in (*REDUCTS, *DEFAULTS)]


def tamed(X, labels):
    return tamed_in_units(X, labels, np.zeros(X.shape[1], bool), 1)


def result(estimator, X, given=GIVEN):
    model = clone(estimator).fit(X, given)
    return model.label_distributions_ if is_classifier(model) else model.get_support()


@pytest.mark.parametrize("estimator", OTHERS, ids=repr)
def test_the_other_rows_fare_as_if_the_wild_ones_were_deleted(estimator):
    with pytest.warns(UserWarning, match=r"3 rows \(at 5, 6, 41,.*delete") as caught:
        found = result(estimator, SPOILED)
    assert [warning.filename for warning in caught] == [__file__]
    if is_classifier(estimator):
        assert_allclose(found[WILD], [[1, 0, 0], [1 / 3] * 3, [1 / 3] * 3])
        found = np.delete(found, WILD, axis=0)
    assert_array_equal(found, result(estimator, np.delete(WINE, WILD, 0), np.delete(GIVEN, WILD)))


def test_what_goes_by_row_keeps_its_place():
    with pytest.warns(UserWarning, match="Wild values"):
        graph = fl.GraphPropagation("novel").fit(SPOILED, GIVEN)
    assert np.flatnonzero(graph.unsupported_ & (graph.novelty_ == 1)).tolist() == WILD
    ensemble = fl.MultiViewReductEnsemble()
    with pytest.warns(UserWarning, match="Wild values"):
        swept, fitted = ensemble.sweep(SPOILED, GIVEN, [{}])[0], result(ensemble, SPOILED)
    assert_array_equal(swept.label_distributions_, fitted)


@pytest.mark.parametrize("reduct", REDUCTS, ids=repr)
def test_a_reduct_keeps_its_scaling_and_warns(reduct):
    with pytest.warns(UserWarning, match="Wild values|At radius") as caught:
        model = clone(reduct).fit(SPOILED, GIVEN)
    assert "They were kept" in str(caught[0].message)
    assert model.target_loss_ > clone(reduct).fit(WINE, GIVEN).target_loss_


def test_the_default_marks_wild_rows_and_labels_the_others():
    with pytest.warns(UserWarning, match="Wild values"):
        model = fl.AutoClassifier().fit(SPOILED, GIVEN)
    assert model.findings_[0].rows.tolist() == WILD
    assert model.unsupported_[WILD[1:]].all()
    assert model.is_unsupported(SPOILED[WILD]).all()
    assert np.delete(model.transduction_ == TRUTH, WILD).mean() > 0.9


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("cells", [np.s_[6, :], np.s_[6, 3]])
@pytest.mark.parametrize("value", [-9999, 1e9])
def test_counts_are_still_recognised(form, cells, value):
    random = np.random.default_rng(0)
    X = random.poisson(random.gamma(0.5, 3, 300) * random.gamma(2, 1, (len(WINE), 1))).astype(float)
    wanted = Preprocessing.fit(X, "auto", LABELS, 1)[1].values
    X[cells] = value
    stage, table = Preprocessing.fit(form(X), "auto", LABELS, 1)
    assert stage.normalisation.kind == "counts"
    assert np.r_[stage.screening.wild.rows, stage.screening.wild.cell_rows].tolist() == [6]
    assert_allclose(sparse.csr_array(table.values).toarray()[7:], wanted[7:], atol=0.05)


def test_a_wild_cell_is_drawn_in_and_stays_the_most_extreme():
    X, others = WINE.copy(), np.delete(WINE[:, 6], [7, 8])
    X[[7, 8], 6] = -999, -500
    values = tamed(X, LABELS)[0]
    assert others.min() - 2 * np.ptp(others) < values[7, 6] < values[8, 6]
    assert values[8, 6] < others.min() - 1.9 * np.ptp(others)
    assert np.sum(values != X) == 2
    with pytest.warns(UserWarning, match=r"column '6', in 2 rows \(at 7, 8,"):
        found = result(fl.GraphPropagation(), X)
    assert np.mean(found.argmax(axis=1) == result(fl.GraphPropagation(), WINE).argmax(axis=1)) > 0.9
    assert X[7, 6] == -999


@pytest.mark.parametrize("estimator", [fl.AutoClassifier(), fl.GraphPropagation(n_neighbors=5)])
def test_a_rare_class_with_very_high_markers_is_found(estimator):
    random, is_rare = np.random.default_rng(0), np.arange(300) < 10
    kinds = np.where(is_rare, 2, np.arange(300) % 2)
    X = random.normal(size=(300, 10)) + 2 * (np.arange(300) % 2)[:, None]
    X[is_rare, :2] += random.normal(8000, 500, (10, 2))
    given = np.where((np.arange(300) < 3) | (np.arange(300) >= 290), kinds, -1)
    with pytest.warns(UserWarning, match="Wild values"):
        model = clone(estimator).fit(X, given)
    assert_array_equal(model.transduction_ == 2, is_rare)
    assert_array_equal(model.predict(X[:10] + 0.1), 2)
    assert not hasattr(model, "is_unsupported") or not model.is_unsupported(X[:10] + 0.1).any()


@pytest.mark.parametrize("jitter", [0, 1e-6])
def test_standardised_digits_are_left_alone(jitter):
    X, y = load_digits(return_X_y=True)
    X = scale(X) + np.random.default_rng(0).normal(0, jitter, X.shape)
    assert tamed(X, parse_labels(y))[0] is X


def test_a_wild_row_that_holds_the_only_label_of_a_class_stays():
    values, wild = tamed(SPOILED, parse_labels(np.where(ROWS == 5, 3, GIVEN)))
    assert (len(wild.rows), np.unique(wild.cell_rows).tolist()) == (0, WILD)
    assert (values.min(axis=0) > WINE.min(axis=0) - 2 * np.ptp(WINE, axis=0)).all()


def test_long_tails_and_rare_flags_are_not_wild():
    random = np.random.default_rng(0)
    X = np.c_[random.lognormal(0, 1.5, (len(WINE), 20)), random.random((len(WINE), 20)) < 0.02]
    assert tamed(X, LABELS)[0] is X


@pytest.mark.parametrize("estimator", CLASSIFIERS + SELECTORS, ids=repr)
def test_rounding_is_no_variation(estimator):
    ends = np.array([[0.3, np.float32(0.3)], [0.1 + 0.2, np.nextafter(np.float32(0.3), 1)]], float)
    X, constant = np.c_[ends[(TRUTH == 1) * 1], WINE], np.c_[ends[0 * TRUTH], WINE]
    assert_array_equal(result(estimator, X), result(estimator, constant))


@pytest.mark.parametrize("column", [1e9 + 1e-3 * TRUTH, 1e7 + TRUTH, 1e-30 * TRUTH, 1e15 + TRUTH])
def test_small_real_differences_stay(column):
    assert fl.PearsonSelector(1).fit(np.c_[WINE, column], GIVEN).selected_.tolist() == [13]


@pytest.mark.parametrize("n_classes", [2, 3, 4, 6])
@pytest.mark.parametrize("n_rows", [24, 40, 110])
def test_classes_that_take_turns_make_no_row_wild(n_rows, n_classes):
    X, y = clusters(n_rows, 8, n_classes)
    assert not tamed(X, parse_labels(y))[1]
