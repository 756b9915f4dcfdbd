import pytest
from distributed import Client, LocalCluster, SchedulerPlugin


@pytest.fixture(scope="package")
def cluster(tmp_path_factory):
    """Two worker processes on loopback. One that dies is started again."""
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        local_directory=str(tmp_path_factory.mktemp("workers")),
    ) as cluster:
        yield cluster


@pytest.fixture
def client(cluster):
    with Client(cluster, set_as_default=False) as client:
        try:
            client.wait_for_workers(2, timeout=20)
        except TimeoutError:  # Now and then, Dask fails to restart one that an earlier test killed.
            cluster.scale(0)
            cluster.sync(cluster._correct_state)
            cluster.scale(2)
            client.wait_for_workers(2, timeout=120)
        yield client


class Watch(SchedulerPlugin):
    """Notes the tasks that are submitted from now on, and the workers that finish them."""

    def __init__(self):
        self.tasks, self.workers = set(), set()

    def update_graph(self, scheduler, *, keys, **_):
        self.tasks.update(keys)

    def transition(self, key, start, finish, *_, worker=None, **__):
        if key in self.tasks and finish == "memory":
            self.workers.add(worker)


@pytest.fixture
def watch(cluster):
    cluster.scheduler.add_plugin(plugin := Watch(), name="watch")
    yield plugin
    cluster.scheduler.remove_plugin("watch")
