"""What is drawn from a long table goes by the rows' values, so their order does not matter."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import fewlabel as fl
from fewlabel._preprocessing import storage

random = np.random.default_rng(0)
KINDS = random.integers(4, size=2600)
NARROW = random.normal(size=(2600, 10)) + random.normal(size=(4, 10))[KINDS]
COUNTS = random.poisson(random.gamma(0.4, 2, 500) * random.gamma(20, 0.05, (4, 500))[KINDS]) * 1.0
BATCH = np.arange(2600) % 2
GIVEN = np.where(np.arange(2600) < 40, KINDS, -1)


@pytest.mark.parametrize(
    ("X", "given", "batch"),
    [
        (NARROW, GIVEN, None),
        (NARROW + 2 * BATCH[:, None], GIVEN, BATCH),
        (NARROW, np.where(np.arange(2600) < 2200, KINDS, -1), None),
        (NARROW, np.where(np.arange(2600) < 150, KINDS, -1), None),
        (COUNTS, GIVEN, None),
    ],
    ids=["narrow", "batches", "many labels", "pruned trees", "in blocks"],
)
def test_another_order_gives_the_same_confidence(X, given, batch, monkeypatch):
    monkeypatch.setattr(storage, "_FEWEST_SAMPLED", 2200)
    monkeypatch.setattr(storage, "_MOST_SAMPLED", 2200)
    order = np.random.default_rng(1).permutation(len(X))
    first, second = (
        fl.AutoClassifier().fit(X[rows], given[rows], batch=None if batch is None else batch[rows])
        for rows in (np.arange(len(X)), order)
    )
    assert_allclose(second.label_distributions_, first.label_distributions_[order], atol=0.01)
