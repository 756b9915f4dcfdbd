"""Accuracy on the blank rows of each classifier, its ablations and its rivals."""

import warnings
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from common import data_folder, few_per_class, load
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

import fewlabel as fl
from fewlabel import baselines

NARROW = ["wbc", "vote", "heart", "ionosphere", "german", "monk1"]
WIDE = ["ALLAML", "GLIOMA", "Prostate_GE", "colon_continuous", "SRBCT", "arcene", "warpPIE10P"]
DRAWS = 5


def classifiers() -> dict[str, Any]:
    off = dict.fromkeys(["per_class", "accumulate", "average", "class_mass"], False)
    rules = "harmonic", "consistency", "poisson"
    found = {
        "logistic regression": LogisticRegression(max_iter=1000),
        **{rule: fl.GraphPropagation(rule, class_mass=True) for rule in rules},
        "harmonic, 30 neighbours": fl.GraphPropagation(n_neighbors=30, class_mass=True),
        "metric": fl.MetricPropagation(class_mass=True),
        "metric, literal": fl.MetricPropagation(graph="softmax", blend=1, ridge=1e-6, **off),
        "subspace": fl.SafeSubspaceEnsemble(),
        "subspace, 1nn": fl.SafeSubspaceEnsemble("1nn"),
        "tri-training": baselines.TriTraining(),
        "co-forest": baselines.CoForest(),
    }
    if find_spec("sslearn"):
        from sslearn import wrapper

        found["sslearn tri-training"] = wrapper.TriTraining(LogisticRegression(max_iter=1000))
        found["sslearn co-forest"] = wrapper.CoForest()
    return found


def accuracy(model: Any, X: np.ndarray, y: np.ndarray, seed: int) -> float:
    given, model = few_per_class(y, 3, seed), clone(model)
    blank = given < 0
    if "random_state" in model.get_params():
        model.set_params(random_state=seed)
    if isinstance(model, LogisticRegression):
        return model.fit(X[~blank], y[~blank]).score(X[blank], y[blank])
    model.fit(X, given)
    found = (
        model.transduction_[blank] if hasattr(model, "transduction_") else model.predict(X[blank])
    )
    return np.mean(found == y[blank])


def mean_accuracy(model: Any, folder: Path, names: list[str]) -> float:
    tables = [load(folder, name) for name in names]
    return np.mean([accuracy(model, scale(X), y, seed) for X, y in tables for seed in range(DRAWS)])


def main() -> None:
    folder = data_folder(__doc__)
    warnings.simplefilter("ignore")
    print(f"{'three labels a class':26} narrow   wide")
    for title, model in classifiers().items():
        cells = (f"{mean_accuracy(model, folder, names):6.1%}" for names in (NARROW, WIDE))
        print(f"{title:26}", *cells, flush=True)


if __name__ == "__main__":
    main()
