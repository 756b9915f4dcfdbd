"""The ten nearest rows of every row: our search beside pynndescent's and faiss's.

Needs `pip install pynndescent faiss-cpu`. Each time includes building the index. The recall is
measured on 2,000 rows.
"""

from collections.abc import Callable
from functools import partial

import faiss
import numpy as np
from common import best_time
from pynndescent import NNDescent
from sklearn.datasets import make_blobs

from fewlabel import _core
from fewlabel._base.distances import nearest_others
from fewlabel._base.runtime import thread_count

K = 10


def ours(X: np.ndarray, recall: float) -> np.ndarray:
    return _core.find_most_neighbors(X, K, recall, thread_count(None))[0]


def descent(X: np.ndarray) -> np.ndarray:
    return NNDescent(X, n_neighbors=K + 5, random_state=0).neighbor_graph[0][:, : K + 1]


def small_world(X: np.ndarray) -> np.ndarray:
    index = faiss.IndexHNSWFlat(X.shape[1], 16)
    index.hnsw.efSearch = 32
    index.add(X)
    return index.search(X, K + 1)[1]


def inverted_lists(X: np.ndarray) -> np.ndarray:
    index = faiss.index_factory(X.shape[1], f"IVF{int(2 * len(X) ** 0.5)},Flat")
    index.nprobe, index.cp.niter = 12, 5
    index.train(X)
    index.add(X)
    return index.search(X, K + 1)[1]


def fading(n_rows: int, n_columns: int) -> np.ndarray:
    """Clusters along axes that fade as principal components do."""
    X = make_blobs(n_rows, n_columns, centers=10, cluster_std=4, random_state=0)[0]
    return X / np.arange(1, n_columns + 1) ** 0.5


SEARCHES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "`recall=1`": partial(ours, recall=1),
    "`recall=0.9`": partial(ours, recall=0.9),
    "pynndescent": descent,
    "faiss, HNSW": small_world,
    "faiss, IVF": inverted_lists,
}


def measure(search: Callable[[np.ndarray], np.ndarray], X: np.ndarray) -> str:
    rows, found = np.arange(0, len(X), len(X) // 2000), []
    seconds = best_time(lambda: found.append(search(X)))
    true = nearest_others(X, rows, K, 2)[0]
    return f"{seconds:.1f} s, {(true[:, :, None] == found[0][rows, None]).any(axis=2).mean():.2f}"


def main() -> None:
    descent(fading(5000, 5))  # It compiles on first use.
    tables = {
        "300,000 x 10": make_blobs(300_000, 10, centers=10, cluster_std=4, random_state=0)[0],
        "200,000 x 50": fading(200_000, 50),
    }
    print("| Seconds and recall | " + " | ".join(tables) + " |")
    for name, search in SEARCHES.items():
        print(
            f"| {name} | " + " | ".join(measure(search, X) for X in tables.values()) + " |",
            flush=True,
        )


if __name__ == "__main__":
    main()
