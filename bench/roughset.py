"""Reducts and the multi-view ensemble: speed, size limits and accuracy."""

import signal
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
from common import best_time, data_folder, fits_budget, load
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fewlabel import MultiViewReductEnsemble, NeighborhoodReduct, PartialLabelKNN
from fewlabel.evaluation import blur_labels

MEASURES = ("quality", "entropy", "discrimination")
WIDE = ["ALLAML", "GLIOMA", "Prostate_GE", "colon_continuous", "lymphoma", "SRBCT", "arcene"]


def very_wide_table() -> tuple[np.ndarray, np.ndarray]:
    y = np.arange(200) % 4
    X = np.random.default_rng(0).normal(size=(200, 50_000))
    X[:, :40] += y[:, None]
    return X, blur_labels(y, 0.25, random_state=0)


def print_speed(folder: Path) -> None:
    print(f"{'milliseconds for a reduct at radius 0.15':44}", *MEASURES)
    for name in ("colon", "ALLAML", "arcene", "madelon", "spambase", "letter"):
        X, y = load(folder, name)
        times = [best_time(partial(NeighborhoodReduct(kind).fit, X, y), 5) for kind in MEASURES]
        print(f"{name:20} {X.shape!s:23}", *(f"{1e3 * took:8.1f}" for took in times))


def print_accuracy(folder: Path) -> None:
    results: dict[str, list[float]] = {}
    for name in WIDE:
        X, y = load(folder, name)
        given = blur_labels(y, 0.25, random_state=0)
        exact = np.array([label is not None and len(label) == 1 for label in given])
        for train, test in KFold(5, shuffle=True, random_state=0).split(X):
            known = train[exact[train]]
            logistic = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
            models = {"logistic regression": logistic.fit(X[known], y[known])}
            for kind in MEASURES:
                single = make_pipeline(NeighborhoodReduct(kind), PartialLabelKNN())
                models[f"{kind}, one reduct"] = single.fit(X[train], given[train])
                models[f"{kind}, five"] = MultiViewReductEnsemble(kind).fit(X[train], given[train])
            for title, model in models.items():
                results.setdefault(title, []).append(model.score(X[test], y[test]))
    for title, scores in results.items():
        print(f"{title:44} {np.mean(scores):.1%}")


def interrupt_delay() -> float:
    """Return the longest wait for Ctrl-C, sent at several moments of a long fit."""
    rng = np.random.default_rng(0)
    X, y = rng.random((200_000, 100)), rng.integers(0, 2, 200_000)
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    delays = []
    for moment in (0.05, 0.2, 0.5, 1, 3):
        signal.setitimer(signal.ITIMER_REAL, moment)
        start = time.perf_counter()
        try:
            NeighborhoodReduct().fit(X, y)
        except KeyboardInterrupt:
            delays.append(time.perf_counter() - start - moment)
    return max(delays)


def main() -> bool:
    folder = data_folder(__doc__)
    shuttle = partial(load, folder, "shuttle")
    holds = [
        fits_budget(f"shuttle, {kind}", NeighborhoodReduct(kind, 0.04), shuttle, 30, 2)
        for kind in MEASURES
    ]
    holds.append(
        fits_budget("ensemble on 200 x 50,000", MultiViewReductEnsemble(), very_wide_table, 60, 2)
    )
    print_speed(folder)
    print_accuracy(folder)
    delay = interrupt_delay()
    print(f"{'longest wait for Ctrl-C':44} {delay:7.2f} s (of 1)")
    return all(holds) and delay <= 1


if __name__ == "__main__":
    sys.exit(not main())
