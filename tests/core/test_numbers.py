"""The parser of numbers, against Python's own."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from fewlabel import _core


def parsed(cells, mark=".", is_stated=False):
    columns = np.arange(len(cells))
    return _core.parse_numbers([";".join(cells)], columns, ";", mark, is_stated, ["", "na"], 2)[0]


def naive(cell, is_stated):
    if (cell := cell.strip()).lower() in ("", "na"):
        return np.nan
    grouped = re.fullmatch(r"([+-]?[1-9]\d{0,2}([, '])\d{3}(?:\2\d{3})*)([.e].*)?", cell)
    if grouped and (is_stated or grouped[2] != "," or (grouped[3] or "").startswith(".")):
        cell = grouped[1].replace(grouped[2], "") + (grouped[3] or "")
    if not re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,9})?", cell):
        return np.inf
    return float(cell) if np.isfinite(float(cell)) else np.inf


PIECES = st.sampled_from([*"0159+-.,e '_", "000", "123", "NA", "9" * 17])


@settings(max_examples=300)
@given(st.lists(st.lists(PIECES, max_size=6).map("".join), min_size=1, max_size=20), st.booleans())
def test_any_text(cells, is_stated):
    expected = [naive(cell, is_stated) for cell in cells]
    assert_array_equal(parsed(cells, ".", is_stated), expected)
    swapped = [cell.translate(str.maketrans(",.", ".,")) for cell in cells]
    assert_array_equal(parsed(swapped, ",", is_stated), expected)


@pytest.mark.parametrize("form", ["{!r}", "{:.3f}", "{:.14E}", "{:.30e}"])
@given(st.lists(st.floats(-1e300, 1e300), min_size=1, max_size=20))
def test_each_number_is_the_nearest_double(form, values):
    cells = list(map(form.format, values))
    assert parsed(cells).tobytes() == np.array(list(map(float, cells))).tobytes()


def test_columns_come_in_the_order_asked_for():
    rows = [f"{row};x;{row}.5" for row in range(5000)] + ["7"]
    found = _core.parse_numbers(rows, np.array([2, 0]), ";", ".", False, [], 2)
    assert found.tolist() == [*([row + 0.5, row] for row in range(5000)), [np.inf, 7]]
    with pytest.raises(ValueError, match="negative"):
        _core.parse_numbers(rows, np.array([-1]), ";", ".", False, [], 2)
