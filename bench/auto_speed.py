"""Time and memory of the default classifier and selector, on generated tables."""

import sys
from functools import partial

import numpy as np
from common import best_time, fits_budget

from fewlabel import AutoClassifier, StableSelector


def table(n_rows: int, n_columns: int, n_labels: int) -> tuple[np.ndarray, np.ndarray]:
    random = np.random.default_rng(0)
    y = np.arange(n_rows) % 5
    X = random.normal(size=(5, n_columns))[y] / n_columns**0.25
    X += random.normal(size=X.shape)
    return X, np.where(np.arange(n_rows) < n_labels, y, -1)


CASES = [
    (AutoClassifier(), (200, 10_000, 40), 2),
    (AutoClassifier(), (1_500, 250, 100), 2),
    (AutoClassifier(), (100_000, 50, 500), 60),
    (AutoClassifier(), (1_500, 250, 1_500), 60),
    (AutoClassifier(), (100_000, 50, 50_000), 60),
    (StableSelector(), (200, 10_000, 40), 60),
    (StableSelector(), (100_000, 50, 500), 60),
]

if __name__ == "__main__":
    name = "{} {:,} x {:,}, {:,} labels".format
    held = [
        fits_budget(name(type(model).__name__, *size), model, partial(table, *size), seconds, 3)
        for model, size, seconds in CASES
    ]
    X, y = table(2_000, 5_000, 100)
    model = AutoClassifier().fit(X, y)
    seconds = best_time(lambda: model.predict(X[:1]), 20)
    print(f"One new row for a model of 2,000 x 5,000: {1000 * seconds:.1f} ms (of 20)")
    sys.exit(not all(held) or seconds > 0.02)
