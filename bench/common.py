"""What the benchmarks share: tables from a folder, and timing with peak memory."""

import argparse
import resource
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

_CELLS_OF_A_BLOCK = 5000


def data_folder(description: str | None) -> Path:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="NAME.npz files, with X and y")
    return parser.parse_args().data


def load(folder: Path, name: str) -> tuple[np.ndarray, np.ndarray]:
    with np.load(folder / f"{name}.npz") as table:
        return table["X"].astype(float), np.unique(table["y"], return_inverse=True)[1]


def few_per_class(y: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Return y with all but `count` random labels of each class set to -1."""
    order = np.random.default_rng(seed).permutation(len(y))
    given = np.full(len(y), -1)
    for code in np.unique(y):
        given[order[y[order] == code][:count]] = code
    return given


def mixed_cells(
    real: np.ndarray, kinds: np.ndarray, n_cells: int
) -> tuple[np.ndarray, Iterator[sparse.csr_array]]:
    """Return new cells' types, and their counts in blocks: thinned sums of two cells of a type."""
    counts, random = sparse.csr_array(real.astype(np.int32)), np.random.default_rng(0)
    first = random.integers(len(kinds), size=n_cells)
    truth, sizes = kinds[first], np.bincount(kinds)
    second = np.argsort(kinds)[(sizes.cumsum() - sizes)[truth] + random.integers(sizes[truth])]

    def block_from(start: int) -> sparse.csr_array:
        rows = slice(start, start + _CELLS_OF_A_BLOCK)
        block = counts[first[rows]] + counts[second[rows]]
        block.data = random.binomial(block.data, 0.25).astype(np.float32)
        block.eliminate_zeros()
        return block

    return truth, map(block_from, range(0, n_cells, _CELLS_OF_A_BLOCK))


def table_names(folder: Path) -> list[str]:
    return sorted(path.stem for path in folder.glob("*.npz"))


def few_label_draws(
    folder: Path, name: str, per_class: list[int]
) -> Iterator[tuple[np.ndarray, ...]]:
    """Yield X, y and the given labels: for each count, that many a class on average.

    At most 1,000 rows are used, and at most 40% labelled. Every class has a label, the others fall
    at random, and the labelled rows come first.
    """
    X, y = load(folder, name)
    random = np.random.default_rng(0)
    rows = random.permutation(len(y))[:1000]
    X, y = X[rows], np.unique(y[rows], return_inverse=True)[1]
    for mean_count in per_class:
        order = random.permutation(len(y))
        first = np.unique(y[order], return_index=True)[1]
        order = np.r_[order[first], np.delete(order, first)]
        count = min(mean_count * len(first), int(0.4 * len(y)))
        yield X[order], y[order], np.where(np.arange(len(y)) < count, y[order], -1)


def best_time(call: Callable[[], Any], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def peak_gigabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def _fit(estimator: Any, make_table: Callable[[], tuple[Any, Any]]) -> tuple[float, float]:
    X, y = make_table()
    seconds = best_time(lambda: estimator.fit(X, y))
    return seconds, peak_gigabytes(resource.getrusage(resource.RUSAGE_SELF))


def fits_budget(
    name: str,
    estimator: Any,
    make_table: Callable[[], tuple[Any, Any]],
    seconds: float,
    gigabytes: float,
) -> bool:
    """Fit in a new process, so that the peak memory is this fit's, with Python and the table."""
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        took, peak = pool.submit(_fit, estimator, make_table).result()
    print(
        f"{name:44} {took:7.2f} s (of {seconds:g})  {peak:5.2f} GB (of {gigabytes:g})", flush=True
    )
    return took <= seconds and peak <= gigabytes
