"""The two yardsticks of every experiment, and the trial with a few labels a class."""

import time
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from common import few_per_class
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

import fewlabel as fl
from papers.runner import Record, Table, Unit


class Baseline(BaseEstimator):
    """Logistic regression on the rows whose label is not -1. All rows set the scale."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.scaler_ = StandardScaler().fit(X)
        self.model_ = LogisticRegression(max_iter=1000)
        self.model_.fit(self.scaler_.transform(X[y >= 0]), y[y >= 0])
        self.transduction_ = self.predict(X)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.model_.predict(self.scaler_.transform(X))


YARDSTICKS = {"`AutoClassifier`": fl.AutoClassifier(), "Baseline": Baseline()}


def label_blank_rows(model: Any, table: Table, per_class: int, seed: int) -> list[Record]:
    given, model = few_per_class(table.y, per_class, seed), clone(model)
    if "random_state" in model.get_params():
        model.set_params(random_state=seed)
    start = time.process_time()
    model.fit(table.X, given)
    seconds = time.process_time() - start
    hits = (model.transduction_ == table.y)[given < 0]
    return [{"accuracy": 100 * hits.mean(), "seconds": seconds}]


def few_label_units(
    models: Mapping[str, Any], tables: Sequence[Table], counts: Sequence[int], repeats: int
) -> list[Unit]:
    """Return a unit for each fit. Within a repeat, all models get the same labelled rows."""
    return [
        Unit(
            seed,
            {"table": table.name, "per_class": count, "method": method},
            label_blank_rows,
            (model, table, count, seed),
        )
        for seed in range(repeats)
        for table in tables
        for count in counts
        for method, model in {**models, **YARDSTICKS}.items()
    ]
