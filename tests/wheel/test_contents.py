"""What the installed, repaired wheel holds."""

import os
import re
from importlib import metadata
from pathlib import Path

import pytest

from fewlabel import _core

SOURCES = Path(__file__).parents[2] / "python"
pytestmark = pytest.mark.skipif(
    not os.environ.get("FEWLABEL_REQUIRE_WHEEL"), reason="FEWLABEL_REQUIRE_WHEEL is not set"
)


def test_the_wheel_holds_the_package_the_core_and_openmp_alone():
    expected = {
        path.relative_to(SOURCES).as_posix()
        for path in SOURCES.rglob("*")
        if path.is_file() and path.suffix not in (".pyc", ".so")
    }
    held = {
        re.sub(r"-[0-9a-f-]+\.so[.0-9]*$", "", path.as_posix())
        for path in metadata.files("fewlabel")
        if path.suffix != ".pyc" and not path.parts[0].endswith((".dist-info", ".."))
    }
    assert held == expected | {f"fewlabel/{Path(_core.__file__).name}", "fewlabel.libs/libgomp"}


def test_the_wheel_is_what_is_imported_and_is_tagged_manylinux():
    wheel = metadata.distribution("fewlabel")
    assert Path(_core.__file__).parent.samefile(wheel.locate_file("fewlabel"))
    assert re.search(r"^Tag: cp\d+-cp\d+-manylinux_2_28_", wheel.read_text("WHEEL"), re.MULTILINE)
