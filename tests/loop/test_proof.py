"""The proof against naive oracles, and by simulation with a model that is confidently wrong."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fewlabel._auto.hints.named_sets import NamedSets
from fewlabel._auto.labelling.progress import Progress, Round
from fewlabel._auto.labelling.proof import Proof, draw_checks

CLASSES = np.arange(2)


@given(st.integers(0, 2**32 - 1))
def test_the_bound_is_the_worst_of_all_labellings_that_are_not_refuted(seed):
    random = np.random.default_rng(seed)
    evidence, codes = random.uniform(-0.8, 1.5, (5, 3)), random.integers(0, 3, 5)
    held = (random.random((5, 3)) < 0.7) | (np.arange(3) == codes[:, None])
    evidence -= np.maximum(evidence.min(axis=1, where=held, initial=9), 0)[:, None]
    truths = [np.array(one) for one in product(*map(np.flatnonzero, held))]
    standing = [one for one in truths if evidence[range(5), one].sum() < -np.log(0.1)]
    proof = Proof.of(evidence, held, held, codes, 0.1)
    order = np.argsort(-proof.costs)
    expected = np.max([np.cumsum((one != codes)[order]) for one in standing], axis=0)
    assert proof.most_wrong(order).tolist() == expected.tolist()
    assert proof.most_wrong()[-1] == expected[-1]


@pytest.mark.parametrize("n_wrong", [[1, 0, 0, 0, 0], [1, 0, 2, 0, 1], [0, 1, 1, 3, 0]])
def test_the_bets_against_the_truth_win_nothing_on_average(n_wrong):
    rates, sizes, random = (
        np.array([1.0, 3, 2, 2.5, 0.6]),
        np.array([1, 1, 2, 3, 1]),
        np.random.default_rng(0),
    )
    wealth = [np.exp(draw_checks(rates, sizes, 0.4, 3, random)[1] @ n_wrong) for _ in range(6000)]
    assert 0.85 < np.mean(wealth) < 1 + 3 * np.std(wealth) / np.sqrt(len(wealth))


def unlabelled(n_rows):
    progress = Progress.start(NamedSets.read([None] * n_rows, None, "y"), CLASSES, None)
    return progress.with_labels(np.zeros(n_rows, dtype=int), np.zeros(n_rows))


def checked(progress, rates, stake, count, answer, random):
    rows = np.flatnonzero(progress.is_open)
    drawn, won = draw_checks(rates[rows], np.ones(len(rows)), stake, count, random)
    gains = np.zeros(len(rates))
    gains[rows] = won
    progress = replace(progress, round=Round(rows[drawn], progress.codes, gains))
    return told(progress, rows[drawn], answer(rows[drawn]))


def told(progress, rows, answers):
    named = NamedSets.read(answers, None, "answers")
    return progress.with_answers(np.array(rows), named, np.arange(len(progress.codes)))


def bound(progress, confidence=0.9):
    return progress.proof(confidence).most_wrong()[-1]


@pytest.mark.parametrize("changes_labels", [False, True])
def test_the_bound_holds_at_all_times_though_the_model_is_surest_where_it_is_wrong(changes_labels):
    truth = (np.arange(300) < 24).astype(int)
    rates, n_broken = np.where(np.arange(300) < 200, 1.0, 4.0), 0
    for seed in range(200):
        progress, random, is_broken = unlabelled(300), np.random.default_rng(seed), False
        for _ in range(8):
            progress = checked(progress, rates, 0.7, 12, truth.__getitem__, random)
            if changes_labels:
                codes = progress.codes ^ (random.random(300) < 0.003)
                progress = progress.with_labels(codes, progress.doubts)
            is_broken |= bound(progress, 0.7) < np.sum(progress.codes != truth)
        n_broken += is_broken
    # Nor is it needlessly timid.
    assert 10 < n_broken <= 0.3 * 200


def test_a_faultless_model_needs_about_45_checks():
    random, rates = np.random.default_rng(0), np.ones(2000)
    bounds = [
        bound(checked(unlabelled(2000), rates, 0.999, count, np.zeros_like, random))
        for count in (43, 46)
    ]
    assert bounds[0] > 100 >= bounds[1]


def test_cannot_tell_and_corrections_never_flatter():
    def after(first_answer):
        def answer(rows):
            return [first_answer, *[0] * (len(rows) - 1)]

        return checked(unlabelled(1000), np.ones(1000), 0.8, 80, answer, np.random.default_rng(0))

    right, wrong, unsure = after(0), after(1), after(None)
    (row,) = np.flatnonzero(wrong.codes)
    assert bound(right) < bound(wrong) < bound(unsure)
    assert bound(told(wrong, [row], [0])) == bound(wrong) == bound(told(right, [row], [1]))
    assert bound(told(unsure, [row], [0])) == bound(wrong)
    assert bound(after({0, 1})) == bound(unsure)
    for first in right, wrong:
        taken_back = told(first, [row], [None])
        assert bound(taken_back) == bound(unsure)
        assert bound(told(taken_back, [row], [0])) == bound(first)
        assert bound(told(taken_back, [row], [1])) == bound(wrong)


def test_a_round_proves_nothing_while_an_answer_is_held_back():
    gains, rows = np.full(100, 0.5), np.arange(10)
    progress = replace(unlabelled(100), round=Round(rows, np.zeros(100, dtype=int), gains))
    progress = told(progress, rows[:9], [0] * 9)
    assert bound(progress) == 91
    assert bound(told(progress, [9], [0])) == 4


def test_a_new_class_keeps_the_evidence_against_unnamed_ones():
    progress = checked(
        unlabelled(500), np.ones(500), 0.8, 60, np.zeros_like, np.random.default_rng(0)
    )
    wider = progress.with_classes(np.array([-5, 0, 1, 7]))
    assert bound(wider) == bound(progress) < 30
    assert set(wider.classes[wider.codes]) == {0}
