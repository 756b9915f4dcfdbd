"""New rows that lack some of a model's features."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from fewlabel import read_table
from fewlabel._io import limits
from files.writers import COUNTS, FRAME, GENES, ten_x


@pytest.fixture(params=["t.csv", "10x"])
def path(request, write):
    FRAME.to_csv("t.csv")
    ten_x(Path("10x"))
    return request.param


def test_a_few_absent_features_become_gaps(path):
    wanted = ["new", *GENES[::-1], "newer"]
    with pytest.warns(UserWarning, match="lacks 2 of the 14 .*: 'new', 'newer'. They are taken"):
        X = read_table(path, features=wanted).X
    assert list(X) == wanted
    assert_array_equal(X, np.pad(COUNTS[:, ::-1] * 1.0, [(0, 0), (1, 1)], constant_values=np.nan))
    assert set(X.dtypes) == {pd.SparseDtype(float, 0) if path == "10x" else np.dtype(float)}


@pytest.mark.parametrize(
    ("wanted", "options", "cause"),
    [
        (GENES + list("abcd"), {}, "lacks 4 of the 16 .* At most 3 may be absent"),
        ([*GENES[:8], "a"], {}, "lacks 1 of the 9 .* None may be absent"),
        (GENES, {"drop": ["G1"]}, "A feature cannot also be"),
    ],
)
def test_too_much_is_gone(path, wanted, options, cause):
    with pytest.raises(ValueError, match=cause):
        read_table(path, features=wanted, **options)


def test_an_absent_column_of_categories_keeps_its_type(write):
    with pytest.warns(UserWarning, match="lacks 1 of the 13"):
        X = read_table(write("t.csv", FRAME.to_csv()), features=[*GENES, "a"], categorical="a").X
    assert (X["a"].dtype.name, X["a"].count()) == ("category", 0)


def test_without_names_no_column_may_be_absent(write):
    path = write("t.csv", FRAME[GENES].to_csv(header=False, index=False))
    with pytest.raises(ValueError, match=r"lacks 1 of the 13 .* numbered from 1 to 12"):
        read_table(path, features=range(1, 14), header=False)


def test_the_gaps_of_a_sparse_table_count_as_cells(write, monkeypatch):
    ten_x(Path("10x"))
    monkeypatch.setattr(limits, "MAX_CELLS", np.count_nonzero(COUNTS) + 5)
    with pytest.raises(ValueError, match="cells, which is the limit"), pytest.warns(match="lacks"):
        read_table("10x", features=[*GENES, "a"])
