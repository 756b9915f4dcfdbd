"""One table gives one result, whichever library holds it."""

import datetime as dt
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.pipeline import make_pipeline

import fewlabel as fl
from catalogue import CLASSIFIERS, SELECTORS
from fewlabel._base.frames import warn_of_order
from fewlabel._base.labels import parse_labels
from fewlabel._preprocessing.encoding import as_table, batch_names, encode, find_categories
from tables import clusters, weak_names

X, y = clusters(45, 4)
TRUTH, GIVEN = weak_names(y)
FRAME = pd.DataFrame(X).add_prefix("gene").rename("P{}".format)
DAYS = [dt.date(2020, 1, 1), dt.date(2020, 1, 2), dt.date(2020, 1, 1)]
TIMES = pa.array(pd.to_datetime(DAYS), pa.timestamp("ns"))

COLUMNS = {
    "pandas": lambda cells: cells.to_pandas(integer_object_nulls=True),
    "nullable": lambda cells: cells.to_pandas().convert_dtypes(),
    "pandas on Arrow": lambda cells: pd.Series(pd.arrays.ArrowExtensionArray(cells)),
    "Polars": pl.from_arrow,
    "Arrow": lambda cells: cells,
    "chunked": lambda cells: pa.chunked_array([cells[:1], cells[1:]]),
}
TABLES = {
    "pandas": lambda table: table.to_pandas(),
    "nullable": lambda table: table.to_pandas().convert_dtypes(),
    "pandas on Arrow": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
    "Polars": pl.from_arrow,
    "Arrow": lambda table: table,
    "record batch": lambda table: table.to_batches()[0],
}


@pytest.fixture(params=COLUMNS)
def column_of(request):
    return COLUMNS[request.param]


@pytest.fixture(params=TABLES)
def table_of(request):
    return lambda **columns: TABLES[request.param](pa.table(columns))


def encoded(table):
    table = as_table(table, BaseEstimator(), reset=True)
    return encode(table, find_categories(table))


def test_every_type_of_column_is_encoded_alike(table_of):
    table = table_of(
        whole=[1, None, 3],
        real=[0.5, None, np.nan],
        flag=[True, None, False],
        full=[True, True, False],
        price=[Decimal("1.5"), None, Decimal(2)],
        empty=[None] * 3,
        digits=pa.array(["0", "10", None]).dictionary_encode(),
        text=["n", None, "s"],
    )
    gap = np.nan
    expected = [
        [1, 0.5, 1, 1, 1.5, gap, 1, 0, 1, 0],
        [gap, gap, gap, 1, gap, gap, 0, 1, gap, gap],
        [3, gap, 0, 0, 2, gap, gap, gap, 0, 1],
    ]
    assert_array_equal(encoded(table), expected)


def test_float32_stays_float32(table_of):
    assert encoded(table_of(a=pa.array([0.5, None], pa.float32()))).dtype == np.float32


@pytest.mark.parametrize("estimator", [fl.AutoClassifier(), fl.PartialLabelKNN()], ids=repr)
@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (DAYS, "has the type date"),
        (TIMES, "has the type date"),
        ([dt.timedelta(1)] * 3, "has the type time"),
        ([dt.time(1)] * 3, "has the type time"),
        ([[1], [2], [3]], "holds lists"),
    ],
)
def test_dates_and_lists_are_refused_by_name(table_of, estimator, cells, cause):
    with pytest.raises(ValueError, match=f"'odd' of X {cause}"):
        clone(estimator).fit(table_of(a=[1, 2, 3], odd=cells), ["a", "b", None])


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ([1, None, 3], "NaN.* column 'odd', row 1"),
        ([True, None, False], "NaN.* column 'odd', row 1"),
        (pa.array(["0", "10", "0"]).dictionary_encode(), "'odd' of X has the type category"),
    ],
)
def test_the_papers_methods_refuse_alike(table_of, cells, cause):
    with pytest.raises(ValueError, match=cause):
        fl.PartialLabelKNN().fit(table_of(a=[1, 2, 3], odd=cells), ["a", "b", None])


@pytest.mark.parametrize("estimator", [*CLASSIFIERS, *SELECTORS], ids=lambda e: type(e).__name__)
def test_every_estimator_takes_polars(estimator):
    ours = clone(estimator).fit(pl.from_pandas(FRAME), pl.Series(GIVEN))
    theirs = clone(estimator).fit(FRAME, GIVEN)
    method = "predict_proba" if is_classifier(estimator) else "transform"
    assert_array_equal(getattr(ours, method)(pa.table(FRAME)), getattr(theirs, method)(FRAME))


@pytest.mark.parametrize("fill", [0.0, np.nan, 1.0])
@pytest.mark.parametrize("columns", [["gene0"], FRAME.columns], ids=["one", "all"])
def test_sparse_columns_are_their_values(fill, columns):
    dense = FRAME.round().clip(0)
    stored = dense.astype(dict.fromkeys(columns, pd.SparseDtype(float, fill)))
    values = encoded(stored)
    stays_sparse = fill == 0 and len(columns) > 1
    assert_array_equal(values.toarray() if stays_sparse else values, dense)
    assert_array_equal(fl.PartialLabelKNN().fit(stored, GIVEN).predict(dense), TRUTH)
    kept = fl.PearsonSelector(4).fit_transform(stored, GIVEN)
    assert_array_equal(kept.toarray() if stays_sparse else kept, dense)


def test_a_lazy_table_is_refused():
    with pytest.raises(ValueError, match="collect"):
        encoded(pl.LazyFrame({"a": [1]}))


def test_polars_needs_no_other_library():
    code = (
        "import sys; sys.modules['pyarrow'] = None; import polars as pl, fewlabel as fl;"
        "X = pl.DataFrame({'a': [0, 1, 9], 'b': [True] * 3});"
        "y = pl.Series(['0', None, '10'], dtype=pl.Categorical);"
        "print(fl.PartialLabelKNN(1).fit(X, y).transduction_, 'anndata' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed == "['0' '0' '10'] False\n"


@pytest.mark.parametrize(
    ("cells", "classes"),
    [
        (pa.array([0, None, 10]), "[0, 10]"),
        (pa.array([False, None, True]), "[False, True]"),
        (pa.array(["0", None, "10"]), "['0', '10']"),
        (pa.array(["0", None, "10"]).dictionary_encode(), "['0', '10']"),
        (pa.array([["a"], None, ["b"]]), "['a', 'b']"),
    ],
)
def test_labels_are_read_alike(column_of, cells, classes):
    labels = parse_labels(column_of(cells))
    assert str(labels.classes.tolist()) == classes
    assert labels.exact_codes.tolist() == [0, -1, 1]


@pytest.mark.parametrize("cells", [pa.array(DAYS), TIMES], ids=["dates", "times"])
def test_a_day_is_a_batch_but_no_label(column_of, cells):
    assert batch_names(column_of(cells), 3).tolist() == list(map(str, DAYS))
    assert batch_names(cells.to_numpy(zero_copy_only=False), 3).tolist() == list(map(str, DAYS))
    with pytest.raises(ValueError, match="Unknown label type"):
        parse_labels(column_of(cells))


@pytest.mark.parametrize("cells", [[1, None], ["a", None], [DAYS[0], None], [TIMES[0], None]])
def test_a_null_batch_is_refused(column_of, cells):
    with pytest.raises(ValueError, match="missing for 1 row, first at position 1"):
        batch_names(column_of(pa.array(cells)), 2)


def mixed(table_of):
    grades = pa.array(np.array(["0", "10", "5"])[y]).dictionary_encode()
    return table_of(grade=grades, flag=y == 1, constant=np.ones(len(y)))


@pytest.mark.parametrize(
    ("library", "output"),
    [
        ("pandas", "default"),
        ("pandas", "polars"),
        ("Polars", "default"),
        ("Polars", "pandas"),
        ("Polars", "polars"),
        ("Arrow", "default"),
    ],
)
def test_categories_pass_through_a_pipeline(library, output):
    table = mixed(lambda **columns: TABLES[library](pa.table(columns)))
    selector = fl.StableSelector(2, n_resamples=2).set_output(transform=output)
    pipeline = make_pipeline(selector, fl.AutoClassifier()).fit(table, GIVEN)
    assert pipeline[-1]._stages.preprocessing.encoding.categories == {0: ["0", "10", "5"]}
    assert_array_equal(pipeline.predict(table), TRUTH)


def test_chosen_numbers_are_an_array_of_numbers():
    frame = FRAME.assign(gene0=y == 0, gene1=pd.array([None, *y[1:]]), site=pd.Categorical(0 * y))
    kept = fl.StableSelector(4, n_resamples=2).fit_transform(frame, GIVEN)
    assert_array_equal(kept, frame.iloc[:, :4].to_numpy(float, na_value=np.nan), strict=True)


@pytest.mark.parametrize("word", ["Unknown", "UNLABELED", "unassigned", "None", " n/a", "-"])
def test_a_label_like_a_blank_warns_once_with_a_mend_that_works(word):
    given = ["a", "b", word, word, "?"]
    with pytest.warns(UserWarning, match="is read as a class") as caught:
        fl.PartialLabelKNN().fit(X[:5], given)
    assert [warning.filename for warning in caught] == [__file__]
    markers = [word.strip(), "?"]
    assert f"as_labels(y, unlabeled={markers})" in str(caught[0].message)
    assert parse_labels(fl.as_labels(given, unlabeled=markers)).classes.tolist() == ["a", "b"]
    assert word.strip() in parse_labels(fl.as_labels(given)).classes


def test_real_classes_stay_quiet():
    assert len(parse_labels(["+", "-", "unknown primary", "Nonesuch"]).classes) == 4


@pytest.mark.parametrize(
    "estimator",
    [*CLASSIFIERS, *SELECTORS],
    ids=lambda estimator: type(estimator).__name__,
)
def test_labels_in_another_order_warn(estimator):
    # Warnings are errors here, which spares the fit.
    with pytest.raises(UserWarning, match=r"another order.* y\.loc\[X\.index\]"):
        clone(estimator).fit(FRAME, pd.Series(GIVEN, FRAME.index)[::-1])


def test_only_the_same_ids_in_another_order_warn():
    column = pd.Series(GIVEN, FRAME.index)
    with pytest.warns(UserWarning, match="The index of batch") as caught:
        warn_of_order(FRAME, a=column, b=pd.Series(GIVEN), c=GIVEN, d=None, batch=column[::-1])
    warn_of_order(X.tolist(), y=column[::-1])
    assert len(caught) == 1
