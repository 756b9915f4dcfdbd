"""Python threads that work at once get the serial results."""

import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
import pytest
from joblib import parallel_config
from numpy.testing import assert_array_equal
from scipy.io import matlab
from sklearn.base import clone, is_classifier

import fewlabel as fl
from catalogue import CLASSIFIERS, SELECTORS
from fewlabel import _core, baselines
from fewlabel.evaluation import LabeledKFold, compare
from properties.problems import problem

THREADS = range(3)
GRAPHS = [fl.GraphPropagation(graph=graph) for graph in ("linear", "sparse", "low_rank")]


def at_once(work):
    start, interval = Barrier(len(THREADS)), sys.getswitchinterval()

    def run(thread):
        start.wait()
        return work(thread)

    sys.setswitchinterval(1e-4)
    try:
        with ThreadPoolExecutor(len(THREADS)) as pool:
            return list(pool.map(run, THREADS))
    finally:
        sys.setswitchinterval(interval)


def answers(model, X):
    if is_classifier(model):
        return np.r_[model.label_distributions_, model.predict_proba(X)]
    return model.transform(X)


@pytest.mark.filterwarnings("ignore:No label reaches")
@pytest.mark.parametrize("estimator", CLASSIFIERS + SELECTORS + GRAPHS, ids=repr)
def test_threads_fit_their_own_models_and_share_one(estimator):
    def fit(thread):
        X, candidates, _, new = problem(thread)
        model = clone(estimator).fit(X, candidates)
        return model, answers(model, new)

    threaded, serial = at_once(fit), list(map(fit, THREADS))
    for (_, found), (_, wanted) in zip(threaded, serial, strict=True):
        assert_array_equal(found, wanted)
    shared = threaded[-1][0]
    rows = [problem(THREADS[-1]).X[thread::3] for thread in THREADS]
    for thread, found in enumerate(at_once(lambda thread: answers(shared, rows[thread]))):
        assert_array_equal(found, answers(serial[-1][0], rows[thread]))


@pytest.fixture
def filter_resets(monkeypatch):
    """Each reset empties the warning filters of all threads, and a race can make that last."""
    resets = []
    monkeypatch.setattr(warnings, "resetwarnings", lambda: resets.append(sys._getframe(1)))
    return resets


@pytest.mark.filterwarnings("ignore:No label reaches")
@pytest.mark.parametrize("estimator", CLASSIFIERS + SELECTORS + GRAPHS, ids=repr)
def test_no_estimator_empties_the_warning_filters(estimator, filter_resets):
    X, candidates, _, new = problem(0)
    answers(clone(estimator).fit(X, candidates), new)
    assert filter_resets == []


@pytest.mark.parametrize("n_jobs", [None, 1, 2])
@pytest.mark.parametrize("backend", ["threading", "sequential"])
def test_workers_in_this_process_leave_the_warning_filters(backend, n_jobs, filter_resets):
    X, candidates, _, _ = problem(0)
    ensemble = fl.SafeSubspaceEnsemble(n_subspaces=2, n_groups=2, random_state=0, n_jobs=n_jobs)
    with parallel_config(backend, n_jobs=2):
        compare(X, candidates, {"ensemble": ensemble}, cv=LabeledKFold(2), n_jobs=n_jobs)
        baselines.S3VM().fit(np.tile(X, len(X)), candidates)  # Wide, so it makes a kernel matrix.
    assert filter_resets == []


def test_each_thread_may_run_its_own_team_in_the_core():
    X = np.random.default_rng(0).random((3, 1500, 8))

    def search(thread, threads=2):
        reduct = _core.find_reduct(X[thread], np.arange(1500) % 3, "entropy", 0.2, threads=threads)
        return reduct, _core.find_neighbors(X[thread], None, 3, threads)[0].tolist()

    assert at_once(search) == [search(thread, 1) for thread in THREADS]


@pytest.mark.filterwarnings("ignore:No label reaches")
@pytest.mark.parametrize("jitter", [0, 1e-7])
def test_sparse_graphs_of_tied_rows_neither_warn_nor_silence_anything(jitter):
    X = np.random.default_rng(0).integers(0, 3, (60, 3)) + np.linspace(0, jitter, 60)[:, None]

    def fit(_):
        return fl.GraphPropagation(graph="sparse").fit(X, np.arange(60) % 2).transduction_.tolist()

    def silenced():
        return [each for each in warnings.filters if each[0] == "ignore"]

    wanted, before = fit(0), silenced()
    assert at_once(fit) == [wanted] * len(THREADS)
    assert silenced() == before


def test_reading_a_file_does_not_silence_other_threads(tmp_path, monkeypatch):
    matlab.savemat(tmp_path / "t.mat", {"X": np.eye(2)})

    def load_while_another_thread_warns(*arguments, **options):
        at_once(lambda _: warnings.warn("from elsewhere", stacklevel=1))
        return load(*arguments, **options)

    load = matlab.loadmat
    monkeypatch.setattr(matlab, "loadmat", load_while_another_thread_warns)
    with pytest.warns(UserWarning, match="from elsewhere"):
        fl.read_table(tmp_path / "t.mat")
