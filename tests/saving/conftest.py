import pytest

import fewlabel as fl


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.npz"


@pytest.fixture
def reloaded(path):
    def save_and_load(model):
        fl.save(model, path)
        return fl.load(path)

    return save_and_load
