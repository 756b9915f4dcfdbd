"""Fit and apply every public estimator on a wide and a tall table, or profile some of them."""

import argparse
import cProfile
import pstats
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from common import best_time
from sklearn.base import BaseEstimator, is_classifier

import fewlabel
from fewlabel import baselines

# Rows, columns and labels. Every fourth label is ambiguous.
TABLES = {"wide": (200, 10_000, 40), "tall": (20_000, 30, 400)}
CLASSES = 4
MOST_ROWS = {"S3VM": 2000}  # It refits an SVM on all rows dozens of times.


def make_table(n_rows: int, n_columns: int, n_labels: int) -> tuple[np.ndarray, np.ndarray]:
    random = np.random.default_rng(0)
    y = np.arange(n_rows) % CLASSES
    X = random.normal(size=(n_rows, 20)) @ random.normal(size=(20, n_columns)) / 5
    X += random.normal(size=X.shape)
    X[:, :30] += random.normal(size=(CLASSES, 30))[y]
    candidates = y[:, None] == np.arange(CLASSES)
    ambiguous = np.arange(3 * n_labels // 4, n_labels)
    candidates[ambiguous, (y[ambiguous] + 1) % CLASSES] = True
    candidates[n_labels:] = True
    return X, candidates


def public_estimators() -> Iterator[Any]:
    for module in (fewlabel, baselines):
        for kind in (getattr(module, name) for name in module.__all__):
            if isinstance(kind, type) and issubclass(kind, BaseEstimator):
                seeded = "random_state" in kind().get_params()
                yield kind(random_state=0) if seeded else kind()


def time_use(estimator: Any, X: np.ndarray, y: np.ndarray, repeats: int) -> str:
    rows = slice(MOST_ROWS.get(type(estimator).__name__))
    X, y = X[rows], y[rows]
    fitting = best_time(lambda: estimator.fit(X, y), repeats)
    use = estimator.predict if is_classifier(estimator) else estimator.transform
    return f"{fitting:.3f}, {best_time(lambda: use(X), repeats):.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="the estimators (default: all)")
    parser.add_argument("--profile", action="store_true", help="list the costliest functions")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    tables = {name: make_table(*sizes) for name, sizes in TABLES.items()}
    print("| Seconds to fit, and to predict or transform | " + " | ".join(tables) + " |")
    for estimator in public_estimators():
        name = type(estimator).__name__
        if options.names and name not in options.names:
            continue
        if not options.profile:
            cells = [time_use(estimator, *table, repeats=2) for table in tables.values()]
            print(f"| `{name}` | " + " | ".join(cells) + " |", flush=True)
            continue
        for shape, table in tables.items():
            with cProfile.Profile() as profile:
                print(f"{name} on the {shape} table: {time_use(estimator, *table, repeats=1)}")
            pstats.Stats(profile).strip_dirs().sort_stats("tottime").print_stats(8)


if __name__ == "__main__":
    main()
