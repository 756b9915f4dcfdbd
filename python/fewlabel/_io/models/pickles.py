"""Lets pickle open what 0.2.0 and 0.3.0 wrote. It loads with the package, so it stays light."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from fewlabel._base.versions import PICKLE_MIGRATIONS, State
from fewlabel._io.models.stand_ins import stand_in

# Where each module's contents are today.
_MOVED = {
    "fewlabel._auto.assessment": "_auto.trust.assessment",
    "fewlabel._disambiguation": "_roughset.disambiguation",
    "fewlabel._encoding": "_preprocessing.encoding",
    "fewlabel._files": "_io.table",
    "fewlabel._files.table": "_io.table.api",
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
# The parts of the default that only a migration reads.
_GONE = {
    "fewlabel._auto.batches": ["BatchCorrection"],
    "fewlabel._auto.committee": ["Committee"],
    "fewlabel._auto.explanation": ["Explainer", "Reasons"],
    "fewlabel._auto.representation": ["Ranks", "Representation", "Space"],
    "fewlabel._auto.row_limits": ["RowLimits"],
    "fewlabel._auto.stacking": ["Stack"],
    "fewlabel._auto.suggestions": ["Pool"],
    "fewlabel._auto.support": ["Support"],
}


class _OldModules:
    """A finder and loader, which Python asks only for modules that it has not found."""

    def find_spec(self: Any, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if name in _MOVED | _GONE else None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if module.__name__ in _GONE:
            vars(module).update({name: stand_in(name) for name in _GONE[module.__name__]})
            return
        today = vars(import_module(f"fewlabel.{_MOVED[module.__name__]}"))
        vars(module).update({name: held for name, held in today.items() if name[:2] != "__"})


def _migrated(cls: type, state: State, version: int) -> State:
    from fewlabel._io.models.migrations import migrated

    return migrated(cls, state, version)


sys.meta_path.append(_OldModules())
PICKLE_MIGRATIONS.append(_migrated)
