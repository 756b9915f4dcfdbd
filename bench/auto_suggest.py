"""Suggested rows: which rows are added, who labels them, and the estimate afterwards.

It starts from 3 labels a class, and adds up to 20 rows in each of two rounds.
"""

import warnings

import numpy as np
import pandas as pd
from common import data_folder, few_label_draws, table_names

from fewlabel import AutoClassifier

ROUNDS, ROWS, DRAWS = 2, 20, 3
# By name: whether the rows are suggested, get the model's own guess, and are marked as targeted.
WAYS = {
    "random": (False, False, False),
    "suggested": (True, False, True),
    "suggested, unmarked": (True, False, False),
    "copied": (True, True, True),
    "copied, unmarked": (True, True, False),
}


def loop(X: np.ndarray, y: np.ndarray, first: np.ndarray, way: str) -> dict[str, float]:
    is_suggested, is_copied, is_marked = WAYS[way]
    given, random, n_rows = first.copy(), np.random.default_rng(0), min(ROWS, len(y) // 8)
    model = AutoClassifier().fit(X, given)
    for _ in range(ROUNDS):
        blank = np.flatnonzero(given < 0)
        rows = model.suggest(n_rows) if is_suggested else random.choice(blank, n_rows, False)
        given[rows] = (model.transduction_ if is_copied else y)[rows]
        model = AutoClassifier().fit(X, given, targeted=(given != first) & is_marked)
    accuracy, (low, high) = (
        np.mean((model.transduction_ == y)[given < 0]),
        model.assessment_.interval,
    )
    return {
        "accuracy": accuracy,
        "estimate": model.assessment_.accuracy,
        "width": high - low,
        "under the interval": accuracy < low,
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    folder = data_folder(__doc__)
    runs = pd.DataFrame(
        {"way": way, **loop(*draw, way)}
        for name in table_names(folder)
        for draw in few_label_draws(folder, name, [3] * DRAWS)
        for way in WAYS
    )
    print((100 * runs.groupby("way", sort=False).mean()).round(1))
