"""What the user has said about a file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple


class Role(NamedTuple):
    argument: str  # "batch", "group", "hints" or "show".
    name: str  # Of its column.


@dataclass(frozen=True)
class Request:
    """The arguments of ``read_table``, which describes them."""

    path: Path
    target: str | None = None
    id_column: str | None = None
    batch: Sequence[str] = ()
    group: str | None = None
    hints: str | None = None
    drop: Sequence[str] = ()
    categorical: Sequence[str] = ()
    features: Sequence[str] | None = None
    labels: Path | None = None
    header: bool = True
    features_in_rows: bool = False
    sheet: str | None = None
    layer: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    unlabeled: str | None = None
    separator: str = "|"
    markers: Path | None = None  # These two files share the ``encoding``.
    hierarchy: Path | None = None
    show: Sequence[str] | None = None  # Columns to show. With None, no ``Extras`` are read.
    embedding: str | None = None  # Its name. None takes a usual one, and "" none.
    covariate: Sequence[str] | None = None  # These stay features, even if they are shown.
    keeps_sparse: bool | None = None  # Even if it could be dense. None leaves it to the format.
    fills_absent: bool = True  # A few of ``features`` may be absent, and become gaps.
    most_loaded: int | None = None  # An .h5ad file that stores more values stays on the disk.
    sheet_columns: Sequence[set[str]] = ()  # The cells of ``labels``, among which are the samples.
    is_for_labels: bool = False  # This is the second file, so messages must say which is meant.

    @property
    def known_names(self) -> list[str]:
        """Names by which to tell the header from a title. A few are enough."""
        if self.features_in_rows:  # The labels and the features are then named down the side.
            return [self.id_column] if self.id_column else []
        target = self.target if self.labels is None else None
        features = self.features or ()
        roles = target, self.id_column, *self.batch, self.group, self.hints, *(self.show or ())
        return [name for name in (*roles, *features[:: len(features) // 8 + 1]) if name]

    @property
    def groupings(self) -> list[Role]:
        """The columns that were named for ``batch``, ``group``, ``hints`` and ``show``."""
        batches = [Role("batch", name) for name in dict.fromkeys(self.batch)]
        shown = dict.fromkeys(self.show or ())
        others = ("group", self.group), ("hints", self.hints), *(("show", name) for name in shown)
        return [*batches, *(Role(role, name) for role, name in others if name is not None)]

    @property
    def wants_own_labels(self) -> bool:
        """Whether to take the labels that the file's format marks as such."""
        return self.labels is None and (self.features is None or self.target is not None)


def extension(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix
