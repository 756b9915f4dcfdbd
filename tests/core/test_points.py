"""Covering and matching points, against their definitions."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from fewlabel import _core

SEEDS = st.integers(0, 10**6)


@given(SEEDS, st.integers(0, 10), st.integers(0, 12))
def test_each_choice_covers_the_most_weight(seed, n_known, count):
    rng = np.random.default_rng(seed)
    points, weights = rng.normal(size=(rng.integers(11, 40), 3)), rng.random(40)
    known, distances = np.arange(len(points)) < n_known, cdist(points, points, "sqeuclidean")
    width = distances[n_known:, :n_known].min(axis=1).mean() if n_known else distances.mean()
    likeness, weights = np.exp(-distances / width), weights[: len(points)]

    def covered(rows):
        return (weights * likeness[rows].max(axis=0))[n_known:].sum()

    found = _core.cover_weights(points, weights, known, count).tolist()
    assert len(set(found) - set(range(n_known))) == min(count, len(points) - n_known)
    for step, row in enumerate(found):
        before = [*range(n_known), *found[:step]]
        best = max(covered([*before, other]) for other in range(n_known, len(points)))
        assert covered([*before, row]) >= best - 1e-9


def test_nothing_is_chosen_when_every_row_is_known():
    assert len(_core.cover_weights(np.eye(3), np.ones(3), np.ones(3, dtype=bool), 2)) == 0


@given(SEEDS, st.integers(1, 5), st.integers(1, 4), st.integers(1, 3))
def test_a_match_moves_by_its_mutual_neighbours(seed, k, rounds, threads):
    rng = np.random.default_rng(seed)
    points, targets = (rng.normal(at, size=(rng.integers(5, 60), 4)) for at in (0, 1))
    shift = start = rng.normal(size=4)
    for _ in range(rounds):
        distances = cdist(points + shift, targets, "sqeuclidean")
        outward, inward = (distances.argsort(axis).argsort(axis) < k for axis in (1, 0))
        ours, theirs = np.nonzero(outward & inward)
        misfits = distances[ours, theirs]
        weights = 1 / (1 + (misfits / (2 * np.median(misfits))) ** 2)
        shift = weights @ (targets[theirs] - points[ours]) / weights.sum()
    gap, gap_back, *pairs, found = _core.match_points(points, targets, start, k, rounds, threads)
    order = np.lexsort(pairs[::-1])
    assert_array_equal(np.array(pairs)[:, order], [ours, theirs])
    assert_allclose(found[order], weights / weights.sum())
    assert_allclose([gap, gap_back], [distances.min(axis=axis).mean() for axis in (1, 0)])
