import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.preprocessing import normalize

from fewlabel import _core


@given(
    seed=st.integers(0, 10**6),
    shape=st.tuples(st.integers(1, 40), st.integers(1, 12)),
    jitter=st.sampled_from([0, 1e-12, 1e-9, 1e-7, 1e-4, 1]),
    penalty=st.sampled_from([1e-12, 1e-6, 0.05, 0.5, 2]),
)
def test_no_weight_can_move_to_lower_the_loss(seed, shape, jitter, penalty):
    rng = np.random.default_rng(seed)
    # Few distinct values give copies, opposites, rows of zeros and dependent sets.
    rows = normalize(rng.integers(-1, 2, shape) + jitter * rng.normal(size=shape))
    target = normalize(rng.integers(-1, 2, (1, shape[1])))[0]
    table = np.vstack([target, rows])
    weights = _core.lasso_codes(table @ table.T, penalty, 1)[0, 1:]
    slopes = rows @ (target - weights @ rows) - penalty
    assert weights.min() >= 0
    # With next to no penalty, nearly opposite rows get huge weights, on which the ridge shows.
    tolerance = 1e-8 + 2e-11 * weights.max()
    assert slopes.max() < tolerance
    assert np.abs(slopes[weights > 0]).max(initial=0) < tolerance


def test_the_first_of_two_copies_takes_the_weight():
    assert _core.lasso_codes(np.ones((3, 3)), 0.25, 1)[0].round(9).tolist() == [0, 0.75, 0]
