"""Labels, hints and markers each name their own classes. This brings them to one list."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import combinations, product
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fewlabel._base.labels import label_sets, read_sets, unify_types
from fewlabel._base.types import Flags, Ints

# Spaces, inner hyphens and a plural's s. The sign of "CD4-" is part of the name.
_TYPING = re.compile(r"[\s_]|(?<=\w)-(?=\w)|(?<=\w{3})s$")


@dataclass(frozen=True)
class NamedSets:
    classes: NDArray[Any]  # Sorted.
    held: Flags  # By row and class. A blank row holds none.

    @classmethod
    def read(cls, values: Any, n_rows: int | None, name: str) -> Self:
        """Take any form of ``y``. Errors call it ``name``."""
        try:
            classes, held, blank = read_sets(values, n_rows=n_rows)
        except ValueError as error:
            raise ValueError(re.sub(r"(?<!')\by\b(?!')", name, str(error))) from None
        return cls(classes, held & ~blank[:, None])

    @property
    def names(self) -> list[Any]:
        return list(self.classes.tolist())

    def among(self, classes: NDArray[Any]) -> Flags:
        """Return ``held`` with a column for each of these classes, which include its own."""
        held = np.zeros((len(self.held), len(classes)), dtype=bool)
        held[:, places_among(self.classes, classes)] = self.held
        return held

    def candidates(self, classes: NDArray[Any]) -> Flags:
        """The same, with every class for a blank row."""
        return self.among(classes) | ~self.held.any(axis=1, keepdims=True)

    def as_labels(self) -> NDArray[np.object_]:
        return label_sets(self.classes, self.held, self.held.sum(axis=1) == 0)


def places_among(some: NDArray[Any], classes: NDArray[Any]) -> Ints:
    """Return where each of some classes stands among more of them."""
    unified = unify_types([*some.tolist(), *classes.tolist()])
    position = {unified[name]: at for at, name in enumerate(classes.tolist())}
    return np.array([position[unified[name]] for name in some.tolist()], dtype=np.int64)


def all_classes(*sources: NamedSets) -> NDArray[Any]:
    named = [one.classes for one in sources if len(one.classes)] or [sources[0].classes]
    if len(named) == 1:
        return named[0]
    unified = unify_types(name for classes in named for name in classes.tolist())
    return np.array(sorted(set(unified.values())))


def check_types(sources: Mapping[str, Collection[Any]]) -> None:
    for (first, ours), (second, theirs) in combinations(sources.items(), 2):
        try:
            unify_types([*ours, *theirs])
        except ValueError:
            raise ValueError(
                f"The classes of {first} and {second} mix text and numbers: {min(ours)!r} and "
                f"{min(theirs, key=str)!r}. Give both the same names of classes."
            ) from None


def check_alike(sources: Mapping[str, Collection[Any]]) -> None:
    """Refuse two sources that would give one class two names, and so make two classes of it."""
    check_types(sources)
    for (first, ours), (second, theirs) in combinations(sources.items(), 2):
        for one, other in product(set(ours) - set(theirs), set(theirs) - set(ours)):
            if isinstance(one, str) and isinstance(other, str) and gist(one) == gist(other):
                raise ValueError(
                    f"{one!r} in {first} and {other!r} in {second} differ only in how they are "
                    "typed. Spell them alike, or rename one."
                )


def gist(name: str) -> str:
    """Return what is left of a name without the ways in which typing varies."""
    return _TYPING.sub("", name.casefold())
