"""The labelling loop: the answers that a proof of 5% takes, its true error, and a round's time.

It fails if a usual round takes over half a second on 2,000 rows, or over 3 s on 100,000.
"""

import argparse
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from common import load
from sklearn.datasets import make_blobs

from fewlabel import LabellingLoop

ROWS_OF_A_ROUND = 20


def play(X: np.ndarray, y: np.ndarray, seed: int) -> dict[str, float]:
    start = time.perf_counter()
    loop, seconds, forecasts = LabellingLoop(X, random_state=seed), [], []
    preparation = time.perf_counter() - start
    while not loop.done:
        start, rows = time.perf_counter(), loop.ask(ROWS_OF_A_ROUND)
        loop.tell(rows, y[rows])
        seconds.append(time.perf_counter() - start)
        forecasts.append(loop.n_answers + loop.answers_left)
    return {
        "answers": loop.n_answers,
        "forecast at 60": forecasts[:3][-1],
        "wrong, %": 100 * np.mean(loop.labels != y),
        "start, s": preparation,
        "usual round, s": np.median(seconds),
        "slowest, s": max(seconds),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="NAME.npz files, with X and y")
    parser.add_argument("names", nargs="*", help="tables in that folder, each cut to 2,000 rows")
    options, found, limits = parser.parse_args(), {}, {}
    for name in options.names:
        X, y = load(options.data, name)
        rows = np.random.default_rng(0).permutation(len(y))[:2000]
        found[name] = pd.DataFrame(play(X[rows], y[rows], seed) for seed in range(3)).mean()
    for n_rows, limit in (2_000, 0.5), (100_000, 3):
        table = make_blobs(n_rows, 200, centers=10, cluster_std=20, random_state=0)
        found[name := f"{n_rows:,} x 200, generated"], limits[name] = play(*table, 0), limit
    print((table := pd.DataFrame(found).T).round(2).to_string())
    sys.exit(any(table["usual round, s"] > [limits.get(name, 0.5) for name in table.index]))
