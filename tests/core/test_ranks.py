import numpy as np
from hypothesis import given
from numpy.testing import assert_array_equal

from fewlabel import _core
from tables import awkward_tables


@given(awkward_tables())
def test_mid_ranks_count_the_values_below_and_half_of_the_equal(table):
    X = table[0]
    reference = X[::2]
    below, equal = (reference < X[:, None]).sum(axis=1), (reference == X[:, None]).sum(axis=1)
    ordered = np.sort(reference.T.copy())
    assert_array_equal(_core.mid_ranks(ordered, X, 2), (below + equal / 2) / len(reference))
