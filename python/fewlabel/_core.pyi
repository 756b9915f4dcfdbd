from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from fewlabel._base.types import Flags, Floats, Ints

def openmp_thread_limit() -> int: ...
def openmp_processors() -> int: ...
def instruction_set() -> str: ...
def supported_instruction_sets() -> list[str]: ...
def find_reduct(
    X: Floats,
    labels: Ints,
    measure: str,
    radius: float,
    *,
    tolerance: float = ...,
    max_features: int = ...,
    prune: bool = ...,
    by_class: bool = ...,
    max_pairs: int = ...,
    on_feature: Callable[[], object] | None = ...,
    threads: int,
) -> tuple[list[int], list[float], float]: ...
def loss_of(
    X: Floats, labels: Ints, features: Sequence[int], measure: str, radius: float, threads: int
) -> float: ...
def disambiguate_globally(candidates: Flags) -> Ints: ...
def disambiguate_locally(candidates: Flags, rows: Ints, neighbors: Ints, threads: int) -> Flags: ...
def find_neighbors(
    points: Floats, queries: Floats | None, k: int, threads: int
) -> tuple[Ints, Floats]: ...
def neighbor_spread(values: Floats, neighbors: Ints, threads: int) -> Floats: ...
def first_copies(values: Floats, threads: int) -> Ints: ...
def symmetric_graph(
    neighbors: Ints, weights: Floats, threads: int
) -> tuple[Floats, NDArray[np.int32], Ints]: ...
def propagate(
    weights: Floats,
    targets: NDArray[np.int32],
    starts: Ints,
    free: Flags,
    sources: Floats,
    fixed: Floats,
    leak: float,
    tolerance: float,
    max_steps: int,
    threads: int,
) -> tuple[Floats, int, float]: ...
def select_features(
    X: Floats, labels: Ints, n_features: int, redundancy: float, smoothing: float, threads: int
) -> tuple[Floats, Ints]: ...
def label_safely(
    X: Floats, candidates: Flags, n_labelled: int, n_folds: int, ridge: float | None, strict: bool
) -> Ints: ...
def mid_ranks(sorted: Floats, X: Floats, threads: int) -> Floats: ...
def candidate_loss(logits: Floats, candidates: Flags) -> tuple[float, Floats]: ...
