"""The ranges of columns without their wild values, against a walk down each column."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from fewlabel import _core


def tame_end(outward, start, usual, least, gap):
    for end, beyond in itertools.pairwise(outward):
        span = abs(end - start)
        if abs(beyond - end) > gap * (max(least, span) if least else span**2 / usual):
            return end
    return outward[-1]


@given(st.integers(0, 10**6), st.sampled_from([1, 4, 12, 32]), st.sampled_from([2, 20]))
def test_a_range_grows_outward_until_it_meets_a_wide_gap(seed, n_groups, gap):
    rng = np.random.default_rng(seed)
    highs, lows = np.sort(rng.lognormal(0, 4, (2, n_groups, 9)), axis=1)
    lows, of_one_unit, few = -lows[::-1], rng.random(9) < 0.3, max(n_groups // 2 - 1, 0)
    usual = highs[~few] - lows[few]
    found = _core.tame_ranges(lows, highs, of_one_unit, gap)
    for a, column in enumerate(found.T):
        least = usual[of_one_unit].max() if of_one_unit[a] else 0
        varies, low, high = usual[a] > 1e-4 * np.median(usual), lows[0, a], highs[-1, a]
        if varies or least:
            low = tame_end(lows[few::-1, a], highs[~few, a], usual[a], least, gap)
            high = tame_end(highs[~few:, a], lows[few, a], usual[a], least, gap)
        expected = [lows[few, a], highs[~few, a], varies, low, high, max(high - low, least), 0]
        assert_allclose(column, expected)


@pytest.mark.parametrize(
    ("low", "high", "is_rounding"),
    [
        (0.3, 0.1 + 0.2, True),
        (np.float32(0.3), np.nextafter(np.float32(0.3), 1), True),
        (0.3, 0.3 + 1e-9, False),
        (2**24 - 2, 2**24 - 1, False),
        (0.3, 0.3, False),
    ],
)
def test_a_few_last_digits_are_rounding(low, high, is_rounding):
    lows, highs = np.full((1, 1), low, float), np.full((1, 1), high, float)
    assert _core.tame_ranges(lows, highs, np.array([False]), 20)[-1, 0] == is_rounding
