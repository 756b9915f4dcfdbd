"""Runs tasks through joblib's Dask backend, sending what they share to each worker once.

It travels as a worker plugin. Scattered data would not do: Dask drops its spare copies, and gives
up on the tasks if the last one dies with its worker. A plugin is kept by the scheduler, which also
hands it to the workers that join or restart later.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any
from uuid import uuid4

from distributed import Client, WorkerPlugin, get_worker
from sklearn.utils.parallel import Parallel, delayed


class _Parcel(WorkerPlugin):
    def __init__(self, contents: Any):
        self.contents = contents


def results_from_cluster(
    client: Client, task: Callable[[Any, Any], Any], shared: Any, items: Sequence[Any]
) -> Iterator[Any]:
    if _is_in_a_task():
        # An outer loop already occupies the cluster, and each inner fit would send its own table.
        yield from (task(shared, item) for item in items)
        return
    name = f"fewlabel-{uuid4().hex}"
    try:
        client.register_plugin(_Parcel(shared), name)
        jobs = (delayed(_run)(task, name, item) for item in items)
        yield from Parallel(-1, return_as="generator")(jobs)
    finally:
        client.unregister_worker_plugin(name)


def _run(task: Callable[[Any, Any], Any], name: str, item: Any) -> Any:
    return task(get_worker().plugins[name].contents, item)


def _is_in_a_task() -> bool:
    try:
        get_worker()
    except ValueError:
        return False
    return True
