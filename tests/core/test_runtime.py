"""Threads, signals and forks."""

import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest
from threadpoolctl import threadpool_limits

from fewlabel import _core
from fewlabel._base.runtime import thread_count

# Each would run for many minutes, so only an interrupt lets the test end.
ENDLESS_CALLS = [
    "_core.find_neighbors(rng.random((1_500_000, 40), 'f'), None, 5, threads)",
    "_core.find_reduct(rng.random((400_000, 100), 'f'), y, 'entropy', 0.5, threads=threads)",
    "_core.loss_of(rng.random((400_000, 100), 'f'), y, range(100), 'entropy', 4, threads)",
]


def run_python(code):
    command = [sys.executable, "-c", textwrap.dedent(code)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout


@pytest.mark.slow
@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("call", ENDLESS_CALLS)
def test_ctrl_c_stops_the_core(call, threads):
    # The timer thread can only send its signal if the core has released the GIL.
    output = run_python(f"""
        import os, signal, threading
        import numpy as np
        from fewlabel import _core
        signal.signal(signal.SIGINT, signal.default_int_handler)
        rng, y, threads = np.random.default_rng(0), np.arange(400_000) % 2, {threads}
        threading.Timer(1.5, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            {call}
        except KeyboardInterrupt:
            print(_core.find_neighbors(np.eye(3), None, 1, threads)[0].ravel())
    """)
    assert output == "[1 0 0]\n"


def test_a_limit_holds_in_the_python_thread_that_sets_it():
    def limited():
        with threadpool_limits(1, "openmp"):
            return thread_count(None)

    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(limited).result() == pool.submit(thread_count, 1).result() == 1


def test_a_forked_child_can_use_threads():
    output = run_python("""
        import os, signal
        import numpy as np
        from fewlabel import _core
        X = np.random.default_rng(0).random((3000, 8))
        before = _core.find_neighbors(X, None, 3, 2)[0]
        if os.fork() == 0:
            signal.alarm(60)
            os._exit(int((_core.find_neighbors(X, None, 3, 2)[0] != before).any()))
        print(os.wait()[1], (_core.find_neighbors(X, None, 3, 2)[0] == before).all())
    """)
    assert output == "0 True\n"


def test_thread_count_obeys_limits_and_n_jobs(monkeypatch):
    monkeypatch.setattr(_core, "openmp_thread_limit", lambda: 8)
    monkeypatch.setenv("OMP_NUM_THREADS", "8")
    assert [thread_count(n) for n in (None, -1, -2, -20, 3, 20)] == [8, 8, 7, 1, 3, 8]
    monkeypatch.delenv("OMP_NUM_THREADS")
    monkeypatch.setattr(_core, "openmp_processors", lambda: 1)
    assert thread_count(None) == 1


def test_threadpoolctl_limits_the_core():
    with threadpool_limits(1):
        assert thread_count(None) == thread_count(4) == 1


def test_the_environment_chooses_the_instruction_set(instruction_set):
    assert _core.instruction_set() == instruction_set


def test_an_unknown_instruction_set_is_refused(monkeypatch):
    monkeypatch.setenv("FEWLABEL_SIMD", "mmx")
    with pytest.raises(ValueError, match=r"FEWLABEL_SIMD is 'mmx'.*baseline"):
        _core.instruction_set()
