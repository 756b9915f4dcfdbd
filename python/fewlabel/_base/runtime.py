"""What ``n_jobs`` and ``verbose`` mean, and when a fit warns."""

import os
import sys
import warnings
from contextvars import ContextVar
from functools import cache
from numbers import Integral

import numpy as np
from joblib import cpu_count
from tqdm import tqdm

from fewlabel import _core

# Python's warning filters are shared by all threads, so they cannot silence one fit.
IN_FOLD = ContextVar("in_fold", default=False)


def warn_of_fit(message: str, category: type[Warning] = UserWarning, *, stacklevel: int) -> None:
    """Warn, except in an inner fold's fit, whose hidden labels would make the warning false."""
    if not IN_FOLD.get():
        warnings.warn(message, category, stacklevel + 1)


def thread_count(n_jobs: int | None) -> int:
    """Return the threads for one call of the core: ``None`` is all allowed, -2 all but one."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise ValueError(f"n_jobs must be None or a whole number other than 0; got {n_jobs!r}.")
    allowed = min(_core.openmp_thread_limit(), 1024)
    if not os.environ.get("OMP_NUM_THREADS"):
        allowed = min(allowed, _usable_processors(_core.openmp_processors()))
    if n_jobs is None:
        return allowed
    return min(int(n_jobs), allowed) if n_jobs > 0 else max(1, allowed + 1 + int(n_jobs))


@cache
def _usable_processors(visible: int) -> int:
    # OpenMP knows nothing of a container's CPU quota. Reading it is slower than a small fit.
    return min(visible, cpu_count())


class _NoBar:
    """Even a disabled tqdm bar takes a lock and starts a monitor thread."""

    def update(self, steps: int = 1) -> None:
        pass

    def __enter__(self) -> "_NoBar":
        return self

    def __exit__(self, *_: object) -> None:
        pass


def progress_bar(verbose: bool, task: str, total: int | None = None) -> "tqdm | _NoBar":
    if not isinstance(verbose, Integral | np.bool_):
        raise ValueError(f"verbose must be True or False; got {verbose!r}.")
    return tqdm(desc=task, total=total, unit="step", file=sys.stderr) if verbose else _NoBar()
