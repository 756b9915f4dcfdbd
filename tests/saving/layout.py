"""What a file can hold. ``PYTHONPATH=tests python -m saving.layout`` records it in layout.txt."""

from inspect import signature
from pathlib import Path
from types import UnionType
from typing import Union, get_args, get_origin

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator

from fewlabel._auto.model import Stages, TrainingRows
from fewlabel._base.versions import FORMAT_VERSION
from fewlabel._io.models import default, loop
from fewlabel._io.models.annotations import field_types
from fewlabel._io.models.attributes import ATTRIBUTES
from fewlabel._io.models.registry import KINDS, class_of
from fewlabel._io.models.sections import Each, Either

RECORD = Path(__file__).with_suffix(".txt")


def spelled(annotation):
    """Spell a type without its module, and alike in every Python and NumPy."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (np.ndarray, NDArray):
        return f"array of {spelled((get_args(arguments[-1]) or arguments)[-1]).rstrip('_')}"
    if origin in (Union, UnionType):
        return " | ".join(map(spelled, arguments))
    name = getattr(annotation, "__name__", repr(annotation))
    return f"{name}[{', '.join(map(spelled, arguments))}]" if arguments else name


def stored_names(path, form):
    if isinstance(form, Each):
        yield from stored_names(f"{path}/*", form.form)
    elif isinstance(form, Either):
        for name, one in form.forms.items():
            yield from stored_names(f"{path}({name})", one)
    else:
        for name, (field, inner) in form.names.items():
            value = f"{path}/{name}: {spelled(field_types(form.cls)[field])}"
            yield from [value] if inner is None else stored_names(f"{path}/{name}", inner)


def layout():
    lines = []
    for kind in KINDS.keys() - {"LabellingLoop"}:
        cls = class_of(kind)
        types = ATTRIBUTES.get(kind, {}) if issubclass(cls, BaseEstimator) else field_types(cls)
        lines += [
            kind,
            *(
                f"{kind}.{name}: {spelled(held)}"
                for name, held in types.items()
                if held not in (Stages, TrainingRows, None)
            ),
        ]
        if kind in ATTRIBUTES:
            lines += [f"{kind}({p.name}={p.default!r})" for p in signature(cls).parameters.values()]
    lines += [*stored_names("prediction", default.PREDICTION), *stored_names("rows", default.ROWS)]
    lines += stored_names("LabellingLoop", loop.LOOP)
    return [f"Format {FORMAT_VERSION}", *sorted(lines)]


if __name__ == "__main__":
    RECORD.write_text("\n".join(layout()) + "\n")
