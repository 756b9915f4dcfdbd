from argparse import Namespace
from importlib import import_module

import numpy as np
import pytest
from sklearn.linear_model import Ridge


@pytest.fixture
def runner():
    return import_module("papers.runner")


@pytest.fixture
def start(runner, tmp_path):
    def new(**changes):
        options = {"out": tmp_path, "quick": False, "jobs": 1, "report": False} | changes
        return runner.Runner("paper", Namespace(**options))

    return new


def squares(runner, work=None):
    def square(number):
        return [{"square": number**2}]

    return [runner.Unit(number % 3, {}, work or square, (number,)) for number in range(6)]


def reported(run, units):
    found = []
    run.run("part", units, lambda results, _: found.extend(results["square"]))
    return found


def test_an_interrupted_run_reports_whole_rounds_and_goes_on(runner, start):
    def square(number):
        if number == 4:
            raise KeyboardInterrupt
        return [{"square": number**2}]

    with pytest.raises(SystemExit, match="Interrupted"):
        start().finish("part", squares(runner, square))
    units = squares(runner)
    assert reported(start(report=True), units) == [0, 9]
    assert [record["square"] for record in start().finish("part", units)[0]] == [16, 4, 25]
    assert reported(start(), units) == [0, 1, 4, 9, 16, 25]


def test_a_damaged_unit_is_done_again(runner, start, tmp_path):
    units = squares(runner)
    start().finish("part", units)
    (tmp_path / "paper" / "units" / f"{units[2].key}.json").write_text('[{"squ')
    assert start().finish("part", units)[0] == [{"square": 4}]


def test_quick_and_full_runs_share_nothing(runner, start):
    start(quick=True).finish("part", squares(runner))
    assert reported(start(report=True), squares(runner)) == []


def test_a_unit_is_known_by_its_data_and_settings(runner):
    def key(name="a", cell=0.0, alpha=1.0, seed=0):
        table = runner.Table(name, np.full((2, 2), cell), np.arange(2))
        return runner.Unit(0, {"table": name}, print, (table, Ridge(alpha), seed)).key

    assert key() == key(name="b")
    assert len({key(), key(cell=1.0), key(alpha=2.0), key(seed=1)}) == 4


def test_workers_have_one_thread_and_give_the_same_records(runner, start):
    def square(number):
        import os

        import numpy  # noqa: F401
        from threadpoolctl import threadpool_info

        threads = max(pool["num_threads"] for pool in threadpool_info())
        return [{"square": number**2, "threads": threads, "process": os.getpid()}]

    units = squares(runner, square)
    records, _ = start(jobs=2).finish("part", units)
    assert {record["threads"] for record in records} == {1}
    assert square(0)[0]["process"] not in {record["process"] for record in records}
    assert reported(start(), units) == [0, 1, 4, 9, 16, 25]
