"""The tuned forms of the papers' two ensembles."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import rankdata
from sklearn.base import clone
from sklearn.feature_selection import SelectFpr, SelectKBest

import fewlabel as fl
from fewlabel._base.labels import parse_labels
from fewlabel._roughset.mixture import fit_mixture
from fewlabel._roughset.ranks import NormalisedRanks

y = np.arange(90) % 3
GIVEN = np.where(np.arange(90) < 9, y, -1)
MULTIVIEW = fl.MultiViewReductEnsemble(variant="tuned")
SUBSPACE = fl.SafeSubspaceEnsemble(variant="tuned", n_subspaces=5, n_groups=3, random_state=0)


def counts(seed):
    """Three kinds of cell, whose depth varies far more than their genes do."""
    genes, cells = np.random.default_rng(0), np.random.default_rng(seed)
    rates = np.exp(genes.normal(0, 1, 400) + genes.normal(0, 0.3, (3, 400)))
    return cells.poisson(rates[y] * np.exp(cells.normal(0.5, 0.7, (90, 1)))).astype(float)


X = counts(1)


@pytest.fixture(params=[MULTIVIEW, SUBSPACE], ids=["multiview", "subspace"])
def tuned(request):
    return clone(request.param)


def test_raw_counts_are_labelled_far_better_than_by_the_papers_form(tuned):
    table = X.copy()
    assert np.mean(tuned.fit(table, GIVEN).transduction_ == y) > 0.85
    assert tuned.score(counts(2), y) > 0.9
    assert_array_equal(table, X)
    assert np.mean(tuned.set_params(variant="paper").fit(X, GIVEN).transduction_ == y) < 0.65


def test_a_narrow_table_gets_the_papers_form(tuned):
    found = tuned.fit(X[:, :99], GIVEN).label_distributions_
    expected = tuned.set_params(variant="paper").fit(X[:, :99], GIVEN).label_distributions_
    assert_array_equal(found, expected)


def test_a_saved_model_gives_the_same_shares(tuned, tmp_path):
    fl.save(tuned.fit(X, GIVEN), tmp_path / "model.npz")
    loaded = fl.load(tmp_path / "model.npz")
    assert loaded.variant == "tuned"
    assert_array_equal(loaded.predict_proba(counts(2)), tuned.predict_proba(counts(2)))


def test_a_pickle_without_the_parameter_is_the_papers_form(tuned):
    expected = tuned.set_params(variant="paper").fit(X, GIVEN).predict_proba(X)
    for name in ("variant", "_ranks"):
        vars(tuned).pop(name, None)
    loaded = pickle.loads(pickle.dumps(tuned))
    assert loaded.get_params()["variant"] == "paper"
    assert_array_equal(loaded.predict_proba(X), expected)


def test_features_are_positions_in_the_table(tuned):
    plain = np.random.default_rng(0).normal(size=(90, 60)) + y[:, None]
    padded = np.c_[np.zeros((90, 7)), plain]
    name = "reducts_" if hasattr(tuned, "sweep") else "subspaces_"
    before, after = (getattr(tuned.fit(table, GIVEN), name) for table in (plain, padded))
    assert [list(columns + 7) for columns in before] == [list(columns) for columns in after]


def test_a_selector_runs_on_each_part_of_a_view():
    model = clone(MULTIVIEW).set_params(selector=SelectKBest(k=2))
    model.fit(np.random.default_rng(0).normal(size=(90, 100)), y)
    assert [np.bincount(kept % 4).tolist() for kept in model.reducts_] == [[2, 2, 2, 2]] * 5


def test_parts_that_tell_nothing_neither_warn_nor_fail():
    table = np.random.default_rng(0).normal(size=(90, 50))
    table[:, 0] += 10 * y
    model = clone(MULTIVIEW).set_params(selector=SelectFpr(alpha=1e-6), alpha=0.1)
    assert model.fit(table, y).reducts_[0].tolist() == [0]
    table[:9, 1::2] = 0
    assert len(clone(MULTIVIEW).fit(table, GIVEN).reducts_) == 5


def test_a_sweep_gives_what_fitting_does():
    settings = [{"radius": 0.1}, {"radius": 0.3, "measure": "quality", "vote_neighbors": 1}]
    for setting, swept in zip(settings, MULTIVIEW.sweep(X, GIVEN, settings), strict=True):
        alone = clone(MULTIVIEW).set_params(**setting).fit(X, GIVEN)
        assert list(map(list, swept.reducts_)) == list(map(list, alone.reducts_))
        assert_array_equal(swept.predict_proba(counts(2)), alone.predict_proba(counts(2)))


@pytest.mark.parametrize(
    "setting", [{"estimator": "1nn"}, {"reduce": False}, {"labeling": "strict"}, {"n_groups": 1}]
)
def test_the_papers_parameters_still_act(setting):
    noise = np.random.default_rng(0).normal(size=(90, 60))
    usual, changed = clone(SUBSPACE), clone(SUBSPACE).set_params(**setting)
    shares = [model.fit(noise, GIVEN).label_distributions_ for model in (usual, changed)]
    assert np.abs(shares[0] - shares[1]).max() > 0.01


def test_ranks_are_centred_and_ties_share_one():
    table = np.array([[3.0, 0], [1, 0], [900, 0], [2, 5]])
    expected = (rankdata(table, axis=0) - 2.5) / 4 * np.sqrt(12)
    assert_allclose(NormalisedRanks.fit(table, 1)(table), expected)


def test_blank_rows_move_the_boundary_into_the_gap():
    line = np.r_[np.linspace(-3, -1, 40), np.linspace(1, 3, 40)][:, None]
    labels = parse_labels([0, *[None] * 39, 1, *[None] * 39])  # Midway between them is -1.
    mixture = fit_mixture(line, np.array([0]), labels, np.ones((80, 2)))
    assert_array_equal(mixture.shares(line).argmax(axis=1), np.arange(80) >= 40)
