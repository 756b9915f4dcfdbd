"""The error model alone, on scores whose true sharpness is known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax

from fewlabel._auto.trust import error_model
from fewlabel._auto.trust.decisions import Predictions, label_sets
from fewlabel._auto.trust.error_model import DRAWS, SLIPS, ErrorModel, traits_of_fit
from fewlabel._auto.trust.support import RowSupport


@pytest.fixture(autouse=True)
def no_row_effects(monkeypatch):
    monkeypatch.setattr(error_model, "ROW_EFFECTS", {})


def world(random, n_rows, sharpness, n_classes=4):
    """Return scores, and classes that are drawn from them."""
    scores = random.normal(0, 0.7, (n_rows, n_classes))
    scores[np.arange(n_rows), random.integers(n_classes, size=n_rows)] += random.uniform(
        0, 8, n_rows
    )
    return scores, (sharpness * scores + random.gumbel(size=scores.shape)).argmax(axis=1)


def fitted(scores, labels, worth=1.0):
    candidates = labels if labels.ndim == 2 else np.eye(scores.shape[1], dtype=bool)[labels]
    tests = error_model.Tests(scores, candidates, np.full(len(scores), worth), {})
    return ErrorModel.fit(tests, traits_of_fit(scores, tests, len(scores), 1.0, False))


def known(sharpness, n_classes=4):
    return ErrorModel(
        np.full(DRAWS, sharpness), 0.01, np.zeros(n_classes), {}, np.arange(n_classes)
    )


def predictions(model, scores, unnamed=0.0, untested=0.0, subjects=None):
    ones = np.ones(len(scores))
    return Predictions(
        model,
        scores,
        RowSupport(unnamed * ones, untested * ones, ones < 0, ones < 0, {}, ones < 0),
        subjects,
    )


@pytest.mark.parametrize("sharpness", [0.1, 0.5, 1.2])
def test_many_tests_find_the_sharpness(sharpness):
    model = fitted(*world(np.random.default_rng(0), 1500, sharpness))
    low, high = np.quantile(model.sharpness, [0.05, 0.95])
    assert low < sharpness < high
    assert np.median(model.sharpness) == pytest.approx(sharpness, rel=0.15, abs=0.15)


def test_fewer_tests_leave_more_doubt_and_unfair_ones_teach_nothing():
    scores, labels = world(np.random.default_rng(0), 300, 1)
    spreads = [np.log(fitted(scores, labels, worth).sharpness).std() for worth in (1, 0.05, 0)]
    assert spreads == sorted(spreads)
    assert_array_equal(
        fitted(scores, labels, 0).sharpness, fitted(scores, labels[::-1], 0).sharpness
    )


@pytest.mark.parametrize("n_tests", [15, 100])
def test_promises_hold_in_nine_worlds_of_ten(n_tests, monkeypatch):
    """The worlds are drawn from the model's prior."""
    monkeypatch.setattr(error_model, "CENTRE", {"always": -0.2})
    monkeypatch.setattr(error_model, "LEAST_WIDTH", 0.2)
    monkeypatch.setattr(error_model, "LOG_WIDTH", {"always": np.log(0.1)})
    random, taken, broken, inside = np.random.default_rng(n_tests), [], [], []
    for _ in range(100):
        sharpness = np.exp(random.normal(-0.2, 0.3) if random.random() < 0.8 else -2.5)
        scores, truth = world(random, n_tests + 300, sharpness)
        found = predictions(fitted(scores[:n_tests], truth[:n_tests]), scores[n_tests:])
        wrong, accepted = found.codes != truth[n_tests:], found.least_errors() <= 0.1
        low, high = np.quantile(found.wrong.mean(axis=1), [0.05, 0.95])
        inside.append(low <= wrong.mean() <= high)
        taken.append(accepted.mean())
        broken += [wrong[accepted].mean() > 0.1] if accepted.any() else []
    assert np.mean(taken) > 0.25
    assert np.mean(broken) <= 0.13
    assert np.mean(inside) >= 0.85


def test_with_a_known_sharpness_the_promise_is_used_up():
    random, broken = np.random.default_rng(0), []
    scores = world(random, 400, 1)[0]
    found = predictions(known(1), scores)
    accepted = found.least_errors() <= 0.05
    for _ in range(500):
        truth = (scores + random.gumbel(size=scores.shape)).argmax(axis=1)
        broken.append(np.mean((found.codes != truth)[accepted]) > 0.05)
    assert 0.02 < np.mean(broken) <= 0.12


@given(st.integers(0, 999), st.integers(1, 30), st.integers(2, 5))
def test_chances_and_draws_are_the_formula(seed, n_rows, n_classes):
    random = np.random.default_rng(seed)
    scores, offsets, trait = (
        random.normal(size=size) for size in [(n_rows, n_classes), n_classes, n_rows]
    )
    model = ErrorModel(np.full(DRAWS, 1.7), 0.01, offsets, {"trait": 0.5}, np.arange(len(offsets)))
    expected = softmax(1.7 * np.exp(0.5 * trait)[:, None] * scores + offsets, axis=1)
    assert_allclose(model.chances(scores, {"trait": trait}), expected)
    unnamed, codes = random.integers(5, size=n_rows) / 4, expected.argmax(axis=1)
    draws = model.draws(
        scores,
        RowSupport(unnamed, 0 * trait, trait > 9, trait > 9, {"trait": trait}, trait > 9),
        codes,
    )
    assert_allclose(draws.mean(axis=0), (1 - SLIPS) * (1 - unnamed) * expected.max(axis=1))


@given(st.integers(0, 999), st.integers(1, 40))
def test_a_surer_row_is_accepted_first_and_copies_together(seed, n_rows):
    random = np.random.default_rng(seed)
    scores = world(random, 12, 1)[0][random.integers(12, size=n_rows)]
    found = predictions(known(1), scores)
    errors, sure = found.least_errors(), found.chances.max(axis=1)
    assert ((errors[:, None] <= errors) | (sure[:, None] < sure)).all()
    assert_array_equal(np.isinf(errors), sure <= 0.5)
    assert_array_equal(predictions(known(1), scores[::-1]).least_errors(), errors[::-1])


def test_a_sample_stands_for_many_rows():
    scores = world(np.random.default_rng(0), 2000, 1)[0]
    few, many = (predictions(known(1), np.tile(scores, (n, 1))).least_errors() for n in (1, 10))
    assert np.mean(many <= 0.05) == pytest.approx(np.mean(few <= 0.05), abs=0.01)


def test_rows_of_one_subject_share_their_luck():
    scores = np.tile([3.9, 0.0], (300, 1))  # One in fifty is wrong.
    taken = [
        np.mean(
            predictions(known(1, 2), scores, subjects=np.arange(300) % n).least_errors() <= 0.05
        )
        for n in (300, 10)
    ]
    assert taken == [1, 0]


@pytest.mark.parametrize("risk", ["unnamed", "untested"])
def test_a_risk_that_rows_share_counts_whole_once_it_is_over_a_tenth(risk):
    scores = np.tile([12.0, 0, 0, 0], (100, 1))
    small, large = (predictions(known(1), scores, **{risk: size}) for size in (0.02, 0.12))
    assert (small.least_errors() <= 0.05).all()
    assert (large.least_errors() > 0.3).all()


@pytest.mark.parametrize("share", [0, 0.1])
def test_wrong_labels_are_counted_and_named(share):
    random = np.random.default_rng(0)
    labels = random.integers(8, size=400)
    scores, is_wrong = (
        random.normal(size=(400, 8)) + 8 * np.eye(8)[labels],
        random.random(400) < share,
    )
    labels = np.where(is_wrong, (labels + random.integers(1, 8, 400)) % 8, labels)
    model = fitted(scores, labels)
    assert model.wrong_labels == pytest.approx(share, abs=0.04)
    assert (
        np.mean((model.doubt(scores, {}, np.eye(8, dtype=bool)[labels]) > 0.5) == is_wrong) > 0.98
    )


def test_a_hit_among_candidates_says_less_than_an_exact_one():
    scores = world(np.random.default_rng(0), 60, 1)[0]
    best = np.eye(4, dtype=bool)[scores.argmax(axis=1)]
    exact, ambiguous = (fitted(scores, held) for held in (best, best | np.roll(best, 1, axis=1)))
    assert np.quantile(ambiguous.sharpness, 0.1) < np.quantile(exact.sharpness, 0.1)


def as_tests(scores, labels):
    candidates = np.eye(scores.shape[1], dtype=bool)[labels]
    return error_model.Tests(scores, candidates, np.ones(len(scores)), {})


def test_offsets_give_known_priors():
    scores, labels = world(np.random.default_rng(0), 500, 1)
    tests, priors = as_tests(scores[:20], labels[:20]), np.array([0.4, 0.3, 0.2, 0.1])
    model = known(0.5).with_shares(scores, {}, tests, np.full(4, 5.0), priors)[0]
    assert_allclose(model.chances(scores, {}).mean(axis=0), priors, atol=0.005)


@pytest.mark.parametrize(("n_blank", "priors"), [(500, None), (10, np.array([0.45, 0.45, 0.1]))])
def test_a_class_with_one_label_in_thousands_does_not_win_the_other_rows(n_blank, priors):
    labels = np.arange(2000) % 2
    scores = np.array([[4.0, 1, 0], [1, 4, 0]])[labels]  # The third class keeps 1.7%.
    counts, blank = np.array([1000.0, 1000, 1]), scores[:n_blank]
    model = known(1.0, 3).with_shares(blank, {}, as_tests(scores, labels), counts, priors)[0]
    assert_array_equal(model.chances(blank, {}).argmax(axis=1), labels[:n_blank])


@given(st.integers(0, 999), st.floats(0.3, 0.99))
def test_sets_are_the_smallest_that_cover(seed, coverage):
    shown = np.random.default_rng(seed).dirichlet(np.ones(4), 9)
    expected, chances = shown == shown.max(axis=1, keepdims=True), shown.copy()
    for row, is_best in zip(chances, expected, strict=True):
        row[~is_best] = row[~is_best].sum() * softmax(
            error_model.SHARPER_TAIL * np.log(row[~is_best])
        )
    while chances[expected].sum() < 9 * coverage:
        expected.flat[np.where(expected, -1, chances).argmax()] = True
    assert_array_equal(label_sets(shown, np.zeros(9, bool), coverage), expected)
