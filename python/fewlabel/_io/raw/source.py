"""What every format is read into: named columns, and what the format itself says of them."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field
from difflib import get_close_matches
from functools import cached_property, partial
from typing import Literal

from scipy import sparse

from fewlabel._base.messages import Message, refusal
from fewlabel._base.types import Floats
from fewlabel._base.wording import listed
from fewlabel._io.cells import folded, looks_numeric, unescaped
from fewlabel._io.request import Request


@dataclass(frozen=True)
class LabelCells:
    cells: list[str]
    place: Callable[[int], str]  # Where a row's label is, for messages.
    unlabeled: str | None = None  # The format's own blank marker, if it has one.
    name: str | None = None  # Their column in a second file.
    are_categories: bool = False  # By the column's type, so 3.1 is no measurement.


@dataclass(frozen=True)
class Column:
    source: "Source"
    at: int

    @property
    def name(self) -> str:
        return self.source.header[self.at]

    def read(self) -> LabelCells:
        source, at = self.source, self.at
        cells = list(map(unescaped, source.texts(at)))
        unlabeled = "?" if at in source.literal else None
        place = partial(source.place, column=at)
        return LabelCells(cells, place, unlabeled, are_categories=at in source.categorical)


@dataclass(eq=False)
class Source(ABC):
    request: Request
    header: list[str]
    _: KW_ONLY
    is_numbered: bool = False  # The file has no names, so the header counts the columns.
    rows_are: Literal["samples", "features"] | None = None  # None leaves it to the user.
    unused: set[int] = field(default_factory=set)
    categorical: set[int] = field(default_factory=set)
    literal: set[int] = field(default_factory=set)  # Columns in which -1 or NA is no blank label.
    id_at: int | None = None
    target_at: int | None = None
    notes: "Source | None" = None  # More columns on the same rows, which are never features.
    column_notes: "Source | None" = None  # It has a row for each column, such as its other names.
    embeddings: dict[str, Floats] = field(default_factory=dict)  # The first two axes of each.
    is_assay: bool = False  # Every row is a sample and every column a measurement.

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def cells(self, columns: Sequence[int]) -> Iterator[list[str]]:
        """Yield those columns' text, row by row."""

    @abstractmethod
    def numbers(self, columns: list[int]) -> Floats:
        """Return those columns, with NaN where a cell is missing and infinity where it is text."""

    def sparse_numbers(self, columns: list[int]) -> sparse.csr_array | None:
        """Return the same without its zeros, if the file holds those columns that way."""
        return None

    def place(self, row: int, column: int) -> str:
        """Say where a cell is."""
        return f"row {row + 1}"

    @property
    def own_ids(self) -> Column | None:
        if self.id_at is not None:
            return Column(self, self.id_at)
        return None if self.notes is None else self.notes.own_ids

    @property
    def own_target(self) -> Column | None:
        if self.target_at is not None:
            return Column(self, self.target_at)
        return None if self.notes is None else self.notes.own_target

    def used_columns(self, taken: Collection[int] = ()) -> list[int]:
        return [at for at in range(len(self.header)) if at not in self.unused and at not in taken]

    def texts(self, column: int) -> list[str]:
        return [cell.strip() for (cell,) in self.cells([column])]

    def has(self, name: str) -> bool:
        return bool(self.find(name) or (self.notes is not None and self.notes.find(name)))

    def is_note(self, name: str) -> bool:
        return self.has(name) and not self.find(name)

    def locate(self, name: str) -> Column:
        """Find the column for a role, such as the labels. The notes come first."""
        is_noted = self.notes is not None and self.notes.find(name)
        holder = self.notes if self.notes is not None and is_noted else self
        return Column(holder, holder.column(name))

    def find(self, name: str) -> list[int]:
        """Return the columns of that name. Case matters only if some column matches exactly."""
        alike = self._by_folded_name.get(folded(name), [])
        return [at for at in alike if self.header[at] == name] or alike

    def columns(self, name: str) -> list[int]:
        if found := self.find(name):
            return found
        where = f" of {self.request.path}" if self.request.is_for_labels else ""
        raise refusal("No column{} is named {!r}. {}", where, name, self.advice_on(name))

    def column(self, name: str) -> int:
        first, *more = self.columns(name)
        if more:
            raise ValueError(f"{len(more) + 1} columns are named {name!r}. Rename all but one.")
        return first

    def advice_on(self, unknown: str) -> str:
        noted = [] if self.notes is None else self.notes.header
        if self.is_numbered:
            arrays = f" Beside them are {listed(noted, 12)}." * any(noted)
            return f"The columns are numbered from {self.header[0]} to {self.header[-1]}.{arrays}"
        if self.rows_are is None and self._is_across(unknown):
            return self.advice_to_turn()
        if "," in unknown and all(map(self.find, unknown.split(","))):
            return "Give each name by itself."
        names = {known.lower(): known for known in (*noted, *self.header) if known}
        if nearest := get_close_matches(unknown.lower(), names, n=1):
            return f"Did you mean {names[nearest[0]]!r}?"
        advice = f"The columns are {listed(list(names.values()), 12)}."
        if any(map(looks_numeric, [unknown, *self.header[:5]])):
            return Message(
                "{} If those are not names, pass {no_header}, and count the columns from 1.", advice
            )
        return advice

    def advice_to_turn(self) -> Message:
        if self.request.features_in_rows:
            return Message("If each row of the file is a sample, omit {features_in_rows}.")
        return Message("If each column of the file is a sample, pass {features_in_rows}.")

    def _is_across(self, name: str) -> bool:
        """Tell whether the table would have that column if it were turned."""
        first = self.own_ids or Column(self, 0)
        is_noted = self.column_notes is not None and self.column_notes.find(name)
        return bool(is_noted) or name in first.read().cells

    @cached_property
    def _by_folded_name(self) -> dict[str, list[int]]:
        positions = defaultdict(list)
        for at, name in enumerate(self.header):
            positions[folded(name)].append(at)
        return positions
