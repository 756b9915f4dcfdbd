import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_wine

import oracles
from fewlabel import NeighborhoodReduct, _core
from fewlabel.baselines import EnsembleReduct
from tables import awkward_tables

measures = st.sampled_from(["quality", "entropy", "discrimination"])


@pytest.mark.slow
@given(awkward_tables(50, 20), measures, st.sampled_from([0, 10**6]))
def test_the_most_nominated_feature_is_added(table, measure, budget):
    found = _core.find_reduct(*table, measure, 0.25, by_class=True, max_pairs=budget, threads=2)
    assert found[0] == oracles.greedy_reduct(*table, measure, 0.25, by_class=True)[0]


def test_the_estimator_lets_the_classes_vote():
    X, y = load_wine(return_X_y=True)
    elected = EnsembleReduct(radius=0.3).fit(X, y).reduct_.tolist()
    assert elected == oracles.greedy_reduct(X, y, "entropy", 0.3, by_class=True)[0]
    assert elected != NeighborhoodReduct(radius=0.3).fit(X, y).reduct_.tolist()
