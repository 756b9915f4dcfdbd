"""Panels of ten against an F-test and logistic regression, on a third of the subjects.

Ten subjects a class are labelled. A table may have the arrays ``subject`` and ``batch``.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
from rivals import normalised
from sklearn.feature_selection import f_classif
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from fewlabel import Panel

SEARCHES = "ridge", "pearson", "reduct"


def trial(X: np.ndarray, y: np.ndarray, design: dict, seed: int) -> list[float]:
    random, subjects = np.random.default_rng(seed), design.get("groups", np.arange(len(y)))
    turns = random.permutation(subjects.max() + 1)[subjects]
    is_new = turns % 3 == 0
    most = min(10 * (y.max() + 1), int(0.4 * len(np.unique(subjects[~is_new]))))
    labelled = [turns[~is_new & (y == code)].min(initial=len(y)) for code in np.unique(y)]
    is_given = np.isin(turns, [*labelled, *np.unique(turns[~is_new])[:most]]) & ~is_new

    values = scale(normalised(X))  # The rival may read every column, to allow for depth.
    best = np.argsort(-np.nan_to_num(f_classif(values[is_given], y[is_given])[0], posinf=0))[:10]
    rival = LogisticRegression(max_iter=1000).fit(values[is_given][:, best], y[is_given])
    accuracies = [rival.score(values[is_new][:, best], y[is_new])]
    known = {name: column[~is_new] for name, column in design.items()}
    for search in SEARCHES:
        panel = Panel(10, search=search, random_state=seed)
        panel.fit(X[~is_new], np.where(is_given, y, -1)[~is_new], covariates=[], **known)
        accuracies.append(panel.score(X[is_new], y[is_new]))
    return accuracies


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="NAME.npz files, with X and y")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("names", nargs="+")
    options, means = parser.parse_args(), []
    warnings.simplefilter("ignore")
    print(f"{'':20}", *(f"{name:>8}" for name in ("F-test", *SEARCHES)))
    for name in options.names:
        table = dict(np.load(options.data / f"{name}.npz"))
        rows = np.random.default_rng(0).permutation(len(table["y"]))[:1000]
        keys = {"y": "y", "batch": "batch", "groups": "subject"}
        design = {
            ours: np.unique(table[key][rows], return_inverse=True)[1]
            for ours, key in keys.items()
            if key in table
        }
        X, y = table["X"][rows].astype(float), design.pop("y")
        X = X[:, ~np.isin(table.get("features", [""] * X.shape[1]), table.get("covariates", ["-"]))]
        X = np.where(np.isnan(X), np.nanmedian(X, axis=0), X)
        means.append(np.mean([trial(X, y, design, seed) for seed in range(options.seeds)], axis=0))
        print(f"{name:20}", *(f"{share:8.1%}" for share in means[-1]), flush=True)
    print(f"{'mean':20}", *(f"{share:8.1%}" for share in np.mean(means, axis=0)))
