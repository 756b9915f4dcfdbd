"""Independent tasks on one table: in turn, on joblib's workers, or on a Dask cluster."""

import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from joblib import Parallel, delayed
from joblib.parallel import get_active_backend
from sklearn import config_context, get_config

from fewlabel._base.runtime import progress_bar
from fewlabel._base.threads import on_threads

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")


def run_tasks(
    task: Callable[[Shared, Item], Result],
    shared: Shared,
    items: Sequence[Item],
    title: str,
    verbose: bool,
    *,
    local_workers: int | None = 1,
    threads: int = 1,
) -> list[Result]:
    """Return ``task(shared, item)`` for each item. ``local_workers`` is joblib's ``n_jobs``.

    With one such worker, so many ``threads`` share the tasks.

    Under joblib's Dask backend the cluster does the work instead. A task may then run twice, or
    beside another on the same ``shared``, so it must leave that as it is and bring its own seed.
    """
    results = []
    with progress_bar(verbose, title, len(items)) as bar:
        for result in _results(task, shared, items, local_workers, threads):
            results.append(result)
            bar.update()
    return results


def cluster_results(
    task: Callable[[Any, Any], Any], shared: Any, items: Sequence[Any], as_blocks: bool = True
) -> Iterator[Any] | None:
    """Return the results from joblib's Dask cluster, or None if the work is to stay here.

    ``as_blocks``, a task gets one thread, and an item may end in a piece of a Dask array. Such
    items also go to Dask's own default cluster, where that array probably lies.
    """
    backend = get_active_backend()[0]
    client = getattr(backend, "client", None)
    if client is None and items[0][-1] is not None and "distributed" in sys.modules:
        with suppress(ValueError):
            client = sys.modules["distributed"].Client.current()
    if client is None:
        return None
    from fewlabel._base import cluster  # Dask is optional.

    if cluster.is_worker():
        return None
    return cluster.results_from_cluster(client, backend, task, shared, items, as_blocks)


def _results(
    task: Callable[[Any, Any], Any],
    shared: Any,
    items: Sequence[Any],
    local_workers: int | None,
    threads: int,
) -> Iterable[Any]:
    backend = get_active_backend()[0]
    if hasattr(backend, "client"):
        if results := cluster_results(task, shared, items, as_blocks=False):
            return results
        local_workers = 1  # An outer loop occupies the cluster, and each fit has its own table.
    if local_workers == 1:
        return on_threads(partial(task, shared), items, threads)
    caller = _Caller(os.getpid(), get_config(), list(warnings.filters))
    form = "generator" if backend.supports_return_generator else "list"
    calls = (delayed(caller.run)(task, shared, item) for item in items)
    return Parallel(local_workers, return_as=form)(calls)


@dataclass(frozen=True)
class _Caller:
    """Hands the caller's settings to a worker.

    scikit-learn's ``Parallel`` does so by emptying and refilling the warning filters, even in the
    caller's own process, where two threads can then lose them for good.
    """

    process: int
    config: dict[str, Any]
    warning_filters: list[Any]

    def run(self, task: Callable[[Any, Any], Any], shared: Any, item: Any) -> Any:
        with config_context(**self.config):
            if os.getpid() == self.process:
                return task(shared, item)
            with warnings.catch_warnings():
                warnings.filters = list(self.warning_filters)
                return task(shared, item)
