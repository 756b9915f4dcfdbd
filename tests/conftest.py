from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from fewlabel import _core

TESTS = Path(__file__).parent
# Folders, files and tests that the quick run leaves out, by the start of their names.
SLOW = (
    "bench/",
    "cluster/",
    "core/test_memory.py",
    "estimators/test_threads.py",
    "properties/",
    "report/test_browser.py",
    "test_manual.py",
    "wheel/",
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


@pytest.hookimpl(tryfirst=True)  # Before -m chooses.
def pytest_collection_modifyitems(items):
    for item in items:
        if f"{item.path.relative_to(TESTS).as_posix()}::{item.name}".startswith(SLOW):
            item.add_marker(pytest.mark.slow)
