"""Which columns become features, and of what kind."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from fewlabel import read_table

WORDS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]


@pytest.fixture
def read_column(write):
    def read(cells, name="v", **options):
        rows = [f"{'ab'[row % 2]}\t0.5\t{cell}\n" for row, cell in enumerate(cells)]
        path = write("t.tsv", f"dx\tx\t{name}\n" + "".join(rows))
        return read_table(path, "dx", **options).X[name]

    return read


@pytest.mark.parametrize("gap", ["", " ", "?", "NA", " na ", "N/A", "#N/A", "NaN", "NULL", "<NA>"])
def test_gaps_are_missing_among_numbers_and_categories(read_column, gap):
    assert_array_equal(read_column([gap, 1.5, gap, 2]), [np.nan, 1.5, np.nan, 2])
    assert read_column([gap, "m", gap, "f"]).cat.codes.tolist() == [-1, 1, -1, 0]


def test_a_number_with_spaces_in_its_thousands_proves_its_mark(write):
    assert read_table(write("t.csv", "a;b\n3\xa0000,75;2\n")).X["a"].tolist() == [3000.75]


def test_text_columns_are_categories_in_their_place(write):
    path = write("t.csv", "a,sex,dx,b,城市\n1, f ,u,2,北京\n3,m,v,4,São Paulo\n5,f,u,6,北京\n")
    X = read_table(path, "dx").X
    assert X.dtypes.astype(str).tolist() == ["float64", "category", "float64", "category"]
    assert X.to_numpy().tolist() == [
        [1, "f", 2, "北京"],
        [3, "m", 4, "São Paulo"],
        [5, "f", 6, "北京"],
    ]


def test_numbers_are_categories_when_asked(read_column):
    assert read_column([1, "2.0", "3a", 2], categorical="v").tolist() == ["1", "2", "3a", "2"]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["low", 1, 2], "'v' holds 'low' on line 2.*`categorical`"),
        (["", "low", 2], "'v' holds 'low' on line 3"),
        ([1, 2, "low"], "'v' holds 'low' on line 4"),
        ([1, "<0.1", 2], "'v' holds '<0.1' on line 3"),
        (["5%", "7%", "5%"], "'v' holds '5%' on line 2"),
        (["5mg", "7mg", "5mg"], "'v' holds '5mg' on line 2"),
        (["$5", "$7", "$5"], r"'v' holds '\$5' on line 2"),
        (["2024-01-02", "2024-01-03"], "'v' holds dates or times"),
        (WORDS, "'v' looks like an id or a note"),
    ],
)
def test_doubtful_columns_never_become_categories(read_column, cells, cause):
    with pytest.raises(ValueError, match=cause):
        read_column(cells)


@pytest.mark.parametrize("other", ["North", "north.", "\N{FULLWIDTH LATIN SMALL LETTER N}orth"])
def test_two_typings_of_a_category_get_a_warning(read_column, other):
    with pytest.warns(UserWarning, match="read as two categories"):
        assert read_column(["north", other, "north"]).tolist() == ["north", other, "north"]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("PatientID", [5, 5, 7]),
        ("sample no.", [5, 5, 7]),
        ("v", range(100, 400, 10)),
    ],
)
def test_numbers_that_look_like_ids_get_a_warning(read_column, name, cells):
    with pytest.warns(UserWarning, match=f"'{name}' looks like an id"):
        assert read_column(cells, name).tolist() == list(map(float, cells))


def test_counts_do_not_look_like_ids(write):
    counts = pd.DataFrame(np.random.default_rng(0).poisson(30, (40, 200))).add_prefix("lipid ")
    X = read_table(write("t.csv", counts.to_csv(index=False))).X
    assert X.equals(counts.astype(float))


def test_repeated_names_are_numbered(write):
    with pytest.warns(UserWarning, match="repeated"):
        X = read_table(write("t.csv", "b,b,b (2),b\n1,2,3,4\n")).X
    assert X.iloc[0].to_dict() == {"b": 1, "b (3)": 2, "b (2)": 3, "b (4)": 4}


def test_without_a_header_the_columns_are_numbered(write):
    path = write("t.data", "Study 4\n07,1.5,?,a\n08,2.5,3,b\n")
    table = read_table(path, "4", id_column="1", header=False)
    assert list(table.X) == ["2", "3"]
    assert_array_equal(table.X, [[1.5, np.nan], [2.5, 3]])
    assert (table.ids, table.given) == (["07", "08"], ["a", "b"])


def test_a_header_read_as_a_sample_names_the_option(write):
    with pytest.raises(ValueError, match="omit `header=False`"):
        read_table(write("t.csv", "x,dx\n1,a\n2,b\n"), "2", header=False)


def test_features_in_rows(write):
    path = write("t.csv", "gene,note,007,008,009\ndx,,a,,a|b\ng1,kinase,1,2,3\ng2,other,4,NA,6\n")
    table = read_table(path, "dx", features_in_rows=True, drop=["note"])
    assert list(table.X) == ["g1", "g2"]
    assert_array_equal(table.X, [[1, 4], [2, np.nan], [3, 6]])
    assert (table.ids, table.given) == (["007", "008", "009"], ["a", "", "a|b"])
    with pytest.warns(UserWarning, match="left out: 'note'"):
        assert read_table(path, "dx", features_in_rows=True).X.equals(table.X)
    with pytest.raises(ValueError, match=r"'low' on line 2, column 2 \('s1'\).*`drop`"):
        read_table(write("t.csv", "gene,s1,s2\ng1,low,2\ng2,3,4\n"), features_in_rows=True)


def test_features_in_rows_may_take_their_ids_from_any_row(write):
    path = write("t.csv", "gene,s1,s2\ng1,1,2\nname,Ann,Bo\ng2,3,4\n")
    table = read_table(path, id_column="name", features_in_rows=True)
    assert (table.X.to_dict("list"), table.ids) == ({"g1": [1, 2], "g2": [3, 4]}, ["Ann", "Bo"])


def test_named_features_are_matched_in_any_order_and_case(write):
    path = write("t.csv", "note,B,stage,a\nfine,1,2.0,3\nwell,4,1,6\n")
    table = read_table(path, features=["a", "b", "stage"], categorical=["stage"])
    assert table.X.to_dict("list") == {"a": [3, 6], "b": [1, 4], "stage": ["2", "1"]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,c\n1,2\n", "lacks 1 of the 2 features that are needed: 'b'"),
        ("a,b,b\n1,2,3\n", "Several columns are named 'b'"),
        ("a,b\n1,low\n", "'b' holds 'low' on line 2"),
    ],
)
def test_named_features_must_be_there_once_as_numbers(write, text, cause):
    with pytest.raises(ValueError, match=cause):
        read_table(write("t.csv", text), features=["a", "b"])


@given(
    values=st.lists(st.floats(-1e300, 1e300) | st.just(np.nan), min_size=1, max_size=5),
    marks=st.sampled_from([",.", ";,", ";.", "\t,", "\t."]),
)
def test_numbers_come_back_exactly(tmp_path, values, marks):
    frame = pd.DataFrame({"x": values, "half": 0.5})
    frame.to_csv(tmp_path / "t.csv", sep=marks[0], decimal=marks[1], index=False)
    assert read_table(tmp_path / "t.csv").X.equals(frame)
