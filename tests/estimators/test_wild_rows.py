"""Wild values and rounding errors do not set a column's scale, in any estimator."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone, is_classifier
from sklearn.datasets import load_wine

import fewlabel as fl
from catalogue import CLASSIFIERS, SELECTORS
from fewlabel._base.labels import parse_labels
from fewlabel._preprocessing.stage import Preprocessing
from fewlabel._preprocessing.wild import tamed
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


def test_a_wild_cell_is_moved_to_the_edge_of_its_column():
    X, edged = WINE.copy(), WINE.copy()
    X[7, 6], edged[7, 6] = -999, np.delete(WINE[:, 6], 7).min()
    with pytest.warns(UserWarning, match=r"column '6', in 1 row \(at 7,"):
        found = result(fl.GraphPropagation(), X)
    assert_allclose(found, result(fl.GraphPropagation(), edged))
    assert X[7, 6] == -999


def test_a_wild_row_that_holds_the_only_label_of_a_class_stays():
    values, wild = tamed(SPOILED, parse_labels(np.where(ROWS == 5, 3, GIVEN)))
    assert (len(wild.rows), np.unique(wild.cell_rows).tolist()) == (0, WILD)
    assert values[:, :4].min() > 0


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
