"""The forms of values that lie in the header."""

from dataclasses import dataclass
from math import inf, isfinite
from typing import Any

import numpy as np

from fewlabel._io.models.place import Form, Place
from fewlabel._io.readers import limits


class Scalar(Form):
    """None, a boolean, a finite number or a string."""

    def store(self, value: Any, place: Place) -> Any:
        return Scalar.restore(self, value.item() if isinstance(value, np.generic) else value, place)

    def restore(self, stored: Any, place: Place) -> Any:
        is_plain = stored is None or type(stored) in (bool, int, float, str)
        place.require(is_plain, f"is of the type {type(stored).__name__}")
        place.require(type(stored) is not float or isfinite(stored), "is not finite")
        return stored


class Text(Scalar):
    def restore(self, stored: Any, place: Place) -> str:
        place.require(type(stored) is str, "is not text")
        return stored


@dataclass(frozen=True)
class Number(Scalar):
    least: float = -inf
    most: float = inf

    def restore(self, stored: Any, place: Place) -> float:
        place.require(type(stored) in (int, float) and isfinite(stored), "is not a finite number")
        place.require(self.least <= stored <= self.most, "is out of range")
        return stored


@dataclass(frozen=True)
class Count(Number):
    least: float = 0

    def restore(self, stored: Any, place: Place) -> float:
        place.require(type(stored) is int, "is not a whole number")
        return super().restore(stored, place)


@dataclass(frozen=True)
class Size(Scalar):
    """A count that the shapes of arrays must match."""

    name: str

    def restore(self, stored: Any, place: Place) -> int:
        Count(1, limits.MAX_CELLS).restore(stored, place)
        place.match_size(self.name, stored)
        return stored


@dataclass(frozen=True)
class ListOf(Form):
    item: Form
    least: int = 1

    def store(self, value: Any, place: Place) -> list[Any]:
        return [self.item.store(item, place.item(k)) for k, item in enumerate(value)]

    def restore(self, stored: Any, place: Place) -> list[Any]:
        place.require(type(stored) is list, "is not a list")
        place.require(len(stored) >= self.least, "is too short")
        return [self.item.restore(item, place.item(k)) for k, item in enumerate(stored)]


@dataclass(frozen=True)
class Pair(Form):
    first: Form
    second: Form

    def store(self, value: Any, place: Place) -> list[Any]:
        return [self.first.store(value[0], place), self.second.store(value[1], place)]

    def restore(self, stored: Any, place: Place) -> tuple[Any, Any]:
        place.require(type(stored) is list and len(stored) == 2, "is not a pair")
        return self.first.restore(stored[0], place), self.second.restore(stored[1], place)


class DictOf(Form):
    """A list of pairs, since a JSON object has no order and only text for keys."""

    def __init__(self, key: Form, value: Form):
        self._pairs = ListOf(Pair(key, value), least=0)

    def store(self, value: Any, place: Place) -> list[Any]:
        return self._pairs.store(value.items(), place)

    def restore(self, stored: Any, place: Place) -> dict[Any, Any]:
        value = dict(self._pairs.restore(stored, place))
        place.require(len(value) == len(stored), "repeats a key")
        return value


@dataclass(frozen=True)
class Names(Form):
    """An array of strings. NumPy would pad each to the longest, and drop trailing NULs."""

    size: str

    def store(self, value: Any, place: Place) -> list[str]:
        return list(value)

    def restore(self, stored: Any, place: Place) -> Any:
        is_text = type(stored) is list and all(isinstance(name, str) for name in stored)
        place.require(is_text, "is not a list of names")
        place.match_size(self.size, len(stored))
        return np.array(stored, dtype=object)
