import numpy as np
import pytest

from fewlabel.evaluation import jaccard_stability, nogueira_stability, prediction_stability

LISTS = [[1, 1, 0, 0], [1, 0, 1, 0], [1, 1, 0, 0]]


def test_indices_worked_by_hand():
    assert jaccard_stability(LISTS) == pytest.approx((1 / 3 + 1 + 1 / 3) / 3)
    assert nogueira_stability(LISTS) == pytest.approx(1 - (2 / 3 / 4) / 0.25)
    hits = [[1, 0, 1, np.nan], [1, 0, 0, np.nan], [np.nan, np.nan, np.nan, 1]]
    assert prediction_stability(hits) == pytest.approx(2 / 3)


def test_only_nogueiras_index_discounts_chance():
    lists = np.random.default_rng(0).random((40, 500)) < 0.8
    assert nogueira_stability(lists) == pytest.approx(0, abs=0.01)
    assert jaccard_stability(lists) == pytest.approx(2 / 3, abs=0.02)


@pytest.mark.parametrize("index", [jaccard_stability, nogueira_stability])
@pytest.mark.parametrize("lists", [[[0, 5], [2, 3]], [[True, False]], [[1], [0, 1]]])
def test_anything_but_masks_is_refused(index, lists):
    with pytest.raises(ValueError, match="get_support"):
        index(lists)


def test_runs_without_a_common_row_are_refused():
    with pytest.raises(ValueError, match="No two runs share"):
        prediction_stability([[1, np.nan], [np.nan, 0]])
