import signal
import socket
import sys

import joblib
import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster
from distributed.comm.tcp import TCP
from numpy.testing import assert_equal
from sklearn.model_selection import cross_val_score

import fewlabel
import saboteurs
from fewlabel import (
    GraphPropagation,
    MultiViewReductEnsemble,
    SafeSubspaceEnsemble,
    StableSelector,
)
from fewlabel._base import cluster as cluster_tasks
from fewlabel._base.workers import run_tasks
from fewlabel._cli import scheduler
from fewlabel._cli.main import main
from fewlabel.evaluation import LabeledKFold, compare
from tables import weak_names

y = np.arange(90) % 3
X = np.random.default_rng(0).normal(size=(90, 1500)) + 0.7 * (y[:, None] == np.arange(1500) % 30)
GIVEN = weak_names(y)[1]
FRAME = pd.DataFrame(X).add_prefix("gene")


def multiview():
    model = MultiViewReductEnsemble().fit(X, GIVEN)
    return model.reducts_, model.label_distributions_


def subspace():
    model = SafeSubspaceEnsemble(n_subspaces=8, random_state=0).fit(X, GIVEN)
    return model.subspaces_, model.label_distributions_


def selector():
    model = StableSelector(10, n_resamples=12).fit(X, GIVEN)
    return model.selected_, model.frequencies_, model.stability_


def comparison():
    methods = {"graph": GraphPropagation(), "views": MultiViewReductEnsemble()}
    return compare(FRAME, GIVEN, methods, cv=3).drop(columns="seconds").to_dict()


JOBS = {multiview: 5, subspace: 8, selector: 12, comparison: 9}


def on(client):
    return joblib.parallel_config(backend="dask", client=client)


def parcels(client):
    held = client.run(lambda dask_worker: list(dask_worker.plugins))
    return [name for names in held.values() for name in names if name.startswith("fewlabel")]


@pytest.mark.parametrize(("job", "n_tasks"), JOBS.items())
def test_workers_agree_with_us_and_get_the_table_once(client, watch, monkeypatch, job, n_tasks):
    sent, write = [], TCP.write

    async def counted_write(*arguments, **options):
        sent.append(await write(*arguments, **options))
        return sent[-1]

    # The client and the scheduler are in this process, so these are all bytes that leave them.
    monkeypatch.setattr(TCP, "write", counted_write)
    with on(client):
        found = job()
    assert_equal(found, job())
    assert (len(watch.tasks), len(watch.workers)) == (n_tasks, 2)
    assert 3 * X.nbytes < sum(sent) < 4 * X.nbytes  # To the scheduler, and to two workers.
    assert parcels(client) == []


@pytest.mark.parametrize("job", JOBS)
def test_a_worker_killed_mid_run_changes_nothing(client, tmp_path, job):
    client.register_plugin(saboteurs.DieInSecondTask(tmp_path / "died"))
    with on(client):
        found = job()
    assert (tmp_path / "died").exists()
    assert_equal(found, job())


def test_a_worker_killed_as_the_table_arrives_changes_nothing(client, tmp_path):
    client.register_plugin(saboteurs.DieOnDelivery(tmp_path / "died"))
    with on(client):
        assert run_tasks(saboteurs.add, [10], range(3), "", False) == [10, 11, 12]
    assert (tmp_path / "died").exists()


def test_a_task_that_kills_every_worker_is_given_up(cluster, client, monkeypatch):
    monkeypatch.setattr(cluster.scheduler, "allowed_failures", 0)
    with on(client), pytest.raises(ChildProcessError, match="need more memory"):
        run_tasks(saboteurs.die, None, [0], "", False)


def test_a_workers_error_arrives_as_it_is(client):
    with on(client), pytest.raises(ValueError, match="'bad' failed: n_neighbors must be"):
        compare(X, GIVEN, {"bad": GraphPropagation(n_neighbors=0)}, cv=2)
    assert parcels(client) == []


def test_another_version_on_the_workers_is_refused(client, monkeypatch):
    monkeypatch.setitem(vars(fewlabel), "__version__", "0.0")
    with on(client), pytest.raises(ValueError, match=r"has fewlabel \d.*Install fewlabel 0\.0 "):
        multiview()


def test_a_worker_without_fewlabel_is_named(client, monkeypatch):
    monkeypatch.setattr(cluster_tasks, "version", saboteurs.not_installed)
    with on(client), pytest.raises(ValueError, match=r"tcp://127\S+ has no fewlabel"):
        multiview()


def test_a_module_that_workers_lack_is_named(client):
    class Stranger:
        def __reduce__(self):
            return __import__, ("only_installed_here",)

    with on(client), pytest.raises(ValueError, match="cannot import only_installed_here"):
        run_tasks(saboteurs.add, (0, Stranger()), [0], "", False)


def test_a_fit_inside_a_task_stays_on_its_worker(client, watch):
    def scores():
        return cross_val_score(MultiViewReductEnsemble(), X, GIVEN, cv=LabeledKFold(2))

    with on(client):
        found = scores()
    assert_equal(found, scores())
    assert 1 <= len(watch.tasks) <= 2


@pytest.mark.parametrize("command", ["label", "select", "compare"])
def test_the_command_line_takes_a_scheduler(client, watch, tmp_path, capsys, command):
    FRAME.iloc[:45, :12].assign(dx=GIVEN[:9] + [None] * 36).to_csv(tmp_path / "t.csv", index=False)

    def run(out, *options):
        options = (*options, "--out", str(out)) if command == "label" else options
        assert main([command, str(tmp_path / "t.csv"), "--target", "dx", *options]) == 0
        printed = [line.rsplit(" ", 1)[0].strip() for line in capsys.readouterr().out.splitlines()]
        return printed + [path.read_text() for path in sorted(out.glob("*.csv"))]

    found = run(tmp_path / "far", "--scheduler", client.scheduler.address)
    assert found == run(tmp_path / "near") != []
    assert len(watch.tasks) >= 50


@pytest.fixture
def table_file(tmp_path):
    FRAME.iloc[:, :12].assign(dx=GIVEN).to_csv(tmp_path / "t.csv", index=False)
    return str(tmp_path / "t.csv")


@pytest.fixture
def complaint(table_file, capsys, monkeypatch):
    monkeypatch.setattr(scheduler, "_WAIT_FOR_SCHEDULER", 2)
    monkeypatch.setattr(scheduler, "_WAIT_FOR_WORKERS", 1)

    def run(address):
        assert main(["select", table_file, "--target=dx", "--scheduler", address]) == 2
        return capsys.readouterr().err.splitlines()[-1]

    return run


def test_an_address_without_a_scheduler_is_named(complaint):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "No Dask scheduler answers" in complaint(f"127.0.0.1:{deaf.getsockname()[1]}")
        deaf.listen()  # Like the dashboard, it now accepts a client and says nothing.
        assert "No Dask scheduler answers" in complaint(f"127.0.0.1:{deaf.getsockname()[1]}")


@pytest.mark.parametrize("form", ["{worker}", "http://{}", "tls://{}", "tcp://127.0.0.1:port"])
def test_a_wrong_kind_of_address_is_named(client, complaint, form):
    place = client.scheduler.address.removeprefix("tcp://")
    address = form.format(place, worker=next(iter(client.nthreads())))
    assert "No Dask scheduler answers" in complaint(address)


def test_a_command_that_is_terminated_takes_its_table_back(client, table_file, monkeypatch):
    monkeypatch.setattr(cluster_tasks, "_ends_soon", lambda _: signal.raise_signal(signal.SIGTERM))
    arguments = ["select", table_file, "--target=dx", "--scheduler", client.scheduler.address]
    assert main(arguments) == 143
    assert parcels(client) == []


def test_a_scheduler_without_workers_is_named(complaint):
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as empty:
        assert "has had no worker" in complaint(empty.scheduler_address)


def test_a_missing_extra_is_named(complaint, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "'.[dask]'" in complaint("127.0.0.1:0")
