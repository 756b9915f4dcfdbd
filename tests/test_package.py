import ast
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


def test_the_default_loads_none_of_scikit_learns_models():
    code = "import sys; from fewlabel import AutoClassifier; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"sklearn.linear_model", "sklearn.metrics", "sklearn.feature_selection"}


def test_imports_point_one_way_and_form_no_circle():
    config = str(Path(__file__).parents[1] / "pyproject.toml")
    code = f"from importlinter.cli import lint_imports; lint_imports({config!r}, no_cache=True)"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "2 kept, 0 broken" in result.stdout, result.stdout + result.stderr


def private_names(tree):
    """Return the private names that a module defines, and those that it reads from others."""
    own, read = set(), set()
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            own.add(node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            own.add(node.id)
        elif isinstance(node, ast.Attribute):
            is_self = ast.unparse(node.value) in ("self", "cls", "super()")
            if is_self and isinstance(node.ctx, ast.Store):
                own.add(node.attr)
            elif not is_self:
                read.add(node.attr)
    return [{name for name in names if name[0] == "_" != name[-1]} for names in (own, read)]


def test_no_package_reads_the_private_attributes_of_another():
    root, own, read = Path(fewlabel.__file__).parent, {}, {}
    for path in root.rglob("*.py"):
        package = path.relative_to(root).parts[0]
        defined, used = private_names(ast.parse(path.read_text(encoding="utf-8")))
        own[package], read[package] = (
            own.get(package, set()) | defined,
            read.get(package, set()) | used,
        )
    ours = set().union(*own.values())
    assert {
        (package, name) for package in read for name in (read[package] & ours) - own[package]
    } == set()
    assert private_names(ast.parse("self._mine = other._theirs")) == [{"_mine"}, {"_theirs"}]
