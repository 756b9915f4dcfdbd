import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import oracles
from fewlabel import _core
from tables import KINDS, awkward_tables

MEASURES = ["quality", "entropy", "discrimination"]
measures = st.sampled_from(MEASURES)
# 0.25 and 0.5 put grid values on the boundary, and 1.5 reaches past a whole column.
radii = st.sampled_from([1e-6, 0.05, 0.15, 0.25, 0.5, 1.5])


@pytest.mark.slow
@given(awkward_tables(60, 40), measures, radii, st.sampled_from([0, 400, 10**6]), st.booleans())
def test_search_matches_the_definition(instruction_set, table, measure, radius, budget, blanks):
    X, y = table
    if blanks:
        y[2::3] = -1
    chosen, losses, target = _core.find_reduct(X, y, measure, radius, max_pairs=budget, threads=2)
    expected, expected_losses = oracles.greedy_reduct(X, y, measure, radius)
    assert chosen == expected
    assert losses == pytest.approx(expected_losses, abs=1e-12)
    everything = list(range(X.shape[1]))
    assert target == pytest.approx(oracles.rough_score(X, y, everything, measure, radius)[0])


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["normal", "grid", "sparse"])
@pytest.mark.parametrize("measure", MEASURES)
def test_wide_tables_lose_no_feature_to_early_exits(measure, kind):
    rng = np.random.default_rng(0)
    X, y = KINDS[kind](rng, (24, 900)), np.arange(24) % 3
    expected = oracles.greedy_reduct(X, y, measure, 0.25)[0]
    assert _core.find_reduct(X, y, measure, 0.25, threads=2)[0] == expected


@given(awkward_tables(200), measures, radii, st.data())
def test_loss_matches_the_definition(instruction_set, table, measure, radius, data):
    X, y = table
    features = data.draw(st.lists(st.integers(0, X.shape[1] - 1), unique=True, max_size=40))
    expected = oracles.rough_score(X, y, features, measure, radius)[0]
    assert _core.loss_of(X, y, features, measure, radius, 2) == pytest.approx(expected, abs=1e-12)


@pytest.mark.slow
@pytest.mark.parametrize("shape", [(1500, 12), (120, 5000)])
@pytest.mark.parametrize("measure", MEASURES)
def test_threads_and_instruction_sets_change_no_bit(monkeypatch, measure, shape):
    rng = np.random.default_rng(1)
    X, y = rng.normal(size=shape).round(1), rng.integers(0, 3, shape[0])
    results = []
    for name in _core.supported_instruction_sets():
        monkeypatch.setenv("FEWLABEL_SIMD", name)
        results += [_core.find_reduct(X, y, measure, 0.1, threads=count) for count in (1, 2, 5)]
    assert all(result == results[0] for result in results)


@pytest.mark.slow
@pytest.mark.parametrize("measure", MEASURES)
def test_tall_tables_get_the_same_reduct_with_and_without_stored_pairs(measure):
    rng = np.random.default_rng(2)
    X = rng.random((3000, 8))
    y = (X[:, 2] + X[:, 5] + 0.2 * rng.random(3000) > 1.1).astype(int)
    stored = _core.find_reduct(X, y, measure, 0.1, threads=2)
    assert stored == _core.find_reduct(X, y, measure, 0.1, max_pairs=0, threads=2)
    assert set(stored[0][:2]) == {2, 5}
