import doctest
import importlib
import pkgutil
import subprocess
import sys
from pathlib import Path

import pytest

import fewlabel

MODULES = [
    found.name
    for found in pkgutil.walk_packages(fewlabel.__path__, "fewlabel.")
    if found.name != "fewlabel.__main__"
]


@pytest.mark.slow
def test_docstring_examples_hold():
    results = [doctest.testmod(importlib.import_module(name)) for name in MODULES]
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0


def test_public_names_load():
    assert all(getattr(fewlabel, name).__doc__ for name in fewlabel.__all__)
    with pytest.raises(AttributeError, match="no attribute 'Reduct'"):
        _ = fewlabel.Reduct


def test_the_command_line_starts_without_heavy_imports():
    code = "import sys, fewlabel._cli.main; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_imports_point_one_way():
    config = str(Path(__file__).parents[1] / "pyproject.toml")
    code = f"from importlinter.cli import lint_imports; lint_imports({config!r}, no_cache=True)"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "1 kept, 0 broken" in result.stdout, result.stdout + result.stderr
