from importlib import import_module

import numpy as np
import pytest
from scipy import sparse

from fewlabel import NeighborhoodReduct


@pytest.mark.parametrize("measure", ["quality", "entropy", "discrimination"])
def test_the_numpy_search_finds_our_reduct(measure):
    X, y = np.random.default_rng(0).random((60, 30)), np.arange(60) % 3
    expected = NeighborhoodReduct(measure, 0.2).fit(X, y).reduct_.tolist()
    assert import_module("rivals").greedy_reduct(X, y, measure, 0.2) == expected


def test_the_sparse_recipe_is_the_dense_one():
    counts = np.random.default_rng(0).poisson(0.5, (50, 40)).astype(float)
    rivals = import_module("rivals")
    found = rivals.sparse_components(sparse.csr_array(counts))
    np.testing.assert_allclose(np.abs(found), np.abs(rivals.components(counts)), atol=1e-6)


def test_a_proof_costs_its_sample_if_all_is_right_and_nearly_all_rows_if_all_is_wrong():
    answers_of_proof = import_module("loop").answers_of_proof
    assert answers_of_proof(np.zeros(1000, dtype=bool), 1000, 100, 0) == 100
    assert answers_of_proof(np.ones(1000, dtype=bool), 1000, 100, 0) > 900
