"""The nodes of a graph: a table's distinct rows, with what their labels say."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fewlabel import _core
from fewlabel._base.labels import Labels
from fewlabel._base.types import Flags, Floats, Ints


@dataclass(frozen=True)
class Nodes:
    """Equal rows share a node. Apart, they would fill each other's neighbour lists."""

    first_rows: Ints
    of_row: Ints
    seeds: Floats  # Shares of the classes, and zeros on a blank node.
    ambiguous: Flags

    @classmethod
    def merging_copies(cls, X: Floats, labels: Labels, threads: int) -> Self:
        return cls.from_first_copies(_core.first_copies(X, threads), labels)

    @classmethod
    def from_first_copies(cls, first: Ints, labels: Labels) -> Self:
        is_first = first == np.arange(len(first))
        of_row = (np.cumsum(is_first) - 1)[first]
        has_exact = np.zeros(is_first.sum(), dtype=bool)
        has_exact[of_row[labels.exact]] = True
        rows = np.flatnonzero(labels.exact | (labels.ambiguous & ~has_exact[of_row]))
        copies = np.bincount(of_row[rows], minlength=len(has_exact))
        seeds = np.zeros((len(has_exact), len(labels.classes)))
        shares = labels.candidates[rows] / (labels.sizes[rows] * copies[of_row[rows]])[:, None]
        np.add.at(seeds, of_row[rows], shares)
        return cls(np.flatnonzero(is_first), of_row, seeds, (copies > 0) & ~has_exact)

    def in_order(self, order: Ints) -> Self:
        places = np.empty_like(order)
        places[order] = np.arange(len(order))
        by_node = self.seeds[order], self.ambiguous[order]
        return type(self)(self.first_rows[order], places[self.of_row], *by_node)

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.of_row)
