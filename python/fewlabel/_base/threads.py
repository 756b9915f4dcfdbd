"""Runs independent pieces of NumPy's and the core's work on a pool of threads.

The idle threads of BLAS spin, and take the cores from OpenMP and from the pool. So the default
holds BLAS to one thread and shares out the work itself, which also fixes how sums are rounded.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from os import register_at_fork
from threading import Lock
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from fewlabel import _core

Item = TypeVar("Item")
Result = TypeVar("Result")

_ALL_THREADS = 1024
_share = ContextVar("share", default=_ALL_THREADS)


def on_threads(
    task: Callable[[Item], Result], items: Sequence[Item], threads: int
) -> Iterator[Result]:
    """Yield ``task(item)`` for each item in order, working only a few items ahead."""
    threads = min(threads, _share.get())
    if (n_workers := min(threads, len(items))) < 2:
        yield from map(task, items)
        return

    def run(item: Item) -> Result:
        with at_most(threads // n_workers):
            return task(item)

    pool, waiting = ThreadPoolExecutor(n_workers), deque[Future[Result]]()
    try:
        for item in items:
            try:
                waiting.append(pool.submit(copy_context().run, run, item))
            except RuntimeError as error:
                raise MemoryError("The system refused a thread. Pass n_jobs=1.") from error
            if len(waiting) > 4 * n_workers:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def at_most(threads: int) -> Iterator[None]:
    """Limit the pools and the calls of the core that this thread starts."""
    before = _share.set(threads)
    _core.limit_this_thread(threads)
    try:
        yield
    finally:
        _share.reset(before)
        _core.limit_this_thread(_share.get())


class _BlasLimit:
    """The limit belongs to the whole process, so the last fit to end is the one to lift it."""

    def __init__(self) -> None:
        self._lock, self._users, self._limit = Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if self._users == 0:
                self._limit.enter_context(_blas_libraries().limit(limits=1))
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if self._users == 0:
                self._limit.close()

    def unlock(self) -> None:
        self._lock = Lock()


@cache
def _blas_libraries() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


ONE_BLAS_THREAD = _BlasLimit()
register_at_fork(after_in_child=ONE_BLAS_THREAD.unlock)  # Its holder is not among the forked.
