import warnings

import pytest
from joblib import parallel_config
from joblib.parallel import ThreadingBackend
from sklearn import config_context, get_config

from fewlabel._base.workers import run_tasks


def on_two_workers(task):
    return run_tasks(task, 10, [1, 2, 3], "", False, local_workers=2)


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_workers_get_the_callers_settings_and_filters(backend):
    def report(shared, item):
        warnings.warn("Ignored", stacklevel=1)
        try:
            warnings.warn("Raised", stacklevel=1)
        except UserWarning:
            return shared + item, get_config()["working_memory"]

    with parallel_config(backend), config_context(working_memory=7), warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        warnings.filterwarnings("ignore", "Ignored")
        assert on_two_workers(report) == [(11, 7), (12, 7), (13, 7)]


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_a_caller_without_filters_hears_no_warning(backend, capfd):
    with parallel_config(backend), warnings.catch_warnings(record=True) as heard:
        warnings.resetwarnings()
        assert on_two_workers(pow) == [10, 100, 1000]
    assert (heard, capfd.readouterr().err) == ([], "")


def test_a_backend_that_returns_only_whole_lists():
    class LikeMultiprocessing(ThreadingBackend):  # The real one forks, which threads make unsafe.
        supports_retrieve_callback = False

    with parallel_config(LikeMultiprocessing(nesting_level=0)):
        assert on_two_workers(pow) == [10, 100, 1000]
