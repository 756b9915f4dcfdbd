from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from numpy.typing import NDArray

import fewlabel as fl
from fewlabel._auto.findings.base import Finding
from fewlabel._base.types import Floats, Ints
from fewlabel._io.models import registry
from fewlabel._io.models.document import decode, encode
from saving.examples import FOLDER
from saving.layout import RECORD, layout


def test_the_layout_is_the_recorded_one():
    assert layout() == RECORD.read_text().splitlines(), (
        "What a file holds has changed. See 'Changing it' in docs/model-layout.md, "
        "then run: PYTHONPATH=tests python -m saving.layout"
    )


def test_every_finding_is_registered():
    assert fl.AutoClassifier  # Importing it defines them all.
    own = [cls for cls in Finding.__subclasses__() if cls.__module__.startswith("fewlabel.")]
    assert [cls for cls in own if not (cls.__abstractmethods__ or registry.kind_of(cls))] == []


def test_the_manual_names_what_can_be_saved_of_scikit_learn():
    manual = (FOLDER.parents[1] / "docs" / "model-format.md").read_text(encoding="utf-8")
    foreign = [kind for kind, home in registry.KINDS.items() if home.startswith("sklearn")]
    assert [kind for kind in foreign if f"`{kind}`" not in manual] == []


@dataclass(frozen=True)
class Stage:
    axes: NDArray[np.float32]
    same: dict[str, Floats]
    markers: pd.DataFrame
    rows: tuple[Ints, ...] | None = None
    radius: float = np.inf


@pytest.fixture
def stage(monkeypatch):
    monkeypatch.setitem(registry.KINDS, "Stage", f"{__name__}:Stage")
    axes = np.eye(2, dtype=np.float32)
    markers = pd.DataFrame({"class": ["a", "b"], "sign": [1, -1]}, pd.Index(["p", "q"], name="f"))
    return Stage(axes, {"axes": axes}, markers, (np.arange(2),))


def test_one_line_registers_a_dataclass(stage):
    document, arrays = encode(stage)
    loaded = decode(document, arrays, 3)
    assert sorted(array.dtype.name for array in arrays.values()) == ["float32", "int64", "int64"]
    assert loaded.axes is loaded.same["axes"]
    assert loaded.radius == np.inf
    pd.testing.assert_frame_equal(loaded.markers, stage.markers)


def test_annotations_are_checked_and_defaults_fill_gaps(stage):
    document, arrays = encode(stage)
    del document["Stage"]["rows"]
    assert decode(document, arrays, 3).rows is None
    document["Stage"]["rows"] = {"tuple": [document["Stage"]["axes"]]}
    with pytest.raises(ValueError, match=r"Stage\.rows: it should hold int64, not float32"):
        decode(document, arrays, 3)
