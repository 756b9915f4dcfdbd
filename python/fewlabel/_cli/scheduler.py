"""``--scheduler``."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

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
    with ExitStack() as stack:
        logging.disable(logging.ERROR)  # Dask logs what it also raises, or mends by itself.
        stack.callback(logging.disable, logging.NOTSET)
        if not asyncio.run(_is_scheduler(address)):
            raise ValueError(
                f"No Dask scheduler answers at {address!r}. Give the address that 'dask scheduler' "
                "prints, such as tcp://HOST:8786, and not the dashboard's or a worker's."
            )
        client = stack.enter_context(
            Client(address, timeout=_WAIT_FOR_SCHEDULER, set_as_default=False)
        )
        with parallel_config("dask", client=client, wait_for_workers_timeout=_WAIT_FOR_WORKERS):
            yield


async def _is_scheduler(address: str) -> bool:
    """A client would wait for ever on a port that accepts it and then says nothing."""
    from distributed import Security, rpc

    try:
        arguments = Security().get_connection_args("client")
        async with (
            asyncio.timeout(_WAIT_FOR_SCHEDULER),
            rpc(address, connection_args=arguments) as peer,
        ):
            return (await peer.identity())["type"] == "Scheduler"
    except (OSError, TypeError, ValueError):
        return False
