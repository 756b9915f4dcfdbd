"""How many times as fast as its rivals fewlabel is, in one run. The two take turns.

The part "graphs" needs the packages graphlearning and annoy.
"""

import argparse
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import rivals
from common import best_time, few_per_class, load, mixed_cells
from scipy import sparse
from scipy.stats import gmean
from sklearn.datasets import make_blobs
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.preprocessing import scale
from sklearn.semi_supervised import LabelSpreading

import fewlabel as fl

Job = Callable[[], Any]
Race = tuple[str, Job, dict[str, Job]]  # Its title, our job, and the rivals' by name.
RADII = {"quality": 0.08, "entropy": 0.2, "discrimination": 0.32}


def default_labels(X: Any, given: np.ndarray) -> np.ndarray:
    return fl.AutoClassifier().fit(X, given).transduction_


def reducts(folder: Path) -> Iterator[Race]:
    for name in "ALLAML", "colon", "SRBCT", "warpPIE10P", "arcene", "madelon", "spambase":
        X, y = load(folder, name)
        rows = np.random.default_rng(0).permutation(len(y))[:800]
        for measure, radius in RADII.items():
            ours = partial(fl.NeighborhoodReduct(measure, radius).fit, X[rows], y[rows])
            rival = partial(rivals.greedy_reduct, X[rows], y[rows], measure, radius)
            yield f"{name}, {measure}", ours, {"NumPy": rival}


def graphs(folder: Path) -> Iterator[Race]:
    import graphlearning

    def laplace(X: np.ndarray, given: np.ndarray) -> None:
        known = np.flatnonzero(given >= 0)
        model = graphlearning.ssl.laplace(graphlearning.weightmatrix.knn(X, 10))
        model.fit_predict(known, given[known])

    tables = {name: load(folder, name) for name in ("pendigits", "usps", "letter")}
    tables["generated"] = make_blobs(100_000, 20, centers=10, cluster_std=4, random_state=0)
    for name, (X, y) in tables.items():
        # graphlearning cannot take equal rows.
        task = scale(X) + np.random.default_rng(0).normal(0, 1e-6, X.shape), few_per_class(y, 5, 0)
        spreading = partial(LabelSpreading("knn", n_neighbors=10, n_jobs=-1).fit, *task)
        others = {"graphlearning": partial(laplace, *task), "scikit-learn": spreading}
        yield name, partial(fl.GraphPropagation(method="harmonic").fit, *task), others


def fits(folder: Path) -> Iterator[Race]:
    def recipe(X: np.ndarray, given: np.ndarray) -> None:
        rivals.logistic_labels(rivals.components(X), given)

    for name in "chowdary", "gordon", "nakayama", "pollen", "rna_mixtures", "bladder_cells":
        X, y = load(folder, name)
        task = X, few_per_class(y, 5, 0)
        yield name, partial(default_labels, *task), {"the recipe": partial(recipe, *task)}


def file(folder: Path) -> Iterator[Race]:
    X, y = load(folder, "bladder_cells")
    kinds = pd.Series(y, name="kind", dtype="Int64").mask(few_per_class(y, 5, 0) < 0)
    with TemporaryDirectory() as scratch:
        table, out = Path(scratch, "cells.csv"), Path(scratch, "out")
        genes = pd.DataFrame(X.astype(int)).add_prefix("g")
        pd.concat([kinds, genes], axis=1).to_csv(table, index_label="id")
        ours = python("-m", "fewlabel", "label", table, "--target=kind", "--id=id", "--out", out)
        script = python(rivals.__file__, table, "kind", out.with_suffix(".csv"))
        yield "bladder_cells", ours, {"a pandas script": script}


def cells(folder: Path) -> Iterator[Race]:
    def recipe() -> None:
        rivals.logistic_labels(rivals.sparse_components(X), given)

    truth, blocks = mixed_cells(*load(folder, "bladder_cells"), 100_000)
    X, given = sparse.vstack(list(blocks), format="csr"), few_per_class(truth, 10, 0)
    others = {"the recipe": recipe, "one pass": partial(X.dot, np.ones(X.shape[1], X.dtype))}
    yield "100,000 sparse cells", partial(default_labels, X, given), others


def labels(folder: Path) -> Iterator[Race]:
    def boosting(X: np.ndarray, given: np.ndarray) -> None:
        HistGradientBoostingClassifier().fit(X[given >= 0], given[given >= 0]).predict(X)

    for name in "letter", "usps", "spambase":
        X, y = load(folder, name)
        task = X, np.where(np.random.default_rng(0).permutation(len(y)) < 2000, y, -1)
        rival = {"gradient boosting": partial(boosting, *task)}
        yield f"{name}, 2,000 labels", partial(default_labels, *task), rival


def start(_: Path) -> Iterator[Race]:
    rival = {"scikit-learn": python("-c", "import sklearn")}
    yield "import", python("-c", "from fewlabel import AutoClassifier"), rival


def python(*words: object) -> Job:
    command = [sys.executable, *map(str, words)]
    return partial(subprocess.run, command, check=True, capture_output=True)


def race(ours: Job, others: dict[str, Job], rounds: int) -> dict[str, float]:
    """Return the least seconds of each. A short job runs several times in a round."""
    times = dict.fromkeys(("fewlabel", *others), np.inf)
    for _ in range(rounds):
        for name, job in {"fewlabel": ours, **others}.items():
            first = best_time(job)
            times[name] = min(times[name], first, best_time(job, 4) if first < 0.3 else first)
    return times


PARTS = {part.__name__: part for part in (reducts, graphs, fits, file, cells, labels, start)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="NAME.npz files, with X and y")
    parser.add_argument("--part", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    for part in options.part:
        races = PARTS[part](options.data)
        seconds = pd.DataFrame({title: race(*jobs, options.rounds) for title, *jobs in races}).T
        print(f"\n{part}, in seconds\n{seconds.to_string(float_format='{:.3g}'.format)}")
        for name in seconds.columns[1:]:
            ratios = seconds[name] / seconds["fewlabel"]
            print(f"{gmean(ratios):.3g} times as fast as {name}, and at least {ratios.min():.3g}")


if __name__ == "__main__":
    main()
