import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.neighbors import NearestNeighbors

import fewlabel as fl
from fewlabel._auto.findings.base import FindingWarning
from fewlabel._base.labels import as_labels
from tables import few_of_each

WIDTH = 150
CENTRES = np.random.default_rng(0).normal(size=(4, WIDTH)) * 0.7


def batch_of(sizes, seed):
    """Its effect is larger than the classes' differences, and partly along one of them."""
    random, kinds = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    effect = (seed > 0) * (random.normal(size=WIDTH) + (CENTRES[1] - CENTRES[0]))
    return CENTRES[kinds] + effect + random.normal(size=(len(kinds), WIDTH)), kinds


def study(*sizes):
    tables, kinds = zip(*(batch_of(one, seed) for seed, one in enumerate(sizes)), strict=True)
    batch = np.repeat([f"run {number}" for number in range(len(sizes))], list(map(sum, sizes)))
    truth = np.concatenate(kinds)
    given = np.full(len(truth), -1)
    given[: len(kinds[0])] = few_of_each(kinds[0], 4)
    return np.vstack(tables), truth, given, batch


@pytest.mark.parametrize(
    "sizes",
    [([40, 40, 40], [40, 40, 40]), ([90, 15, 15], [10, 100, 30]), ([40, 40, 40], [70, 20, 0])],
)
def test_labels_reach_a_batch_without_any_whatever_its_mix(sizes):
    X, truth, given, batch = study(*sizes)
    model = fl.AutoClassifier().fit(X, given, batch=batch)
    assert np.mean(model.transduction_ == truth) > 0.97
    with warnings.catch_warnings(action="ignore", category=FindingWarning):
        untold = fl.AutoClassifier().fit(X, given)
    assert untold.assessment_.interval[0] < np.mean(untold.transduction_ == truth) < 0.97
    blank = (given < 0) & (batch == "run 0")
    found = model.predict_proba(X[blank], batch=batch[blank])
    assert_allclose(found, model.label_distributions_[blank], atol=1e-6)
    assert np.mean(model.predict(X, batch=batch) == model.transduction_) > 0.99
    assert np.mean(model.predict(X) == truth) > 0.95


def test_a_class_that_only_one_batch_holds_is_kept():
    X, truth, _, batch = study([40, 40, 40, 0], [40, 40, 0, 40])
    given = few_of_each(truth, 4)
    given[batch == "run 1"] = few_of_each(truth[batch == "run 1"], 2)
    assert np.mean(fl.AutoClassifier().fit(X, given, batch=batch).transduction_ == truth) > 0.97


def mixing(points, batch):
    """The share of each row's neighbours that are of another batch. It is a half at best."""
    neighbors = NearestNeighbors(n_neighbors=10).fit(points).kneighbors(return_distance=False)
    return np.mean(batch[neighbors] != batch[:, None])


def test_an_effect_that_differs_between_classes_is_removed_from_the_embedding(tmp_path):
    X, truth, given, batch = study([90, 90, 90, 0], [90, 90, 90, 90])
    by_class = 0.45 * np.random.default_rng(5).normal(size=(4, WIDTH))
    X += by_class[truth] * (batch == "run 1")[:, None]
    given[-2:] = 3
    given[270] = 0
    model = fl.AutoClassifier().fit(X, given, batch=batch)
    axes, shared = model.embedding_, truth < 3
    assert axes.shape == (len(X), 30)
    assert min(mixing(axes[truth == kind], batch[truth == kind]) for kind in range(3)) > 0.3
    assert mixing(axes, shared) < 0.01
    assert np.mean(model.transduction_ == truth) > 0.98
    fl.save(model, tmp_path / "model")
    loaded = fl.load(tmp_path / "model")
    assert_allclose(loaded.embedding_, axes)
    assert_allclose(loaded.predict_proba(X, batch=batch), model.predict_proba(X, batch=batch))


@pytest.mark.parametrize("n_donors", [2, 100])
def test_several_columns_name_a_batch_in_any_order(n_donors):
    """With many donors, each is too small to align, and the kit alone serves."""
    X, truth, given, kit = study([40, 40, 40], [40, 40, 40])
    design = pd.DataFrame({"kit": kit, "donor": np.arange(len(X)) % n_donors})
    if n_donors == 2:
        X += np.outer(design["donor"], np.random.default_rng(9).normal(size=WIDTH))
    model = fl.AutoClassifier().fit(X, given, batch=design)
    assert np.mean(model.transduction_ == truth) > 0.97
    assert mixing(model.embedding_, kit) > 0.3
    assert mixing(model.embedding_, design["donor"].to_numpy()) > 0.3
    found = model.predict_proba(X[:3], batch=design[["donor", "kit"]][:3])
    assert_allclose(found, model.predict_proba(X, batch=design)[:3], atol=0.05)
    if n_donors == 2:
        with pytest.warns(UserWarning, match="came from the columns 'donor', 'kit'"):
            model.predict(X, batch=design.to_numpy())


@pytest.mark.parametrize("n_known", [1, 2])
def test_a_new_batch_is_aligned_after_saving(tmp_path, n_known):
    X, _, given, batch = study(*[[40, 40, 40]] * n_known)
    fl.save(fl.AutoClassifier().fit(X, given, batch=batch if n_known > 1 else None), tmp_path / "m")
    new, truth = batch_of([60, 10, 20], 7)
    model = fl.load(tmp_path / "m")
    assert np.mean(model.predict(new, batch=["new"] * 90) == truth) > 0.95
    assert not model.is_unsupported(new, batch=["new"] * 90).any()


def test_a_row_with_many_gaps_is_not_taken_for_the_middle_class():
    random, truth = np.random.default_rng(0), np.arange(300) % 3
    signal = np.outer(truth - 1, random.choice([-1, 1], WIDTH))
    X, new = signal + random.normal(size=(2, 300, WIDTH))
    model = fl.AutoClassifier().fit(X, few_of_each(truth, 5))
    with pytest.warns(UserWarning, match="300 rows are unlike.* few gaps"):
        found = model.predict(np.where(np.arange(WIDTH) % 20 < 9, np.nan, new))
    assert np.mean(found == truth) > 0.98


@pytest.mark.parametrize("estimator", [fl.AutoClassifier(), fl.StableSelector(n_resamples=2)])
def test_a_class_that_coincides_with_its_batch_is_reported(estimator):
    X, truth, _, batch = study([60, 0], [0, 60])
    with pytest.warns(UserWarning, match="cannot be told apart: .* 'run 0' and in 'run 1'"):
        estimator.fit(X, few_of_each(truth, 4), batch=batch)


def test_a_batch_of_one_row_borrows_a_correction():
    X, truth, given, batch = study([40, 40, 40], [40, 40, 40])
    batch[120] = "alone"
    with pytest.warns(UserWarning, match="1 row got the correction"):
        model = fl.AutoClassifier().fit(X, given, batch=batch)
    assert model.findings_[0].rows.tolist() == [120]
    assert model.transduction_[120] == truth[120]


def test_a_batch_keeps_its_name_in_any_type():
    X, _, given, batch = study([40, 40, 40], [40, 40, 40])
    numbers = (batch == "run 1") + 1
    model = fl.AutoClassifier().fit(X, given, batch=pd.Categorical(numbers))
    expected = model.predict_proba(X[120:], batch=numbers[120:])
    for names in (numbers[120:] * 1.0, ["2"] * 120):
        assert_allclose(model.predict_proba(X[120:], batch=names), expected)


@pytest.mark.parametrize(
    ("batch", "cause"),
    [
        (["a"] * 7, r"each of the 120 rows of X, but its shape is \(7,\)"),
        ("run", "not its name"),
        (["a"] * 118 + [None, "a"], "missing for 1 row, first at position 118"),
        ([1.0] * 119 + [np.nan], "missing for 1 row"),
        (["a"] * 118 + [" ", ""], "missing for 2 rows"),
    ],
)
def test_a_bad_batch_names_its_cause(batch, cause):
    X, _, given, _ = study([40, 40, 40])
    with pytest.raises(ValueError, match=cause):
        fl.AutoClassifier().fit(X, given, batch=batch)


def test_the_selector_passes_over_features_that_only_follow_the_batch():
    random, batch = np.random.default_rng(0), np.arange(200) % 2
    truth = (random.random(200) < np.where(batch, 0.9, 0.1)).astype(int)
    X = random.normal(size=(200, 120))
    X[:, :5] += 1.5 * truth[:, None]
    X[:, 5:30] += 6 * batch[:, None]
    selector = fl.StableSelector(5, n_resamples=5)
    assert sorted(selector.fit(X, truth, batch=batch).selected_) == [0, 1, 2, 3, 4]
    assert selector.fit(X, truth).selected_.max() > 4


@pytest.mark.parametrize("priors", [{"a": 9, "b": 1}, [0.9, 0.1], pd.Series({"b": 1, "a": 9})])
def test_known_priors_set_the_shares(priors):
    truth = (np.arange(1000) % 10 == 0).astype(int)
    X = np.random.default_rng(0).normal(size=(1000, 4)) + 0.7 * truth[:, None]
    given = as_labels([{-1: None, 0: "a", 1: "b"}[code] for code in few_of_each(truth, 15)])
    model, plain = (fl.AutoClassifier(priors=one).fit(X, given) for one in (priors, None))
    blank = np.equal(given, None)
    assert model.label_distributions_[blank].mean(axis=0) == pytest.approx([0.9, 0.1], abs=0.05)
    right, before = (np.mean((one.predict(X) == "b") == truth) for one in (model, plain))
    assert right > max(before + 0.05, 0.87)
    assert model.assessment_.interval[0] < right < model.assessment_.interval[1]
    assert model.assessment_.chance_accuracy > 0.85


@pytest.mark.parametrize(
    ("priors", "cause"),
    [({0: 1, 1: 1, 2: 1, 7: 1}, "names 7, which no label does"), ({0: 1}, "each of the classes")],
)
def test_bad_priors_name_their_cause(priors, cause):
    X, _, given, _ = study([40, 40, 40])
    with pytest.raises(ValueError, match=cause):
        fl.AutoClassifier(priors=priors).fit(X, given)


def test_wrong_priors_are_reported():
    X, _, given, _ = study([100, 100, 100])
    with pytest.warns(UserWarning, match="priors give '0' 80% of the blank rows, but only 3"):
        model = fl.AutoClassifier(priors=[0.8, 0.1, 0.1]).fit(X, given)
    assert not model.accept(0.2)[given < 0].any()


@pytest.mark.parametrize("kind", range(3))
def test_a_batch_of_one_class_is_not_moved_onto_another(kind):
    random, truth = np.random.default_rng(kind), np.r_[np.arange(300) % 3, [kind] * 100]
    X, batch = 0.4 * CENTRES[truth] + random.normal(size=(400, WIDTH)), np.arange(400) // 300
    given = few_of_each(truth, 5)
    with pytest.warns(UserWarning, match="batch '1' get one class"):
        together = fl.AutoClassifier().fit(X, given, batch=batch).transduction_[300:]
    with pytest.warns(UserWarning, match="batch '1' get one class"):
        later = fl.AutoClassifier().fit(X[:300], given[:300]).predict(X[300:], batch=batch[300:])
    assert min(np.mean(together == kind), np.mean(later == kind)) > 0.9


def test_only_the_batch_that_coincides_with_a_class_stays_uncorrected():
    X, truth, given, batch = study([40, 40, 40], [40, 40, 40], [0, 0, 0, 10])
    given[-2:] = 3
    with pytest.warns(UserWarning, match="'run 0' and in 'run 2'"):
        model = fl.AutoClassifier().fit(X, given, batch=batch)
    assert np.mean(model.transduction_ == truth) > 0.97
    assert np.mean(model.predict(X, batch=batch) == truth) > 0.97
