"""The labelling loop: the answers that a proof of 5% takes, its true error, and a round's time.

The rival teaches the recipe the rows that it is least sure of, and then proves the result as in
Candès, Ilyas and Zrnic, "Probably Approximately Correct Labels".

It fails if a usual round takes over half a second on 2,000 rows, or over 3 s on 100,000.
"""

import argparse
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from common import load
from rivals import components
from scipy.stats import gmean, hypergeom
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import pairwise_distances_argmin

from fewlabel import LabellingLoop

ROWS_OF_A_ROUND = 20
MAX_ERROR, CONFIDENCE = 0.05, 0.9  # The loop's defaults.


def answers_of_proof(errs: np.ndarray, n_rows: int, n_sampled: int, seed: int) -> int:
    """Sample the blank rows, accept the surest as far as the sample allows, and ask the rest.

    ``errs`` marks the wrong guesses among the blank rows, from the surest one on.
    """
    is_sampled = np.zeros(len(errs), dtype=bool)
    is_sampled[np.random.default_rng(seed).choice(len(errs), n_sampled, replace=False)] = True
    found = (errs & is_sampled).cumsum()
    too_many = (found + int(MAX_ERROR * n_rows) + 1).clip(max=len(errs))
    is_unproven = hypergeom.cdf(found, len(errs), too_many, n_sampled) > 1 - CONFIDENCE
    return n_sampled + int(np.sum(np.logical_or.accumulate(is_unproven) & ~is_sampled))


def rivals_answers(points: np.ndarray, y: np.ndarray, seed: int) -> list[float]:
    """Return the answers in all, for each of 8 lengths of teaching and 4 sizes of sample."""
    centres = KMeans(ROWS_OF_A_ROUND, n_init=1, random_state=seed).fit(points).cluster_centers_
    taught, totals = np.unique(pairwise_distances_argmin(centres, points)), []
    for turn in range(24):
        model = LogisticRegression(max_iter=1000).fit(points[taught], y[taught])
        blank = np.delete(np.arange(len(y)), taught)
        margins = np.diff(np.sort(model.predict_proba(points[blank]))[:, -2:])[:, 0]
        blank = blank[np.argsort(-margins)]
        errs = model.predict(points[blank]) != y[blank]
        for size in (50, 100, 200, 300) if turn % 3 == 2 else ():
            proofs = [answers_of_proof(errs, len(y), size, draw) for draw in range(10)]
            totals.append(len(taught) + np.mean(proofs))
        taught = np.r_[taught, blank[-ROWS_OF_A_ROUND:]]
    return totals


def compare(path: Path) -> pd.Series:
    """The table may have the array ``batch``, which only the loop is given."""
    X, y = load(path.parent, path.stem)
    rows = np.random.default_rng(0).permutation(len(y))[:2000]
    X, y, batch = X[rows], y[rows], np.load(path).get("batch")
    batch = None if batch is None else batch[rows]
    means = pd.DataFrame(play(X, y, seed, batch) for seed in range(3)).mean()
    points = components(X)
    means["rival"] = np.mean([rivals_answers(points, y, seed) for seed in range(3)], axis=0).min()
    return means


def play(
    X: np.ndarray, y: np.ndarray, seed: int, batch: np.ndarray | None = None
) -> dict[str, float]:
    start = time.perf_counter()
    loop, seconds, forecasts = LabellingLoop(X, batch=batch, random_state=seed), [], []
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
    options, limits = parser.parse_args(), {}
    found = {name: compare(options.data / f"{name}.npz") for name in options.names}
    if ratios := [means["answers"] / means["rival"] for means in found.values()]:
        print(f"The loop takes {gmean(ratios):.2f} of the rival's answers.")
    for n_rows, limit in (2_000, 0.5), (100_000, 3):
        table = make_blobs(n_rows, 200, centers=10, cluster_std=20, random_state=0)
        found[name := f"{n_rows:,} x 200, generated"], limits[name] = play(*table, 0), limit
    print((table := pd.DataFrame(found).T).round(2).to_string())
    sys.exit(any(table["usual round, s"] > [limits.get(name, 0.5) for name in table.index]))
