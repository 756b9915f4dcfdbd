"""Running out of memory raises MemoryError, and the process goes on."""

import os
import subprocess
import sys
import textwrap

import numpy as np
import pytest
from threadpoolctl import threadpool_info

from fewlabel import _core

linux = pytest.mark.skipif(sys.platform != "linux", reason="It needs RLIMIT_AS and /proc.")
# NumPy's MemoryError has other words, so these show whose allocation failed.
MESSAGE = "fewlabel's core ran out of memory. Use fewer rows or columns."

PRELUDE = """
import resource
from contextlib import contextmanager
import numpy as np
from fewlabel import _core

@contextmanager
def room_for(megabytes, goes_on=True):
    with open("/proc/self/statm") as file:
        used = int(file.read().split()[0]) * resource.getpagesize()
    before = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (used + (megabytes << 20), before[1]))
    try:
        yield
    except MemoryError as error:
        print(error)
        if not goes_on:
            raise
    finally:
        resource.setrlimit(resource.RLIMIT_AS, before)
"""


def run(code, **options):
    # With one arena, threads have no address space in reserve.
    limits = {"MALLOC_ARENA_MAX": "1", "OMP_NUM_THREADS": "1", "OMP_WAIT_POLICY": "passive"}
    command = [sys.executable, "-c", PRELUDE + textwrap.dedent(code)]
    done = subprocess.run(
        command, capture_output=True, text=True, timeout=300, env=os.environ | limits, **options
    )
    assert done.returncode == 0, done.stderr
    return done


@linux
@pytest.mark.parametrize("threads", [1, 4])
@pytest.mark.parametrize(
    "call",
    [
        "_core.find_neighbors(X[:rows], X[:1], 1, threads)",
        "_core.find_reduct(X[:rows], y[:rows], 'entropy', 0.1, threads=threads)",
        "_core.select_features(X[:rows], y[:rows], 2, 1, 1, threads)",
        "_core.first_copies(X[:rows], threads)",
    ],
)
def test_a_table_too_large_for_the_core(call, threads):
    done = run(f"""
        X, y = np.random.default_rng(0).random((1_000_000, 4)), np.arange(1_000_000) % 2
        threads = {threads}
        work = lambda rows: repr({call})
        before = work(500)
        with room_for(2):
            work(len(X))
        print(work(500) == before)
    """)
    assert done.stdout.splitlines() == [MESSAGE, "True"]


@linux
def test_inside_a_parallel_region_with_nothing_to_spare():
    # All that this call allocates is in its loop, where each thread lists a row's neighbours.
    done = run("""
        held, rows = np.ones((2, 2), bool), np.zeros(4, int)
        work = lambda near: _core.disambiguate_locally(held, rows, near, 4)
        few, many = np.zeros((4, 5000), int), np.zeros((4, 8_000_000), int)
        work(few)
        with room_for(0):
            work(many)
        print(work(few).all())
    """)
    assert done.stdout.splitlines() == [MESSAGE, "True"]


@linux
@pytest.mark.skipif(
    any(pool["prefix"] == "libomp" for pool in threadpool_info()),
    reason="LLVM's OpenMP can fail to start a thread that the core could.",
)
def test_threads_that_cannot_start_are_done_without():
    # A thread's stack takes several megabytes, so none fits at first and then only some do.
    done = run("""
        X = np.random.default_rng(0).random((2000, 4))
        wanted = _core.find_neighbors(X, None, 2, 1)[0]
        for megabytes in (3, 24):
            with room_for(megabytes):
                print((_core.find_neighbors(X, None, 2, 64)[0] == wanted).all())
    """)
    assert done.stdout.split() == ["True", "True"]


def test_more_than_a_vector_can_hold():
    with pytest.raises(MemoryError, match=MESSAGE):
        _core.disambiguate_globally(np.empty((0, 2**62), bool))


@linux
def test_the_command_line_says_it_in_one_line(tmp_path):
    X = np.random.default_rng(0).random((20_000, 3))
    np.savez(tmp_path / "table.npz", X=X, y=np.arange(20_000) % 2)
    done = run(
        """
        from fewlabel._cli.main import main

        def starved(*arguments, **options):
            # The search itself might fit into memory that earlier steps have freed.
            with room_for(0, goes_on=False):
                _core.disambiguate_globally(np.empty((0, 2**40), bool))

        _core.find_reduct = starved
        print(main("label table.npz --method multiview --out results".split()))
        """,
        cwd=tmp_path,
    )
    assert done.stdout.splitlines() == [MESSAGE, "2"]
    assert done.stderr.splitlines()[-1].startswith("fewlabel: error: There is not enough memory")
    assert "Traceback" not in done.stderr
    assert not list(tmp_path.glob("results/*"))
