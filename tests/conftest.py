import pytest
from hypothesis import HealthCheck, settings

from fewlabel import _core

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
