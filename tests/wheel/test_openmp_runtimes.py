"""The core's OpenMP runtime beside scikit-learn's.

A repaired wheel brings a copy of libgomp, and so does scikit-learn's. Most tests here hold for any
install. With FEWLABEL_REQUIRE_WHEEL set, each also checks that those two copies are what is loaded.
"""

import os
import subprocess
import sys
import textwrap

import pytest

WHEEL = bool(os.environ.get("FEWLABEL_REQUIRE_WHEEL"))
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="threads are counted in /proc")

IMPORT_ORDERS = ["import fewlabel, sklearn", "import sklearn, fewlabel"]
HELPERS = """
import os, signal
from pathlib import Path
import numpy as np
from sklearn.metrics import pairwise_distances_argmin
from threadpoolctl import ThreadpoolController, threadpool_limits
from fewlabel import _core
from fewlabel._base.runtime import thread_count

points, queries = np.random.default_rng(0).random((2, 3000, 8))
runtimes = {
    Path(found["filepath"]).parent.name: ThreadpoolController().select(filepath=found["filepath"])
    for found in ThreadpoolController().select(user_api="openmp").info()
}

def ours():
    return _core.find_neighbors(points, queries, 1, thread_count(None))[0].ravel().tolist()

def theirs():
    return pairwise_distances_argmin(queries, points).tolist()

def threads_started_by(call):
    before = set(os.listdir("/proc/self/task"))
    call()
    return len(set(os.listdir("/proc/self/task")) - before)

def holds_in_a_child(check):
    if os.fork() == 0:
        signal.alarm(60)
        os._exit(0 if check() else 1)
    return os.wait()[1] == 0
"""
TWO_COPIES = 'assert sorted(runtimes) == ["fewlabel.libs", "scikit_learn.libs"], runtimes'


def run_python(*parts):
    # Three OpenMP threads whatever the machine, and none of BLAS to be counted with them.
    threads = {"OMP_NUM_THREADS": "3", "OMP_WAIT_POLICY": "passive", "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-c", "\n".join(map(textwrap.dedent, parts))]
    done = subprocess.run(
        command, env=os.environ | threads, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def run_beside(imports, code):
    return run_python(imports, HELPERS, TWO_COPIES if WHEEL else "", code)


@pytest.fixture(scope="module", autouse=True)
def _needs_openmp():
    limit = run_python("from fewlabel import _core; print(_core.openmp_thread_limit())")
    if limit == "1\n" and not WHEEL:
        pytest.skip("the core was built without OpenMP")


@pytest.mark.skipif(not WHEEL, reason="a build from source may share scikit-learn's runtime")
@pytest.mark.parametrize("imports", IMPORT_ORDERS)
def test_each_copy_has_its_own_limit_and_threads(imports):
    code = """
        with runtimes["fewlabel.libs"].limit(limits=1):
            print(threads_started_by(ours), threads_started_by(theirs))
        with runtimes["scikit_learn.libs"].limit(limits=1):
            print(threads_started_by(ours))
    """
    assert run_beside(imports, code) == "0 2\n2\n"


@pytest.mark.parametrize("imports", IMPORT_ORDERS)
def test_one_limit_holds_for_both_and_they_agree(imports):
    code = """
        with threadpool_limits(1):
            print(threads_started_by(ours), threads_started_by(theirs))
        with threadpool_limits(2):
            print(threads_started_by(ours))
        print(threads_started_by(ours), all(ours() == theirs() for _ in range(3)))
    """
    assert run_beside(imports, code) == "0 0\n1\n1 True\n"


def test_a_limit_holds_for_names_that_are_first_used_under_it():
    code = """
        import fewlabel
        from threadpoolctl import threadpool_limits
        with threadpool_limits(1):
            from fewlabel._base.runtime import thread_count
            print(thread_count(None))
        print(thread_count(None))
    """
    assert run_python(code) == "1\n3\n"


@pytest.mark.parametrize("imports", IMPORT_ORDERS)
def test_a_fork_after_the_use_of_either(imports):
    # Once scikit-learn has used its own copy, it hangs in a child, unless limited to one thread.
    code = """
        expected = ours()
        print(holds_in_a_child(lambda: ours() == theirs() == expected))
        theirs(), ours()
        print(holds_in_a_child(lambda: threads_started_by(ours) == 2 and ours() == expected))
        with threadpool_limits(1):
            print(holds_in_a_child(lambda: theirs() == expected))
        print(ours() == theirs() == expected)
    """
    assert run_beside(imports, code) == "True\n" * 4


def test_the_default_classifier_fits_in_a_child_after_both_were_used():
    code = """
        y = np.where(np.arange(300) < 30, points[:300, 0] > 0.5, -1)

        def fit():
            return fewlabel.AutoClassifier().fit(points[:300], y).transduction_.tolist()

        expected = fit()
        theirs(), ours()
        print(holds_in_a_child(lambda: fit() == expected))
    """
    assert run_beside(IMPORT_ORDERS[0], code) == "True\n"
