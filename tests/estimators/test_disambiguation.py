import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import oracles
from fewlabel import _core, disambiguate

candidate_sets = st.lists(st.sets(st.integers(0, 4), min_size=1), min_size=2, max_size=25)


def as_matrix(sets):
    return np.array([[k in held for k in range(5)] for held in sets])


@given(candidate_sets)
def test_global_form_matches_the_definition(sets):
    sets = [*sets, {0}, {4}]
    assert disambiguate(as_matrix(sets)).tolist() == oracles.plle(sets, 5)


@given(candidate_sets)
def test_local_form_runs_the_definition_on_a_neighbourhood(sets):
    neighbors = np.arange(1, len(sets))[None]
    winners = _core.disambiguate_locally(as_matrix(sets), np.array([0]), neighbors, 1)[0]
    assert winners.argmax() == oracles.plle(sets, 5)[0]
    assert set(np.flatnonzero(winners)) <= sets[0]


def test_neighbours_overrule_the_global_majority():
    X = np.array([0, 1, 2, 3, 50, 51, 52, 99])[:, None]
    y = ["a", "a", "a", "a", "b", "b", "a|b", "c"]
    assert disambiguate(y)[6] == "a"
    assert disambiguate(y, X=X, n_neighbors=2)[6] == "b"


def test_without_evidence_nearby_the_nearest_exact_candidate_wins():
    X = np.array([0, 1, 2, 3, 10, 20, 21])[:, None]
    y = ["a|b", None, None, "c", "b", "a", "a"]
    assert disambiguate(y, X=X, n_neighbors=2)[0] == "b"
