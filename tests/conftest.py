import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from playwright.sync_api import sync_playwright

from fewlabel import _core

TESTS = Path(__file__).parent
# The folders and files that the quick run leaves out.
SLOW = (
    "auto/",
    "baselines/test_shared_rules.py",
    "bench/",
    "cli/test_commands.py",
    "cli/test_decisions.py",
    "cli/test_formats.py",
    "cli/test_hints.py",
    "cli/test_omics.py",
    "cli/test_predict.py",
    "cluster/",
    "core/test_memory.py",
    "core/test_solver.py",
    "estimators/test_threads.py",
    "evaluation/test_compare.py",
    "files/test_columns.py",
    "files/test_limits.py",
    "graph/test_metric.py",
    "loop/test_loop.py",
    "panel/",
    "properties/",
    "report/test_browser.py",
    "review/test_browser.py",
    "review/test_command.py",
    "saving/test_load.py",
    "saving/test_released.py",
    "saving/test_round_trip.py",
    "saving/test_save.py",
    "test_manual.py",
    "wheel/",
)
# It keeps these tests of theirs, so that it touches every part.
KEPT = (
    "test_a_table_is_labelled_from_nothing",
    "test_an_unseeded_member_is_repeatable",
    "test_blank_rows_are_never_scored_and_repeats_add_no_certainty",
    "test_it_finds_the_markers_and_diagnoses_from_them_alone",
    "test_random_labels_are_not_trusted",
    "test_rows_in_other_units_are_marked",
    "test_select_prints_the_features",
)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(params=_core.supported_instruction_sets())
def instruction_set(request, monkeypatch):
    monkeypatch.setenv("FEWLABEL_SIMD", request.param)
    return request.param


@pytest.fixture(autouse=True)
def tuned_on_any_table(request, monkeypatch):
    """The catalogue's tests use narrow tables, on which a tuned variant is the paper's form."""
    if hasattr(request.module, "CLASSIFIERS"):
        monkeypatch.setattr("fewlabel._roughset.ranks.WIDE", 0)


# Playwright runs an event loop, which must not outlast these tests.
@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium")):
        stop = pytest.fail if os.environ.get("FEWLABEL_REQUIRE_BROWSER") else pytest.skip
        stop("Chromium is not installed.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


def pytest_xdist_setupnodes():
    """There is a process for each core, whose idle threads must not spin."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")


@pytest.hookimpl(tryfirst=True)  # Before -m chooses.
def pytest_collection_modifyitems(items):
    for item in items:
        path = item.path.relative_to(TESTS).as_posix()
        if path.startswith(SLOW) and not item.name.startswith(KEPT):
            item.add_marker(pytest.mark.slow)
