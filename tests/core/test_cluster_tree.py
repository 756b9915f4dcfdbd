from itertools import chain, combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.cluster.hierarchy import ward

from fewlabel import _core


@given(st.integers(2, 5), st.integers(0, 999), st.sampled_from([1, 30]))
def test_sums_and_chances_match_enumeration(n_leaves, seed, scale):
    random = np.random.default_rng(seed)
    values = random.normal(size=(n_leaves, 3))
    children = ward(values)[:, :2].astype(np.int64)
    leaves = [{leaf} for leaf in range(n_leaves)]
    for left, right in children:
        leaves.append(leaves[left] | leaves[right])
    assert_allclose(
        _core.cluster_sums(children, values), [values[list(own)].sum(0) for own in leaves]
    )

    log_odds, nodes = scale * random.normal(size=len(leaves)), range(len(leaves))
    total, covered = 0, np.zeros(len(leaves))
    for chosen in chain.from_iterable(combinations(nodes, size) for size in range(n_leaves + 1)):
        if all(leaves[a].isdisjoint(leaves[b]) for a, b in combinations(chosen, 2)):
            total += (odds := np.exp(log_odds[list(chosen)].sum()))
            covered += odds * np.array([any(own <= leaves[at] for at in chosen) for own in leaves])
    assert_allclose(_core.chances_of_cover(children, log_odds), covered / total, atol=1e-12)


@pytest.mark.parametrize("children", [[[0, 2]], [[-1, 1]], [[0, 1, 1]]])
def test_a_false_tree_is_refused(children):
    with pytest.raises(ValueError, match="child"):
        _core.cluster_sums(np.array(children), np.ones((2, 1)))
