from pathlib import Path

import numpy as np
import pytest

BENCH = Path(__file__).parents[2] / "bench"


@pytest.fixture(autouse=True)
def _import_from_bench(monkeypatch):
    monkeypatch.syspath_prepend(BENCH)


@pytest.fixture
def write_tables(tmp_path):
    """Return a function that writes small, easy tables of two and three classes in turn."""

    def write(names, seed=0):
        folder, random = tmp_path / "data", np.random.default_rng(seed)
        folder.mkdir(exist_ok=True)
        for place, name in enumerate(names):
            y = np.arange(42) % (2 + place % 2)
            centres = 3 * (np.arange(12) % 3 == y[:, None])
            np.savez(folder / f"{name}.npz", X=centres + random.normal(size=(42, 12)), y=y)
        return folder

    return write
