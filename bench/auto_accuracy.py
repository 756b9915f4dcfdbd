"""The default classifier against two rivals: accuracy, calibration, and its suggestions.

The baseline is logistic regression on the standardised columns. The recipe is an analyst's.
"""

import numpy as np
import pandas as pd
from common import data_folder, few_label_draws, table_names
from rivals import components
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from fewlabel import AutoClassifier


def logistic_accuracy(X: np.ndarray, y: np.ndarray, blank: np.ndarray) -> float:
    return LogisticRegression(max_iter=1000).fit(X[~blank], y[~blank]).score(X[blank], y[blank])


def with_more_labels(X: np.ndarray, y: np.ndarray, given: np.ndarray, rows: np.ndarray) -> float:
    given = given.copy()
    given[rows] = y[rows]
    return np.mean((AutoClassifier().fit(X, given).transduction_ == y)[given < 0])


def measure(X: np.ndarray, y: np.ndarray, given: np.ndarray) -> dict[str, float]:
    blank, model = given < 0, AutoClassifier().fit(X, given)
    accuracy = np.mean(model.transduction_[blank] == y[blank])
    low, high = model.assessment_.interval
    n_more = min(max(5, 2 * len(model.classes_)), blank.sum() // 4)
    random_rows = np.flatnonzero(blank)[:n_more]  # The rows are shuffled.
    return {
        "accuracy": accuracy,
        "expected": model.assessment_.accuracy,
        "baseline": logistic_accuracy(scale(X), y, blank),
        "recipe": logistic_accuracy(components(X), y, blank),
        "covered": low <= accuracy <= high,
        "width": high - low,
        "suggested": with_more_labels(X, y, given, model.suggest(n_more)),
        "random": with_more_labels(X, y, given, random_rows),
    }


if __name__ == "__main__":
    folder, means = data_folder(__doc__), {}
    for name in table_names(folder):
        draws = few_label_draws(folder, name, [3, 10] * 5)
        means[name] = pd.DataFrame(measure(*draw) for draw in draws).mean()
    table = 100 * pd.DataFrame(means).T
    table["over baseline"] = table["accuracy"] - table["baseline"]
    table["over recipe"] = table["accuracy"] - table["recipe"]
    table["off"] = (table["accuracy"] - table["expected"]).abs()
    table.loc["mean"] = table.mean()
    print(table.round(1).to_string())
