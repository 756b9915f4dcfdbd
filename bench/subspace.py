"""Pearson selection and safe labelling against plain versions, and the ensemble's time."""

import sys
from functools import partial

import numpy as np
from common import best_time, data_folder, few_per_class, fits_budget, load
from sklearn.linear_model import RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale

from fewlabel import PearsonSelector, SafeSubspaceEnsemble
from fewlabel._subspace.bases import ridge_penalty
from fewlabel._subspace.safe_labels import label_safely


def numpy_selection(X: np.ndarray, y: np.ndarray, count: int) -> list[int]:
    """PearsonSelector's rule, with one matrix-vector product for each chosen feature."""
    unit = X - X.mean(axis=0)
    lengths = np.sqrt(np.einsum("ij,ij->j", unit, unit))
    unit /= np.where(lengths > 0, lengths, 1)
    same = sum(np.sum(y == k) ** 2 * unit[y == k].var(axis=0) for k in np.unique(y[y >= 0]))
    other = np.sum(y >= 0) ** 2 * unit[y >= 0].var(axis=0) - same
    usable = other > 1e-12
    excess = (same[usable] + 2 / (len(X) - 1)) / other[usable]
    excess -= excess.min()
    costs = np.full(X.shape[1], np.inf)
    costs[usable] = excess / (excess + np.sort(excess)[len(excess) // 2])
    overlap, chosen = np.zeros(X.shape[1]), []
    for step in range(count):
        chosen.append(int(np.argmin(costs + overlap / max(1, step))))
        costs[chosen[-1]] = np.inf
        overlap += np.abs(unit[:, chosen[-1]] @ unit)
    return chosen


def is_faster(name: str, fast: float, slow: float, wanted: float) -> bool:
    print(f"{name:44} {1e3 * fast:7.2f} ms, {slow / fast:,.1f} times as fast (of {wanted})")
    return slow / fast >= wanted


def wide_table() -> tuple[np.ndarray, np.ndarray]:
    y = np.arange(200) % 4
    X = np.random.default_rng(0).normal(size=(200, 10_000))
    X[:, :200] += y[:, None]
    return X, few_per_class(y, 5, seed=0)


def main() -> bool:
    folder = data_folder(__doc__)
    holds = [fits_budget("ensemble on 200 x 10,000", SafeSubspaceEnsemble(), wide_table, 2, 2)]

    X, y = load(folder, "arcene")
    # With few labels the scores rule out few features, so the lead is smaller.
    for title, given, wanted in (("all labels", y, 5), ("20 labels", few_per_class(y, 10, 0), 1)):
        selector = PearsonSelector(50)
        fast = best_time(partial(selector.fit, X, given), 20)
        slow = best_time(partial(numpy_selection, X, given, 50), 20)
        # By score, since arcene has copies of columns and rounding picks among them.
        lists = selector.selected_, numpy_selection(X, given, 50)
        holds.append(np.allclose(*(selector.scores_[chosen] for chosen in lists), rtol=1e-10))
        holds.append(is_faster(f"50 of arcene, {title}, same={holds[-1]}", fast, slow, wanted))

    X, y = load(folder, "SRBCT")
    given = few_per_class(y, 5, seed=0)
    rows = np.argsort(given < 0, kind="stable")[:50]
    group = scale(X[rows, :500]), (given[rows, None] == np.arange(4)) | (given[rows, None] < 0)
    twins = {"ridge": RidgeClassifier(ridge_penalty(500)), "1nn": KNeighborsClassifier(1)}
    for base, twin in twins.items():
        fast = best_time(partial(label_safely, base, *group, 20, 5, False), 20)
        slow = best_time(partial(label_safely, twin, *group, 20, 5, False))
        holds.append(is_faster(f"safe labelling in place, {base}", fast, slow, 100))
    return all(holds)


if __name__ == "__main__":
    sys.exit(not main())
