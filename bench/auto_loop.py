"""The labelling loop: suggested rows against random ones, and the estimate after each.

It starts from 3 labels a class, and adds 10 rows in each of four rounds. It fails if the estimate
is over 6 points off after either, in the mean over the tables of each table's mean error.
"""

import sys
import warnings

import numpy as np
import pandas as pd
from common import data_folder, few_label_draws, table_names

from fewlabel import AutoClassifier

ROUNDS, ROWS, DRAWS = 4, 10, 3
MOST_OFF = 6


def loop(X: np.ndarray, y: np.ndarray, given: np.ndarray, is_suggested: bool) -> dict[str, float]:
    given, random = given.copy(), np.random.default_rng(0)
    n_rows = min(ROWS, len(y) // (4 * ROUNDS))
    for _ in range(ROUNDS):
        if is_suggested:
            rows = AutoClassifier().fit(X, given).suggest(n_rows)
        else:
            rows = random.choice(np.flatnonzero(given < 0), n_rows, replace=False)
        given[rows] = y[rows]
    model, blank = AutoClassifier().fit(X, given), given < 0
    accuracy = np.mean((model.transduction_ == y)[blank])
    return {
        "accuracy": 100 * accuracy,
        "estimate": 100 * model.assessment_.accuracy,
        "over 0.95": 100 * np.mean(model.label_distributions_[blank].max(axis=1) > 0.95),
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    folder = data_folder(__doc__)
    runs = pd.DataFrame(
        {"table": name, "rows": way, **loop(*draw, way == "suggested")}
        for name in table_names(folder)
        for draw in few_label_draws(folder, name, [3] * DRAWS)
        for way in ("suggested", "random")
    )
    tables = runs.groupby(["table", "rows"]).mean()
    tables["off"] = (tables["estimate"] - tables["accuracy"]).abs()
    print(tables.round(1).to_string(), (means := tables.groupby("rows").mean()).round(1), sep="\n")
    sys.exit(int(means["off"].max() > MOST_OFF))
