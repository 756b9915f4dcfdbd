"""A table of numbers, as libsvm, MATLAB and NumPy files give it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fewlabel._base.types import Floats
from fewlabel._io.readers.cells import as_text
from fewlabel._io.readers.source import LabelCells, Source
from fewlabel._io.readers.suspects import warn


@dataclass(kw_only=True)
class Matrix(Source):
    values: Floats

    def __len__(self) -> int:
        return len(self.values)

    def cells(self, columns: Sequence[int]) -> Iterator[list[str]]:
        return (list(map(as_text, row[list(columns)].tolist())) for row in self.values)

    def numbers(self, columns: list[int]) -> Floats:
        return self.values if columns == list(range(len(self.header))) else self.values[:, columns]

    def set_labels(self, cells: list[str]) -> None:
        """Keep -1 as a class where the only other is 1, as these formats write two classes."""
        classes = set(cells) - {""}
        if classes == {"-1", "0", "1"} and self.request.unlabeled is None:
            warn(
                "The labels are -1, 0 and 1, and -1 is read as blank. If 0 marks the blank rows, "
                "pass `unlabeled='0'`; if all three are classes, pass `unlabeled='?'`."
            )
        unlabeled = "?" if classes == {"-1", "1"} else None
        self.labels = LabelCells(cells, lambda row: self.place(row, 0), unlabeled)
