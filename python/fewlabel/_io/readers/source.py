"""What every format is read into: named columns that have no roles yet."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field
from difflib import get_close_matches
from functools import cached_property

from scipy import sparse

from fewlabel._base.file_matrix import FileMatrix
from fewlabel._base.types import Floats
from fewlabel._base.wording import listed
from fewlabel._io.readers.cells import folded, looks_numeric
from fewlabel._io.readers.request import Request, Role


@dataclass(frozen=True)
class LabelCells:
    cells: list[str]
    place: Callable[[int], str]  # Where a row's label is, for messages.
    unlabeled: str | None = None  # The format's own blank marker, if it has one.
    name: str | None = None  # Their column in a second file.


@dataclass(frozen=True)
class LabelFile:
    """What a second file gives, in the order of the table's rows."""

    labels: LabelCells
    groupings: dict[Role, LabelCells] = field(default_factory=dict)  # Batches and subjects.
    # Only a report's file has these.
    chosen: list[str] | None = None
    fingerprints: list[str] | None = None


@dataclass(frozen=True)
class Column:
    source: "Source"
    at: int

    @property
    def name(self) -> str:
        return self.source.header[self.at]

    def read(self) -> LabelCells:
        source, at = self.source, self.at
        unlabeled = "?" if source.declares_values and at in source.categorical else None
        return LabelCells(source.texts(at), lambda row: source.place(row, at), unlabeled)


@dataclass(eq=False)
class Source(ABC):
    request: Request
    header: list[str]
    _: KW_ONLY
    is_numbered: bool = False  # The file has no names, so the header counts the columns.
    # The rest is what the format itself says about roles.
    unused: set[int] = field(default_factory=set)
    categorical: set[int] = field(default_factory=set)
    id_at: int | None = None
    target_at: int | None = None
    ids: list[str] | None = None
    labels: LabelCells | None = None
    notes: "Source | None" = None  # More columns on the same rows, which are never features.
    embeddings: dict[str, Floats] = field(default_factory=dict)  # The first two axes of each.
    declares_values: bool = False  # So -1 or NA in a categorical column is no blank label.
    is_assay: bool = False  # Every row is a cell and every column a gene, so none is suspect.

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

    def left_on_disk(self, names: dict[int, str]) -> FileMatrix | None:
        """Return those columns under those names, unread, if the file allows it."""
        return None

    def place(self, row: int, column: int) -> str:
        """Say where a cell is."""
        return f"row {row + 1}"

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
        notes = self.notes
        holder = notes if notes is not None and (notes.find(name) or not self.find(name)) else self
        return Column(holder, holder.column(name))

    def find(self, name: str) -> list[int]:
        """Return the columns of that name. Case matters only if some column matches exactly."""
        alike = self._by_folded_name.get(folded(name), [])
        return [at for at in alike if self.header[at] == name] or alike

    def columns(self, name: str) -> list[int]:
        if found := self.find(name):
            return found
        where = f" of {self.request.path}" if self.request.is_for_labels else ""
        raise ValueError(f"No column{where} is named {name!r}. {self.advice_on(name)}")

    def column(self, name: str) -> int:
        first, *more = self.columns(name)
        if more:
            raise ValueError(f"{len(more) + 1} columns are named {name!r}. Rename all but one.")
        return first

    def advice_on(self, unknown: str) -> str:
        if self.is_numbered:
            return f"The columns are numbered from {self.header[0]} to {self.header[-1]}."
        names = {known.lower(): known for known in self.header if known}
        if unknown in self.texts(0):
            return "A row begins with it. If each column is a sample, pass `features_in_rows=True`."
        if "," in unknown and all(map(self.find, unknown.split(","))):
            return "Give each name by itself, as in `drop=['a', 'b']`."
        if nearest := get_close_matches(unknown.lower(), names, n=1):
            return f"Did you mean {names[nearest[0]]!r}?"
        advice = f"The columns are {listed([name for name in self.header if name], 12)}."
        if any(map(looks_numeric, [unknown, *self.header[:5]])):
            advice += " If those are not names, pass `header=False`, and count the columns from 1."
        return advice

    @cached_property
    def _by_folded_name(self) -> dict[str, list[int]]:
        positions = defaultdict(list)
        for at, name in enumerate(self.header):
            positions[folded(name)].append(at)
        return positions


def numbered(count: int) -> list[str]:
    return list(map(str, range(1, count + 1)))


def distinct(
    names: Sequence[str], repeat: Callable[[str, int], str] = "{} ({})".format
) -> list[str]:
    """Number the repeats, which are common among gene symbols."""
    taken = set(names)
    seen: Counter[str] = Counter()
    result = []
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and repeat(name, seen[name]) in taken:
            seen[name] += 1
        result.append(name if seen[name] == 1 else repeat(name, seen[name]))
    return result
