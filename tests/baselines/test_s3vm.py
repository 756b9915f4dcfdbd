import numpy as np
import pytest
from numpy.testing import assert_allclose

from fewlabel._subspace.s3vm import rows_to_swap
from fewlabel.baselines import S3VM
from tables import clusters


def test_only_opposite_labels_with_slack_above_two_are_swapped():
    positive = np.array([True, True, True, False, False, False])
    assert rows_to_swap(np.array([0.2, -0.5, 3, -2, 0.1, -0.3]), positive).tolist() == [1, 4]
    assert len(rows_to_swap(np.array([-5, 2, 2, -2, -2, -2.0]), positive)) == 0


def test_the_boundary_moves_into_the_gap_between_blank_rows():
    y = np.arange(120) % 2
    along = np.repeat(np.linspace(-3, 3, 60), 2)
    X = np.c_[along, y + np.random.default_rng(0).normal(scale=0.03, size=120)]
    # The two labels lie askew, so the supervised boundary cuts across both stripes.
    labelled = [32, 87]
    given = np.where(np.isin(np.arange(120), labelled), y, -1)
    timid = S3VM(unlabeled_weight=1e-9).fit(X, given)
    model = S3VM().fit(X, given)
    assert timid.score(X, y) < 0.95
    assert model.score(X, y) == 1
    assert model.n_swaps_ > 0


@pytest.mark.slow
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_the_shared_kernel_of_a_wide_table_changes_nothing(kernel):
    X, y = clusters(30, 4)
    given = [*y[:6], *[None] * 24]
    wide = np.c_[X, np.zeros((30, 40))]
    expected = S3VM(kernel=kernel).fit(X, given).predict_proba(X + 1)
    assert_allclose(S3VM(kernel=kernel).fit(wide, given).predict_proba(wide + 1), expected, 0.01)
