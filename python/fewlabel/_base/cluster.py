"""Runs tasks on the cluster behind joblib's Dask backend, sending their table to each worker once.

The table travels as a worker plugin, which the scheduler keeps and also hands to workers that join
later; scattered data would be lost with the worker that holds it. Tasks go straight to the
backend's client, since ``joblib.Parallel`` would run those of a one-thread cluster here instead.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from importlib.metadata import PackageNotFoundError, version
from threading import Lock
from time import sleep
from typing import Any
from uuid import uuid4

import dask.config
from dask.delayed import delayed
from distributed import Client, Future, KilledWorker, WorkerPlugin, get_worker
from distributed.protocol import pickle
from sklearn import config_context, get_config

import fewlabel
from fewlabel._base.threads import on_one_thread

_UNPACKING = Lock()
_PAUSES = 0.2, 1, 3  # In seconds.
_SECONDS_BETWEEN_LOOKS, _SECONDS_FOR_A_WORKER = 2, 60


def is_worker() -> bool:
    try:
        get_worker()
    except ValueError:
        return False
    return True


def results_from_cluster(
    client: Client,
    backend: Any,
    task: Callable[[Any, Any], Any],
    shared: Any,
    items: Sequence[Any],
    as_blocks: bool,
) -> Iterator[Any]:
    patience = getattr(backend, "wait_for_workers_timeout", _SECONDS_FOR_A_WORKER)
    options = getattr(backend, "submit_kwargs", {})
    _await_a_worker(client, patience)
    _check_versions(client)
    with _failures_explained(), _delivered(client, (task, shared, get_config())) as name:
        # Dask's advice on large graphs is for those who build them, so our users cannot follow it.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
            if as_blocks:  # One graph, so that Dask drops each piece of an array once it is used.
                futures = client.compute([delayed(_run_block)(item, name) for item in items])
            else:
                futures = client.map(_run, items, key=name, parcel_name=name, **options)
        try:
            for future in futures:
                while not _ends_soon(future):
                    _await_a_worker(client, patience)
                yield future.result()
                future.release()
        finally:
            for future in futures:
                future.release()


def _await_a_worker(client: Client, patience: float) -> None:
    try:
        client.wait_for_workers(1, timeout=patience or None)
    except TimeoutError as error:
        raise TimeoutError(
            f"The cluster has had no worker for {patience:g} seconds. Start some with: "
            f"dask worker {client.scheduler.address}"
        ) from error


def _check_versions(client: Client) -> None:
    """A worker without fewlabel would die of its first task, and another version may differ."""
    found = client.run(version, "fewlabel", on_error="return")
    try:
        found["the scheduler"] = client.run_on_scheduler(version, "fewlabel")
    except PackageNotFoundError as error:
        found["the scheduler"] = error
    for machine, theirs in found.items():
        if theirs != fewlabel.__version__ and not isinstance(theirs, OSError):
            has = f"fewlabel {theirs}" if isinstance(theirs, str) else "no fewlabel"
            raise ValueError(
                f"In the cluster, {machine} has {has}. Install fewlabel {fewlabel.__version__} "
                "on the scheduler and on every worker."
            )


def _ends_soon(future: Future) -> bool:
    try:
        future.exception(timeout=_SECONDS_BETWEEN_LOOKS)
    except TimeoutError:
        return False
    return True


def _run_block(item: Any, parcel_name: str) -> Any:
    with on_one_thread():
        return _run(item, parcel_name)


def _run(item: Any, parcel_name: str) -> Any:
    parcel = get_worker().plugins[parcel_name]
    with _UNPACKING:
        if isinstance(parcel.contents, bytes):
            parcel.contents = pickle.loads(parcel.contents)
    task, shared, config = parcel.contents
    with config_context(**config):
        return task(shared, item)


@contextmanager
def _delivered(client: Client, contents: Any) -> Iterator[str]:
    name, parcel = f"fewlabel-{uuid4().hex}", WorkerPlugin()
    # Unpacked by the first task, or a missing module would keep new workers from starting.
    parcel.contents = pickle.dumps(contents)
    try:
        # If a worker dies on the way, this fails until the scheduler has noticed.
        for pause in _PAUSES:
            try:
                client.register_plugin(parcel, name)
                break
            except OSError:
                sleep(pause)
        else:
            client.register_plugin(parcel, name)
        yield name
    finally:
        # A machine that has gone holds nothing, and must not cost us the results.
        with suppress(OSError, ValueError):
            if client.status == "running":
                client.unregister_worker_plugin(name)


@contextmanager
def _failures_explained() -> Iterator[None]:
    try:
        yield
    except KilledWorker as error:
        raise ChildProcessError(
            "Several workers died in turn on one task. Most likely they need more memory."
        ) from error
    except CancelledError as error:
        raise ConnectionError(
            "The cluster dropped the work. Check that its scheduler is still running."
        ) from error
    except ModuleNotFoundError as error:
        raise ValueError(
            f"The workers cannot import {error.name or error}. Install it on every one."
        ) from error
