"""What every kind of stored value offers, and what it knows of its surroundings."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import Any, Self

from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Place:
    """Where a value lies in the header, with the file's arrays and the named sizes met so far."""

    path: str = ""
    arrays: Arrays = field(default_factory=dict)
    sizes: dict[str, int] = field(default_factory=dict)

    def at(self, name: str) -> Self:
        return replace(self, path=f"{self.path}/{name}".lstrip("/"))

    def item(self, position: int) -> Self:
        """Return the place of a list's item. The sizes that it meets first are its own."""
        return replace(self.at(str(position)), sizes=dict(self.sizes))

    def error(self, problem: str) -> ValueError:
        return ValueError(f"{self.path or 'the model'} {problem}")

    def require(self, holds: object, problem: str) -> None:
        if not holds:
            raise self.error(problem)

    def match_size(self, name: str, size: int) -> None:
        expected = self.sizes.setdefault(name, size)
        self.require(size == expected, f"has {size:,} {name} instead of {expected:,}")


class Form(ABC):
    """How one kind of value is stored. Both methods raise ValueError for what does not fit."""

    @abstractmethod
    def store(self, value: Any, place: Place) -> Any:
        """Return JSON data, and add any arrays to ``place.arrays``."""

    @abstractmethod
    def restore(self, stored: Any, place: Place) -> Any:
        """Check everything and return the value. Take its arrays out of ``place.arrays``."""
