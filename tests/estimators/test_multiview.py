import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import ParameterGrid

import oracles
from fewlabel import MultiViewReductEnsemble, NeighborhoodReduct, PartialLabelKNN
from fewlabel._roughset.multiview import _vote
from fewlabel._roughset.views import VIEWS, Views
from tables import clusters, weak_names

rng = np.random.default_rng(0)
y = np.arange(40) % 3
X = oracles.unit_range(rng.normal(size=(40, 25)) + 0.5 * y[:, None])


def naive_views(alpha, k):
    by_rows = X[oracles.nearest(X, None, k)[0]].std(axis=1, ddof=1)
    by_columns = X[:, oracles.nearest(X.T, None, k)[0]].std(axis=2, ddof=1)
    moves = [alpha * by_rows, -alpha * by_rows, alpha * by_columns, -alpha * by_columns]
    return [X, *(oracles.unit_range(X + move) for move in moves)]


def test_views_match_the_definition():
    views = Views(X, 2.0, 7, 2)
    assert_allclose([views.make(view, 2) for view in VIEWS], naive_views(2.0, 7), atol=1e-12)


def test_reducts_come_from_the_views_and_voters_use_the_original_rows():
    model = MultiViewReductEnsemble("quality", 0.2).fit(X, y)
    reducts = [oracles.greedy_reduct(view, y, "quality", 0.2)[0] for view in naive_views(3, 15)]
    assert [reduct.tolist() for reduct in model.reducts_] == reducts

    new = rng.random((200, 25))
    ballots = [PartialLabelKNN().fit(X[:, kept], y).predict(new[:, kept]) for kept in reducts]
    votes = np.eye(3)[ballots].sum(axis=0)
    assert_array_equal(votes[np.arange(200), model.predict(new)], votes.max(axis=1))


@pytest.mark.parametrize(("ballots", "winner"), [([2, 2, 0, 0, 1], 2), ([2, 0, 0, 1, 3], 0)])
def test_the_unperturbed_voter_decides_ties_only(ballots, winner):
    assert _vote([np.eye(4)[[ballot]] for ballot in ballots]).argmax() == winner


@pytest.mark.parametrize("selector", [SelectKBest(k=1), NeighborhoodReduct(max_features=1)])
def test_any_selector_plugs_in(selector):
    table, codes = clusters()
    truth, given = weak_names(codes)
    model = MultiViewReductEnsemble(selector=selector).fit(table, given)
    assert [len(reduct) for reduct in model.reducts_] == [1] * 5
    assert_array_equal(model.transduction_, truth)
    assert not hasattr(selector, "n_features_in_")


def test_a_selector_that_chooses_nothing_is_named():
    with pytest.raises(ValueError, match=r"SelectKBest.* chose no feature"):
        MultiViewReductEnsemble(selector=SelectKBest(k=0)).fit(X, y)


def test_constant_columns_are_never_chosen():
    model = MultiViewReductEnsemble(radius=0.6).fit(np.c_[np.ones((40, 3)), X], y)
    assert np.concatenate(model.reducts_).min() >= 3


def test_verbose_shows_progress(capsys):
    MultiViewReductEnsemble(verbose=True).fit(X, y)
    assert "5/5" in capsys.readouterr().err


def test_a_sweep_equals_separate_fits():
    table, given = pd.DataFrame(X).add_prefix("gene"), weak_names(y)[1]
    grid = {"measure": ["quality", "entropy", "discrimination"], "radius": [0.05, 0.2, 0.3]}
    settings = [*ParameterGrid(grid), {"selector": SelectKBest(k=2)}, {"vote_neighbors": 1}]
    template = MultiViewReductEnsemble(alpha=2)
    new = pd.DataFrame(rng.random((30, 25)), columns=table.columns)
    for setting, swept in zip(settings, template.sweep(table, given, settings), strict=True):
        alone = MultiViewReductEnsemble(alpha=2, **setting).fit(table, given)
        assert swept.get_params() == alone.get_params()
        assert vars(swept).keys() == vars(alone).keys()
        assert list(map(list, swept.reducts_)) == list(map(list, alone.reducts_))
        assert_array_equal(swept.label_distributions_, alone.label_distributions_)
        assert_array_equal(swept.predict_proba(new), alone.predict_proba(new))
    assert vars(template) == vars(MultiViewReductEnsemble(alpha=2))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ([], "list of dicts"),
        (None, "list of dicts"),
        ([{"radius": 0.1, "selector": SelectKBest()}], "no effect"),
        ([{"alpha": 1}], "set only measure"),
        ({"radius": [0.1, 0.2]}, "ParameterGrid"),
        ([{"radius": -1}], "radius must be"),
    ],
)
def test_a_sweep_refuses_bad_settings(settings, message):
    with pytest.raises(ValueError, match=message):
        MultiViewReductEnsemble().sweep(X, y, settings)
