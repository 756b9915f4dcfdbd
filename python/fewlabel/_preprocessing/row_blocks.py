"""A table that is read in blocks of rows: from memory, from a file, or from a Dask array.

The blocks depend on nothing but the table's shape and sparseness, so neither its source nor the
workers change any result.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

import numpy as np
from scipy import sparse

from fewlabel._base.frames import is_dask, is_outside_memory
from fewlabel._base.runtime import progress_bar
from fewlabel._base.threads import ONE_BLAS_THREAD, on_threads
from fewlabel._base.types import Ints, Matrix
from fewlabel._base.workers import cluster_results
from fewlabel._preprocessing.matrix import row_range, stacked

_DENSE_CELLS, _SPARSE_CELLS = 2_000_000, 20_000_000  # In a block.
_FEWEST_ROWS, _MOST_ROWS = 100, 8192

Result = TypeVar("Result")
Step = Callable[[Matrix, Ints], Matrix]  # Takes a block and the positions of its rows.


@dataclass(frozen=True)
class RowBlocks:
    """Its ``steps`` are applied to a block each time that it is read, so no copy is kept."""

    source: Any
    is_sparse: bool
    threads: int
    verbose: bool = False
    steps: tuple[Step, ...] = ()

    @property
    def shape(self) -> tuple[int, int]:
        return self.source.shape

    def __getitem__(self, rows: Ints | slice) -> Matrix:
        wanted, order = np.unique(np.arange(self.shape[0])[rows], return_inverse=True)
        found = stacked(list(self.map(_unchanged, "Gathering rows", wanted)))
        return found if np.array_equal(order, np.arange(len(order))) else found[order]

    def then(self, step: Step) -> Self:
        return replace(self, steps=(*self.steps, step))

    def map(
        self,
        task: Callable[[Matrix, Ints], Result],
        title: str,
        wanted: Ints | None = None,
        joined: int = 1,
    ) -> Iterator[Result]:
        """Yield ``task(block, positions)`` in order, for all rows or some ascending ones.

        A task with a large result can ask for so many blocks to be ``joined``.
        """
        n_rows, width = self.shape
        size = (_SPARSE_CELLS if self.is_sparse else _DENSE_CELLS) // width
        size = joined * min(max(size, _FEWEST_ROWS), _MOST_ROWS)
        source, starts = self.source, np.arange(0, n_rows, size)
        pieces: list[Any] = [None] * len(starts)
        if is_dask(source):
            pieces, source = list(source.rechunk((size, -1)).to_delayed()[:, 0]), None
        chosen = [None] * len(starts) if wanted is None else _by_block(wanted, starts)
        items = [
            (int(start), min(int(start) + size, n_rows), rows, piece)
            for start, rows, piece in zip(starts, chosen, pieces, strict=True)
            if rows is None or len(rows)
        ]
        job = _Job(source, self.steps, task)
        # Sending a block from this machine's memory would take longer than the pass over it.
        results = cluster_results(_Job.run, job, items) if is_outside_memory(self.source) else None
        with progress_bar(self.verbose and len(items) > 1, title, len(items)) as bar:
            for result in results or on_threads(job.run, items, self.threads):
                yield result
                bar.update()


@dataclass(frozen=True)
class _Job:
    source: Any
    steps: tuple[Step, ...]
    task: Callable[[Matrix, Ints], Any]

    def run(self, item: tuple[int, int, Ints | None, Any]) -> Any:
        start, stop, rows, block = item
        if block is None:
            start, stop = (start, stop) if rows is None else (int(rows[0]), int(rows[-1]) + 1)
            block = row_range(self.source, start, stop)
        elif hasattr(block, "compute"):  # A cluster would have done so.
            block = block.compute(scheduler="synchronous")
        if rows is None:
            rows = np.arange(start, stop)
        else:
            block = (block.tocsr() if sparse.issparse(block) else block)[rows - start]
        with ONE_BLAS_THREAD:
            for step in self.steps:
                block = step(block, rows)
            return self.task(block, rows)


def _by_block(rows: Ints, starts: Ints) -> list[Any]:
    return np.split(rows, np.searchsorted(rows, starts[1:]))


def _unchanged(block: Matrix, _: Ints) -> Matrix:
    return block


def stepped(X: Matrix | RowBlocks, step: Step) -> Any:
    """Apply a step now to a matrix, or later to each of a table's blocks."""
    return X.then(step) if isinstance(X, RowBlocks) else step(X, np.arange(X.shape[0]))


def each_block(
    X: Matrix | RowBlocks, task: Callable[[Matrix, Ints], Result], title: str, threads: int
) -> Iterator[Result]:
    """Yield ``task(block, positions)`` for the blocks of either kind of table."""
    blocks = X if isinstance(X, RowBlocks) else RowBlocks(X, sparse.issparse(X), threads)
    return blocks.map(task, title)
