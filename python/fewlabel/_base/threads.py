"""Runs independent pieces of NumPy's and the core's work on Python's threads.

The idle threads of BLAS spin, and take the cores from OpenMP's. So the default
holds BLAS to one thread and shares out the work itself, which also fixes how sums are rounded.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import copy_context
from functools import cache, partial
from itertools import takewhile
from os import register_at_fork
from threading import Lock, Thread
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from fewlabel import _core

Item = TypeVar("Item")
Result = TypeVar("Result")

_ITEMS_OF_A_THREAD = 12  # In a round, whose results are all held at once.


def on_threads(
    task: Callable[[Item], Result], items: Sequence[Item], threads: int
) -> Iterator[Result]:
    """Yield ``task(item)`` for each item in order. Inside a task, all work keeps to its thread."""
    if _core.keeps_to_this_thread() or min(threads, len(items)) < 2:
        yield from map(task, items)
        return
    size, context = _ITEMS_OF_A_THREAD * threads, copy_context()
    for start in range(0, len(items), size):
        calls = [partial(context.copy().run, task, item) for item in items[start : start + size]]
        yield from _call_each(calls, min(threads, len(calls)))


def _call_each(calls: Sequence[Callable[[], Result]], threads: int) -> list[Result]:
    """Unlike in a pool, the calling thread works too, and is enough if no other can start."""
    waiting, results = enumerate(calls), {}
    failures: list[BaseException] = []

    def work() -> None:
        try:
            with on_one_thread():
                for at, call in takewhile(lambda _: not failures, waiting):
                    results[at] = call()
        except BaseException as error:
            failures.append(error)

    _core.end_team()
    helpers = []
    with suppress(RuntimeError):
        for _ in range(threads - 1):
            (helper := Thread(target=work)).start()
            helpers.append(helper)
    work()
    for helper in helpers:
        helper.join()
    if failures:
        raise failures[0]
    return [results[at] for at in range(len(calls))]


@contextmanager
def on_one_thread() -> Iterator[None]:
    """Keep the core to the calling thread, whatever count it is given."""
    before = _core.keeps_to_this_thread()
    _core.keep_to_this_thread(True)
    try:
        yield
    finally:
        _core.keep_to_this_thread(before)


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
