"""Coarse classes. A label that names a parent stands for all the classes below it."""

from collections.abc import Mapping
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fewlabel._auto.hints.named_sets import NamedSets
from fewlabel._base.labels import SEPARATOR
from fewlabel._base.types import Flags

_FORM = "hierarchy must be a dict of parents and their children, as in {'T': ['CD4', 'CD8']}"


@dataclass(frozen=True)
class Hierarchy:
    leaves: dict[Any, set[Any]]  # Of each parent. A parent comes after those below it.

    @classmethod
    def read(cls, hierarchy: Any) -> Self:
        if not isinstance(hierarchy, Mapping | None):
            raise ValueError(f"{_FORM}; got a {type(hierarchy).__name__}.")
        children = {_name(parent): _names(below) for parent, below in (hierarchy or {}).items()}
        try:
            order = list(TopologicalSorter(children).static_order())
        except CycleError as error:
            circle = " > ".join(map(repr, reversed(error.args[1])))
            raise ValueError(
                f"The hierarchy goes in a circle: {circle}. No class can lie below itself, so "
                "remove one of those links."
            ) from None
        if len(set(map(type, order))) > 1:
            raise ValueError("The hierarchy mixes text and numbers as classes. Use one kind.")
        leaves: dict[Any, set[Any]] = {}
        for parent in filter(children.__contains__, order):
            leaves[parent] = set().union(*(leaves.get(one, {one}) for one in children[parent]))
        return cls(leaves)

    @property
    def names(self) -> set[Any]:
        return set(self.leaves).union(*self.leaves.values())

    def expanded(self, sets: NamedSets) -> NamedSets:
        if self.leaves.keys().isdisjoint(sets.names):
            return sets
        below = [self.leaves.get(name, {name}) for name in sets.names]
        classes = sorted(set().union(*below))
        links = np.array([[name in leaves for name in classes] for leaves in below])
        return NamedSets(np.array(classes), sets.held @ links)

    def parents_of(self, classes: NDArray[Any]) -> dict[str, Flags]:
        """Return the parents that hold several of the classes, the finest first."""
        found = {str(name): np.isin(classes, list(below)) for name, below in self.leaves.items()}
        by_size = sorted(found.items(), key=lambda pair: pair[1].sum())
        return {name: held for name, held in by_size if held.sum() > 1}


def _names(children: Any) -> list[Any]:
    is_list = np.iterable(children) and not isinstance(children, str | Mapping)
    items = children if is_list else [children]
    parts = (item.split(SEPARATOR) if isinstance(item, str) else [item] for item in items)
    if not (names := [_name(name) for part in parts for name in part]):
        raise ValueError(f"{_FORM}; one parent has none.")
    return names


def _name(name: Any) -> str | int:
    if isinstance(name, str) and name.strip():
        return str(name).strip()
    if isinstance(name, Integral):
        return int(name)
    raise ValueError(f"{_FORM}; {name!r} is no name of a class.")
