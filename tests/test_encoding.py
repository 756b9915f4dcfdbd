import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import BaseEstimator

from fewlabel._preprocessing.encoding import as_table
from fewlabel._preprocessing.stage import Preprocessing

FRAME = pd.DataFrame(
    {
        "site": ["s", "n", None, "n", "n"],
        "age": pd.array([1, 2, 9, None, 4], "Int64"),
        "grade": pd.Categorical([1, 2, 2, 2, 2]),
        "empty": None,
        "typed": ["1.5", "2", "3", "4", "5"],
    }
)


def learn(table):
    estimator = BaseEstimator()
    table = as_table(table, estimator, reset=True)
    stage, found = Preprocessing.fit(table, "auto", None, 1)

    def apply(new):
        return stage.transform(as_table(new, estimator, reset=False), 1).values

    return found.values, apply, stage.encoding


def test_gaps_get_medians_and_shares():
    values, _, encoding = learn(FRAME)
    assert values[2:4].tolist() == [[9, 0, 3, 0.75, 0.25, 0, 1], [3, 0, 4, 1, 0, 0, 1]]
    assert encoding.sources.tolist() == [1, 3, 4, 0, 0, 2, 2]


def test_new_rows_keep_the_roles_of_training():
    new = pd.DataFrame([["east", None, 1.0, 7, 8]], columns=FRAME.columns)
    assert learn(FRAME)[1](new).tolist() == [[3, 7, 8, 0.75, 0.25, 1, 0]]


def test_lists_with_text_and_gaps_work():
    assert learn([["a", 1], [np.nan, 3], ["b", None]])[0][1].tolist() == [3, 0.5, 0.5]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (pd.DataFrame({"name": list("abcdefghijk")}), "'name' .* a different text in most rows"),
        (FRAME.assign(age=[1, 2, np.inf, 3, 4]), "infinity in column 'age', row 2"),
        (FRAME.assign(age=[1, 2, "old", 3, 4]), "'age' .* the string 'old'"),
        (sparse.coo_array([[0, 1], [np.inf, 0]]), "infinity in column 0, row 1"),
    ],
)
def test_bad_tables_name_their_cause(table, cause):
    with pytest.raises(ValueError, match=cause):
        learn(table)


def test_text_in_a_numeric_column_is_refused_in_new_rows():
    with pytest.raises(ValueError, match=r"'age' .* the string 'old'"):
        learn(FRAME)[1](FRAME.assign(age="old"))


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ([f"{row % 25},5" for row in range(60)], "numbers or dates as text"),
        ([f"2020-01-{row % 25 + 1:02}" for row in range(60)], "numbers or dates as text"),
        (["?"] * 35 + [str(row) for row in range(25)], "holds the string '\\?'"),
        ([f"P{row % 59}" for row in range(60)], "as ids do"),
        (pd.date_range("2020", periods=60).date, "type date"),
        (pd.period_range("2020", periods=60), "type period"),
    ],
)
def test_columns_that_only_look_like_categories_are_refused(cells, cause):
    with pytest.raises(ValueError, match=f"'odd' .*{cause}"):
        learn(pd.DataFrame({"odd": cells}))
