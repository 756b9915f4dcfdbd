"""The default classifier against the baseline: accuracy, calibration, and its suggestions."""

import numpy as np
import pandas as pd
from common import data_folder, few_label_draws, table_names
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from fewlabel import AutoClassifier


def with_more_labels(X: np.ndarray, y: np.ndarray, given: np.ndarray, rows: np.ndarray) -> float:
    given = given.copy()
    given[rows] = y[rows]
    return np.mean((AutoClassifier().fit(X, given).transduction_ == y)[given < 0])


def measure(X: np.ndarray, y: np.ndarray, given: np.ndarray) -> dict[str, float]:
    blank, scaled = given < 0, scale(X)
    model = AutoClassifier().fit(X, given)
    accuracy = np.mean(model.transduction_[blank] == y[blank])
    baseline = LogisticRegression(max_iter=1000).fit(scaled[~blank], y[~blank])
    low, high = model.assessment_.interval
    n_more = min(max(5, 2 * len(model.classes_)), blank.sum() // 4)
    random_rows = np.flatnonzero(blank)[:n_more]  # The rows are shuffled.
    return {
        "accuracy": accuracy,
        "expected": model.assessment_.accuracy,
        "baseline": baseline.score(scaled[blank], y[blank]),
        "expected baseline": model.assessment_.baseline_accuracy,
        "covered": low <= accuracy <= high,
        "width": high - low,
        "suggested": with_more_labels(X, y, given, model.suggest(n_more)),
        "random": with_more_labels(X, y, given, random_rows),
    }


if __name__ == "__main__":
    folder, means = data_folder(__doc__), {}
    for name in table_names(folder):
        means[name] = pd.DataFrame(
            measure(*draw) for draw in few_label_draws(folder, name, [3, 10] * 10)
        ).mean()
    table = 100 * pd.DataFrame(means).T
    table["gain"] = table["accuracy"] - table["baseline"]
    table["off"] = (table["accuracy"] - table["expected"]).abs()
    table["baseline off"] = (table["baseline"] - table["expected baseline"]).abs()
    table.loc["mean"] = table.mean()
    print(table.round(1).to_string())
