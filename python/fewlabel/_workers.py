"""Independent tasks on one table: in turn, on joblib's workers, or on a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import joblib
from joblib.parallel import get_active_backend
from sklearn import config_context, get_config
from sklearn.utils.parallel import Parallel, delayed

from fewlabel._runtime import progress_bar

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
) -> list[Result]:
    """Return ``task(shared, item)`` for each item. ``local_workers`` is joblib's ``n_jobs``.

    Under joblib's Dask backend the cluster does the work instead. A task may then run twice, or
    beside another on the same ``shared``, so it must leave that as it is and bring its own seed.
    """
    results = []
    with progress_bar(verbose, title, len(items)) as bar:
        for result in _results(task, shared, items, local_workers):
            results.append(result)
            bar.update()
    return results


def _results(
    task: Callable[[Any, Any], Any], shared: Any, items: Sequence[Any], local_workers: int | None
) -> Iterator[Any]:
    backend = get_active_backend()[0]
    if hasattr(backend, "client"):
        from fewlabel import _cluster  # Dask is optional.

        if not _cluster.is_worker():
            return _cluster.results_from_cluster(backend, task, shared, items)
        local_workers = 1  # An outer loop occupies the cluster, and each fit has its own table.
    if joblib.effective_n_jobs(local_workers) == 1:
        return (task(shared, item) for item in items)
    if getattr(backend, "uses_threads", False):
        # scikit-learn's Parallel hands on the warning filters by emptying and refilling them.
        # Threads share one set, and would lose it.
        config = get_config()
        calls = (joblib.delayed(_configured)(config, task, shared, item) for item in items)
        return joblib.Parallel(local_workers, return_as="generator")(calls)
    jobs = (delayed(task)(shared, item) for item in items)
    return Parallel(local_workers, return_as="generator")(jobs)


def _configured(config: dict[str, Any], task: Callable[..., Any], *arguments: Any) -> Any:
    with config_context(**config):
        return task(*arguments)
