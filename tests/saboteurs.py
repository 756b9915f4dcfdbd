"""Things that go wrong on a test cluster. They live here so that its workers can import them."""

import os
import signal
from contextlib import suppress
from importlib.metadata import PackageNotFoundError

from distributed import WorkerPlugin


def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)


def die_if_first(marker):
    with suppress(FileExistsError):
        marker.touch(exist_ok=False)
        die()


class DieInSecondTask(WorkerPlugin):
    """One worker dies while it holds both a result and a running task."""

    name = "saboteur"

    def __init__(self, marker):
        self.marker, self.started = marker, 0

    def transition(self, key, start, finish, **_):
        self.started += finish == "executing"
        if self.started == 2:
            die_if_first(self.marker)


class DieOnDelivery(WorkerPlugin):
    """One worker dies as the next plugin reaches it."""

    name = "saboteur"

    def __init__(self, marker):
        self.marker = marker

    def setup(self, worker):
        async def receive(**message):
            die_if_first(self.marker)
            return await worker.plugin_add(**message)

        worker.handlers["plugin-add"] = receive

    def teardown(self, worker):
        worker.handlers["plugin-add"] = worker.plugin_add


def not_installed(package):
    raise PackageNotFoundError(package)


def add(shared, item):
    return shared[0] + item
