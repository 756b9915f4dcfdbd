"""Turns a model into JSON and arrays, and back.

What JSON lacks becomes an object with one key, which names its kind: ``{"tuple": [1, 2]}``.
"""

from collections.abc import Iterable, Mapping
from math import isfinite
from typing import Any

import numpy as np
import pandas as pd

from fewlabel._io.models.container import Arrays
from fewlabel._io.models.objects import build, state_of
from fewlabel._io.models.registry import kind_of
from fewlabel._io.models.sections import Section


def encode(model: Any) -> tuple[Any, Arrays]:
    """Return the document, and the arrays that it names by the path where each is first met."""
    arrays: Arrays = {}
    names: dict[int, str] = {}

    def each(values: Iterable[Any], path: str) -> list[Any]:
        return [node(value, f"{path}/{at}") for at, value in enumerate(values)]

    def node(value: Any, path: str) -> Any:
        match value.item() if isinstance(value, np.generic) else value:
            case float(number) if not isfinite(number):
                return {"float": str(number)}
            case (None | int() | float() | str()) as scalar:
                return scalar
            case list():
                return each(value, path)
            case tuple():
                return {"tuple": each(value, path)}
            case set() | frozenset():
                return {"set": each(sorted(value), path)}
            case Section():
                return {
                    "section": {name: node(held, f"{path}/{name}") for name, held in value.items()}
                }
            case Mapping() | pd.Series():
                return {"dict": each(map(list, value.items()), path)}
            case np.ndarray() if value.dtype == object and value.ndim == 1:
                return {"objects": each(value, path)}
            case np.ndarray() if type(value) is np.ndarray and not value.dtype.hasobject:
                arrays[names.setdefault(id(value), path)] = value
                return {"array": names[id(value)]}
            case pd.DataFrame():
                columns = {name: column.to_numpy() for name, column in value.items()}
                return {"frame": each([columns, value.index.tolist(), value.index.name], path)}
            case np.random.RandomState() if "(MT19937)" in str(value):
                return {"random": each(value.get_state()[1:], path)}
        if (kind := kind_of(type(value))) is None:
            raise ValueError(f"{path} is a {type(value).__name__}, which the format does not cover")
        state = sorted(state_of(value).items())
        return {kind: {name: node(held, f"{path}/{name}") for name, held in state}}

    return node(model, "model"), arrays


def decode(document: Any, arrays: Arrays, version: int) -> Any:
    def value(node: Any) -> Any:
        if isinstance(node, list):
            return list(map(value, node))
        if not isinstance(node, dict):
            return node
        match list(node.items()):
            case [("float", str(text))]:
                return float(text)
            case [("tuple", list(items))]:
                return tuple(value(items))
            case [("set", list(items))]:
                return set(value(items))
            case [("dict", list(pairs))]:
                return dict(value(pairs))
            case [("section", dict(named))]:
                return Section({name: value(held) for name, held in named.items()})
            case [("objects", list(items))]:
                return np.fromiter(value(items), dtype=object)
            case [("array", str(name))]:
                if name not in arrays:
                    raise ValueError(f"it lacks the array {name}")
                return arrays[name]
            case [("frame", [columns, list(index), name])]:
                return pd.DataFrame(value(columns), value(index)).rename_axis(value(name))
            case [("random", list(state))]:
                return random_state(*value(state))
            case [(kind, dict(state))]:
                return build(kind, {name: value(held) for name, held in state.items()}, version)
        raise ValueError(f"it holds a malformed {list(node)}")

    return value(document)


def random_state(key: Any, position: int, has_gauss: int, gauss: float) -> np.random.RandomState:
    if np.shape(key) != (624,) or not 0 <= position <= 624:  # NumPy would read past the key.
        raise ValueError("a RandomState has a wrong key or position")
    random = np.random.RandomState(0)
    random.set_state(("MT19937", key, position, has_gauss, gauss))
    return random
