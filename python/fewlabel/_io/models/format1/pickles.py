"""Lets pickle import the modules of release 0.2.0. It loads with the package, so it stays light."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# Where each module's contents are today.
_MOVED = {
    "fewlabel._auto.committee": "_io.models.format1.pickles",
    "fewlabel._disambiguation": "_roughset.disambiguation",
    "fewlabel._encoding": "_preprocessing.encoding",
    "fewlabel._files": "_io.readers",
    "fewlabel._files.table": "_io.readers.table",
    "fewlabel._knn": "_roughset.knn",
    "fewlabel._labels": "_base.labels",
    "fewlabel._multiview": "_roughset.multiview",
    "fewlabel._pearson": "_subspace.pearson",
    "fewlabel._reduct": "_roughset.reduct",
    "fewlabel._saving": "_io.models",
    "fewlabel._saving.api": "_io.models.api",
    "fewlabel._scaling": "_preprocessing.scaling",
    "fewlabel._stability": "_base.stability",
    "fewlabel.baselines._s3vm": "_subspace.s3vm",
}


class Committee:
    """Holds the fitted state of a pickled default classifier until it is migrated."""


class _MovedModules:
    """A finder and loader, which Python asks only for modules that it has not found."""

    def find_spec(self: Any, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if name in _MOVED else None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        today = vars(import_module(f"fewlabel.{_MOVED[module.__name__]}"))
        vars(module).update({name: held for name, held in today.items() if name[:2] != "__"})


sys.meta_path.append(_MovedModules())
