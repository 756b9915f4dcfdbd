"""A table of numbers, as libsvm, MATLAB and NumPy files give it."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from fewlabel._base.types import Floats
from fewlabel._io.readers.source import LabelCells, Source


@dataclass(kw_only=True)
class Matrix(Source):
    values: Floats

    def __len__(self) -> int:
        return len(self.values)

    def cells(self, columns: Sequence[int]) -> Iterator[Sequence[str]]:
        return (list(map(as_text, row[list(columns)].tolist())) for row in self.values)

    def place(self, row: int, column: int) -> str:
        return f"row {row + 1}"


def as_text(value: object) -> str:
    if isinstance(value, float):
        return "" if value != value else repr(value).removesuffix(".0")
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def signed_labels(
    cells: list[str], place: Callable[[int], str], unlabeled: str | None
) -> LabelCells:
    """Keep -1 as a class where the only other is 1, as two classes are written in these formats."""
    classes = set(cells) - {""}
    if classes == {"-1", "0", "1"} and unlabeled is None:
        warnings.warn(
            "The labels are -1, 0 and 1, and -1 is read as blank. If 0 marks the blank rows, "
            "pass --unlabeled 0; if all three are classes, pass --unlabeled '?'.",
            stacklevel=2,
        )
    return LabelCells(cells, place, "?" if classes == {"-1", "1"} else None)
