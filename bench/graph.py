"""Graph propagation: growth with the rows, and accuracy beside scikit-learn's."""

import sys
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from common import data_folder, few_per_class, fits_budget, load
from sklearn.datasets import make_blobs
from sklearn.preprocessing import scale
from sklearn.semi_supervised import LabelSpreading

from fewlabel import GraphPropagation

# Rows, columns and recall, and then the seconds and gigabytes allowed.
CASES = [
    (100_000, 10, 1, 5, 1),
    (1_000_000, 10, 1, 120, 4),
    (1_000_000, 10, 0.9, 20, 4),
    (10_000_000, 10, 0.9, 600, 20),
]


def blobs(rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    X, y = make_blobs(rows, columns, centers=10, cluster_std=4, random_state=0)
    return X, few_per_class(y, 5, seed=0)


def print_rival(folder: Path) -> None:
    print(f"{'':12} GraphPropagation LabelSpreading")
    for name in ("pendigits", "usps", "letter"):
        X, y = load(folder, name)
        X, given = scale(X), few_per_class(y, 5, seed=0)
        models = GraphPropagation(), LabelSpreading("knn", n_neighbors=10, n_jobs=-1)
        hits = [model.fit(X, given).transduction_ == y for model in models]
        print(f"{name:12}", *(f"{np.mean(hit[given < 0]):14.1%}" for hit in hits))


def main() -> bool:
    warnings.filterwarnings("ignore", "No label reaches")
    print_rival(data_folder(__doc__))
    holds = [
        fits_budget(
            f"{rows:,} x {columns}, recall {recall}",
            GraphPropagation(recall=recall),
            partial(blobs, rows, columns),
            *budget,
        )
        for rows, columns, recall, *budget in CASES
    ]
    return all(holds)


if __name__ == "__main__":
    sys.exit(not main())
