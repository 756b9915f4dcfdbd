import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.ensemble import RandomForestClassifier

from fewlabel.baselines._forest import forest_importances


@pytest.mark.slow
@given(st.integers(2, 30), st.integers(1, 9), st.integers(1, 6), st.integers(0, 2**31 - 1))
def test_the_importances_are_those_of_scikit_learns_forest(n_rows, n_columns, n_trees, seed):
    X = np.random.default_rng(seed).normal(size=(n_rows, n_columns)).round(seed % 3)
    codes = np.arange(n_rows) % 3
    wanted = RandomForestClassifier(n_trees, random_state=seed).fit(X, codes).feature_importances_
    found = forest_importances(X, codes, n_trees, seed)
    assert_allclose(found / (found.sum() or 1), wanted, atol=1e-12)
