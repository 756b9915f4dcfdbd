"""Parquet and Feather."""

from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from pyarrow import parquet

from fewlabel import read_table
from fewlabel._io import limits

pytestmark = pytest.mark.usefixtures("write")


@pytest.mark.parametrize("kind", ["parquet", "feather"])
def test_columns_keep_their_types(kind):
    frame = pd.DataFrame(
        {
            "dx": pd.array([1, None, 2]),
            "count": pd.array([1, None, 2**60]),
            "single": np.array([0.5, np.nan, 1], np.float32),
            "price": [Decimal("1.50"), None, Decimal("2.00")],
            "ward": pd.Categorical(["0", "10", None]),
            "region": pd.Categorical(["NA", "EU", None]),
            "ill": pd.array([True, None, False]),
            "sex": ["f", "NA", "m"],
        }
    )
    getattr(frame, f"to_{kind}")(f"t.{kind}")
    table = read_table(f"t.{kind}", "dx")
    assert (table.given, table.ids) == (["1", "", "2"], ["1", "2", "3"])
    assert_array_equal(table.X.iloc[:, :3], [[1, 0.5, 1.5], [np.nan] * 3, [2**60, 1, 2]])
    assert {name: list(table.X[name].cat.categories) for name in table.X.columns[3:]} == {
        "ward": ["0", "10"],
        "region": ["EU", "NA"],
        "ill": ["False", "True"],
        "sex": ["f", "m"],
    }
    assert_array_equal(read_table(f"t.{kind}", features=["ill"]).X["ill"], [1, np.nan, 0])


def test_a_list_gives_candidates_and_a_long_id_stays_whole():
    columns = {"id": [2**60 + 1, None], "dx": [["a", "b"], ["c"]], "x": [1.5, 2]}
    parquet.write_table(pa.table(columns), "t.parquet")
    table = read_table("t.parquet", "dx", id_column="id")
    assert (table.ids, table.y.tolist()) == ([str(2**60 + 1), ""], [{"a", "b"}, {"c"}])


def test_an_index_of_several_levels_gives_ids_and_subjects():
    frame = pd.DataFrame({"patient": list("ppq"), "visit": [1, 2, 1], "x": [0.5, 2, 1]})
    frame.set_index(["patient", "visit"]).to_parquet("t.parquet")
    table = read_table("t.parquet", group="patient")
    assert (table.ids, table.groups, list(table.X)) == (["p/1", "p/2", "q/1"], list("ppq"), ["x"])


def test_an_index_that_is_also_a_column_gives_the_ids():
    frame = pd.DataFrame({"name": list("pq"), "x": [0.5, 2]})
    frame.set_index("name", drop=False).to_parquet("t.parquet")
    table = read_table("t.parquet")
    assert (table.ids, list(table.X)) == (["p", "q"], ["x"])


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ([date(2024, 3, 1), None], "'v' holds dates or times"),
        (pd.to_datetime(["2024-03-01 10:00", None]), "'v' holds dates or times"),
        (pd.to_timedelta([1, 2], "D"), "'v' holds dates or times"),
        ([1, np.inf], "'v' has infinity on row 2"),
        (["1", "low"], "'v' holds 'low' on row 2"),
        ([[0.5, 1], [1.5, 2]], "'v' of t.parquet holds lists or records"),
        ([{"a": 1}, {"a": 2}], "'v' of t.parquet holds lists or records"),
    ],
)
def test_a_column_that_is_no_feature_names_its_cause(cells, cause):
    pd.DataFrame({"x": [0.5, 1], "v": cells}).to_parquet("t.parquet")
    with pytest.raises(ValueError, match=cause):
        read_table("t.parquet")
    assert list(read_table("t.parquet", drop=["v"]).X) == ["x"]


def test_a_text_that_is_stored_once_counts_in_every_cell(monkeypatch):
    pd.DataFrame({"note": ["a" * 1000] * 1000}).to_parquet("t.parquet")
    monkeypatch.setattr(limits, "MAX_BYTES", 100_000)
    with pytest.raises(ValueError, match="more than 100,000 bytes"):
        read_table("t.parquet")
