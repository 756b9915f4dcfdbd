"""``--scheduler``."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from joblib import parallel_config

# In seconds. Workers may have to be started, or started again.
_WAIT_FOR_SCHEDULER = 10
_WAIT_FOR_WORKERS = 60


@contextmanager
def on_cluster(address: str) -> Iterator[None]:
    try:
        from distributed import Client
    except ImportError as error:
        raise ValueError(
            "--scheduler needs Dask. In fewlabel's folder, run: pip install '.[dask]'"
        ) from error
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # It logs what it also raises.
    try:
        client = Client(address, timeout=_WAIT_FOR_SCHEDULER, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ValueError(
            f"No Dask scheduler answers at {address!r}. Give the address that 'dask scheduler' "
            "prints, such as tcp://HOST:8786."
        ) from error
    with client, parallel_config("dask", client=client, wait_for_workers_timeout=_WAIT_FOR_WORKERS):
        yield
