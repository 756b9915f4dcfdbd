"""Reducts and the multi-view ensemble: speed and size limits."""

import signal
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
from common import best_time, data_folder, fits_budget, load

from fewlabel import MultiViewReductEnsemble, NeighborhoodReduct
from fewlabel.evaluation import blur_labels

MEASURES = ("quality", "entropy", "discrimination")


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
    delay = interrupt_delay()
    print(f"{'longest wait for Ctrl-C':44} {delay:7.2f} s (of 1)")
    return all(holds) and delay <= 1


if __name__ == "__main__":
    sys.exit(not main())
