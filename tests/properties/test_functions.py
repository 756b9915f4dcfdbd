"""What the results of the public functions do not depend on.

Those that draw at random draw by position, so row order acts on them as a seed does. So does the
classes' order on ``blur_labels``.
"""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import savemat

import fewlabel as fl
from fewlabel import evaluation, plot
from fewlabel._io.models.api import model_bytes
from properties.problems import SORTED_NAMES, TYPES, forms, named, orders, problem

PROBLEMS = st.integers(0, 999).map(problem)
FLAG_FORMS = forms([bool, "u1", *TYPES])
some, few = settings(max_examples=20), settings(max_examples=4)


def shuffled(data, X, candidates):
    """Return X and y in another form and order, the order of the rows, and the classes' names."""
    rows, columns, names = (data.draw(orders(n)) for n in (*X.shape, candidates.shape[1]))
    return data.draw(forms())(X[np.ix_(rows, columns)]), named(candidates[rows], names), rows, names


@some
@given(PROBLEMS, st.sampled_from(["quality", "entropy", "discrimination"]), st.data())
def test_neighborhood_measure(case, measure, data):
    X, y, _, _ = shuffled(data, case.X, case.candidates)
    wanted = fl.neighborhood_measure(case.X, case.candidates, measure, 0.5)
    assert fl.neighborhood_measure(X, y, measure, 0.5) == pytest.approx(wanted)


@some
@given(PROBLEMS, st.data())
def test_disambiguate_among_neighbours(case, data):
    X, y, rows, names = shuffled(data, case.X, case.candidates)
    wanted = fl.disambiguate(case.candidates, X=case.X)
    assert_array_equal(fl.disambiguate(y, X=X), names[wanted[rows]])


@some
@given(PROBLEMS, SORTED_NAMES, st.data())
def test_disambiguate_by_frequency(case, names, data):
    # Of two equally frequent classes the first wins, so the names keep their order.
    rows = data.draw(orders(len(case.X)))
    wanted = [names[code] for code in fl.disambiguate(case.candidates)[rows]]
    assert fl.disambiguate(named(case.candidates[rows], names)).tolist() == wanted


@some
@given(PROBLEMS, FLAG_FORMS, forms(holders=[np.asarray, list, pd.Series]), st.data())
def test_as_labels(case, flag_form, form, data):
    rows, places = (data.draw(orders(count)) for count in case.candidates.shape)
    matrix = flag_form(case.candidates[np.ix_(rows, places)])
    if isinstance(matrix, list):  # Lists of numbers would name classes.
        matrix = np.array(matrix, bool).tolist()
    assert fl.as_labels(matrix).tolist() == named(case.candidates[rows], np.argsort(places))
    codes = np.where(case.candidates.all(axis=1), -1, case.truth)[rows]
    assert fl.as_labels(form(codes)).tolist() == [None if k < 0 else {k} for k in codes]


@some
@given(PROBLEMS, st.data())
def test_names_change_neither_folds_nor_hidden_rows(case, data):
    y, names = case.candidates, data.draw(orders(case.candidates.shape[1]))
    folds = evaluation.LabeledKFold()
    tests = [[test.tolist() for _, test in folds.split(y, one)] for one in (y, named(y, names))]
    assert tests[0] == tests[1]
    hidden = evaluation.hide_labels(y, 0.5, random_state=0)
    wanted = [label and {names[k] for k in label} for label in hidden]
    assert evaluation.hide_labels(named(y, names), 0.5, random_state=0).tolist() == wanted


@pytest.mark.parametrize("weaken", [evaluation.hide_labels, evaluation.blur_labels])
@some
@given(PROBLEMS, forms(holders=[np.asarray, list, pd.Series]))
def test_weakening_takes_any_form(weaken, case, form):
    found, wanted = (weaken(y, 0.5, random_state=0) for y in (form(case.truth), case.truth))
    assert fl.as_labels(found).tolist() == fl.as_labels(wanted).tolist()


@pytest.mark.parametrize("index", ["nogueira", "jaccard", "prediction"])
@some
@given(st.integers(0, 999), FLAG_FORMS, orders(5), orders(9))
def test_stability(index, seed, form, rows, columns):
    stability = getattr(evaluation, f"{index}_stability")
    masks = np.random.default_rng(seed).random((5, 9)) < 0.4
    assert stability(form(masks[np.ix_(rows, columns)])) == pytest.approx(stability(masks))


@few
@given(PROBLEMS, st.data())
def test_compare_on_the_same_folds(case, data):
    def table(X, y, rows):
        folds = [(np.flatnonzero(rows % 5 != k), np.flatnonzero(rows % 5 == k)) for k in (0, 1)]
        found = evaluation.compare(X, y, {"knn": fl.PartialLabelKNN()}, cv=folds)
        return found.drop(columns="seconds")

    wanted = table(case.X, case.candidates, np.arange(len(case.X)))
    pd.testing.assert_frame_equal(table(*shuffled(data, case.X, case.candidates)[:3]), wanted)


@few
@given(PROBLEMS, forms())
def test_a_saved_model_does_not_show_the_form_of_its_table(tmp_path, case, form):
    model = fl.PartialLabelKNN().fit(case.X, case.candidates)
    fl.save(fl.PartialLabelKNN().fit(form(case.X), case.candidates), path := tmp_path / "m.npz")
    assert path.read_bytes() == model_bytes(model)
    assert_array_equal(fl.load(path).predict_proba(form(case.new)), model.predict_proba(case.new))


@pytest.mark.parametrize("kind", ["csv", "npz", "mat"])
@few
@given(PROBLEMS, forms(["f4", ">f8", "i4"], [np.asarray]), st.data())
def test_read_table(tmp_path, kind, case, form, data):
    rows, columns = (data.draw(orders(count)) for count in case.X.shape)
    X, y = form(case.X[np.ix_(rows, columns)]), np.array(["z", "é", "A"])[case.truth[rows]]
    names, path = [f"g{column}" for column in columns], tmp_path / f"table.{kind}"
    if kind == "csv":
        pd.DataFrame(X.tolist(), columns=names).assign(y=y).to_csv(path, index=False)
    elif kind == "npz":
        np.savez(path, X=X, y=y, feature_names=names)
    else:
        savemat(path, {"X": X, "y": y, "feature_names": names})
    table = fl.read_table(path, "y")
    assert_array_equal(table.X.sort_index(axis=1), case.X[rows])
    assert table.y.tolist() == [{name} for name in y]


@few
@given(PROBLEMS, st.data())
def test_figures_of_rows(case, data):
    def drawn(X, y):
        model = fl.GraphPropagation().fit(X, y)
        bars = plot.confidence_histogram(model, y, ax=Figure().subplots()).patches
        marks = plot.row_map(model, X, y, ax=Figure().subplots()).lines
        # A principal axis may point either way.
        places = np.abs(np.concatenate([line.get_xydata() for line in marks]))
        return np.r_[[bar.get_height() for bar in bars], np.sort(places, axis=0).ravel()]

    wanted = drawn(case.X, case.candidates)
    assert_allclose(drawn(*shuffled(data, case.X, case.candidates)[:2]), wanted, atol=1e-6)
