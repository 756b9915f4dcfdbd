"""Both forms of the papers' two ensembles, beside logistic regression and S3LSE's rivals."""

import argparse
import time
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import few_per_class
from papers.output import lead, markdown
from papers.runner import Record, Table, load_tables, positive
from papers.trials import Baseline
from sklearn.base import clone

import fewlabel as fl
from fewlabel.baselines import CoForest, ProgressiveSubspaceEnsemble, TriTraining

GROUPS = {
    "Wide": "ALLAML colon_continuous GLIOMA Prostate_GE lymphoma SRBCT arcene warpPIE10P",
    "Omics": "chowdary gordon nakayama sorlie gravier pollen bladder_cells rna_mixtures kostic "
    "ravel gevers",
    "Narrow": "wbc vote german ionosphere heart monk1",
    "Unseen": "PCMAC madelon",
}
MULTI_VIEW = {
    "Multi-view, paper": fl.MultiViewReductEnsemble(),
    "Multi-view, tuned": fl.MultiViewReductEnsemble(variant="tuned"),
}
SUBSPACE = {
    "S3LSE, paper": fl.SafeSubspaceEnsemble(),
    "S3LSE, tuned": fl.SafeSubspaceEnsemble(variant="tuned"),
}
RIVALS = {
    "Co-Forest": CoForest(),
    "Tri-training": TriTraining(),
    "PSEMISEL": ProgressiveSubspaceEnsemble(),
}
# For each part, the groups of tables and the methods.
PARTS = {
    "few": (list(GROUPS), MULTI_VIEW | SUBSPACE | RIVALS),
    "thirds": (["Wide"], MULTI_VIEW),
    "new": (["Wide"], MULTI_VIEW),
}
MOST_ROWS = 300


def weak_labels(part: str, y: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's candidates, and which rows to fit."""
    random, n_classes = np.random.default_rng(seed), y.max() + 1
    candidates = np.eye(n_classes, dtype=bool)[y]
    if part == "few":
        candidates[few_per_class(y, 3, seed) < 0] = True
        return candidates, np.ones(len(y), dtype=bool)
    # Rows are dealt out class by class, so that every class gets its share of each kind.
    places = np.argsort(np.lexsort((random.random(len(y)), y)))
    blurred = np.flatnonzero(places % (3 if part == "thirds" else 4) == 1)
    candidates[blurred, (y[blurred] + random.integers(1, n_classes, len(blurred))) % n_classes] = (
        True
    )
    if part == "thirds":
        candidates[places % 3 == 2] = True
        return candidates, np.ones(len(y), dtype=bool)
    return candidates, places % 5 != 0


def trials(part: str, table: Table, models: dict[str, Any], seed: int) -> Iterator[Record]:
    X, y = table.X[:MOST_ROWS], table.y[:MOST_ROWS]
    is_common = np.bincount(y)[y] >= 6
    X, y = X[is_common], np.unique(y[is_common], return_inverse=True)[1]
    candidates, fitted = weak_labels(part, y, seed)
    scored = candidates.all(axis=1) if fitted.all() else ~fitted
    for method, template in {**models, "Baseline": Baseline()}.items():
        model = clone(template)
        if "random_state" in model.get_params():
            model.set_params(random_state=seed)
        given = np.where(candidates.sum(axis=1) == 1, y, -1) if method == "Baseline" else candidates
        start = time.process_time()
        with warnings.catch_warnings(action="ignore"):
            model.fit(X[fitted], given[fitted])
        seconds = time.process_time() - start
        found = model.transduction_[scored] if fitted.all() else model.predict(X[scored])
        accuracy = 100 * np.mean(found == y[scored])
        yield {"table": table.name, "method": method, "accuracy": accuracy, "seconds": seconds}


def report(results: pd.DataFrame) -> str:
    scores = results.pivot_table("accuracy", "method", "table", sort=False)
    gaps = (scores - scores.loc["Baseline"]).drop("Baseline")
    summary = {
        "Mean": scores.mean(axis=1),
        "Lead over the baseline": gaps.apply(lead, axis=1),
        "Seconds": results.groupby("method")["seconds"].mean(),
    }
    return markdown(scores.assign(**summary), "Method")


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, required=True, metavar="DIR", help="NAME.npz files, with X and y")
    add("--part", nargs="+", choices=PARTS, default=list(PARTS), help="default: all")
    add("--group", nargs="+", choices=GROUPS, help="default: those that the manual shows")
    add("--repeats", type=positive, default=5, metavar="N", help="draws of labels; default: 5")
    options = parser.parse_args(arguments)
    for part in options.part:
        groups, models = PARTS[part]
        for group in options.group or groups:
            records = [
                record
                for table in load_tables(options.data, GROUPS[group].split())
                for seed in range(options.repeats)
                for record in trials(part, table, models, seed)
            ]
            print(f"{part}: {group}\n\n{report(pd.DataFrame(records))}", flush=True)


if __name__ == "__main__":
    main()
