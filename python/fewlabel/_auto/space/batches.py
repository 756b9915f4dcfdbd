"""Which batches are aligned to which, and how a row of any batch is corrected."""

from collections.abc import Container, Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components

from fewlabel._auto.space.alignment import ByView, Shift, align, gaps_to, no_shift
from fewlabel._auto.space.representation import Rows
from fewlabel._base.labels import Labels
from fewlabel._base.types import Floats, Ints, Matrix
from fewlabel._preprocessing.encoding import BATCHES_JOINED
from fewlabel._preprocessing.matrix import WIDE, blocks

FEWEST_ROWS = 8  # The shift of a smaller batch would be mostly noise.
_MOST_ROWS = 2000  # Of a batch, and of the reference.
_NEARLY_ALL = 0.8


@dataclass(frozen=True)
class BatchCorrection:
    view: str  # In which rows are matched.
    reference: ByView  # The corrected coordinates of some training rows.
    shifts: dict[str, Shift]  # By the batch's name.

    @classmethod
    def fit(cls, rows: Rows, labels: Labels, order: Ints, threads: int) -> Self:
        """The largest batch stays put, and the others join it in order of size."""
        view = "variable" if rows.table.shape[1] >= WIDE else "standard"
        batches = [] if labels.batch is None else _large_batches(labels.batch[order])
        kept_apart = {name for names in coinciding(labels)[1:] for name in names}
        batches.sort(key=lambda named: named[0] in kept_apart)
        if not batches:
            return cls(view, _thinned(rows.coordinates, order), {})
        (name, first), *others = batches
        unmoved = no_shift(rows.coordinates)
        correction = cls(view, _thinned(rows.coordinates, order[first]), {name: unmoved})
        for name, members in others:
            own = _thinned(rows.coordinates, order[members])
            shift = unmoved if name in kept_apart else correction._align(own, threads)
            moves = shift.moves(own[view], view)
            joined = {key: np.r_[correction.reference[key], own[key] + moves[key]] for key in own}
            shifts = {**correction.shifts, name: shift}
            correction = cls(view, _thinned(joined, slice(None)), shifts)
        return correction

    def apply(
        self,
        rows: Rows,
        batch: NDArray[Any] | None,
        threads: int,
        skipped: Container[str] = (),
        in_place: bool = False,
    ) -> Rows:
        """Align a new batch afresh. A row of none, or of a small one, borrows the best shift."""
        batches = [] if batch is None else _large_batches(batch, known=self.shifts)
        batches = [(name, members) for name, members in batches if name not in skipped]
        if not batches and len(self.shifts) < 2:
            return rows
        points = {
            key: values if in_place else values.copy() for key, values in rows.coordinates.items()
        }
        shifts, is_left = [], np.ones(len(rows.positions), dtype=bool)
        for name, members in batches:
            shift = self.shifts.get(name) or self._align(_thinned(points, members), threads)
            shifts.append((shift, members))
            is_left[members] = False
        if len(left := np.flatnonzero(is_left)) and self.shifts:
            best = self._best_shifts(points[self.view][left], threads)
            shifts += [(one, left[best == at]) for at, one in enumerate(self.shifts.values())]
        moved: Matrix = np.zeros_like(points["standard"], dtype=np.float32)
        for shift, members in shifts:
            for some in (members[block] for block in blocks(len(members), moved.shape[1])):
                moves = shift.moves(points[self.view][some], self.view)
                moved[some] = moves["standard"]
                for key, values in points.items():
                    values[some] += moves[key]
        return replace(rows, coordinates=points, moves=moved)

    def _best_shifts(self, points: Floats, threads: int) -> Ints:
        tried = (points + shift.common[self.view] for shift in self.shifts.values())
        return np.argmin(
            [gaps_to(self.reference[self.view], one, threads) for one in tried], axis=0
        )

    def _align(self, own: ByView, threads: int) -> Shift:
        return align(own, self.reference, self.view, self.view == "variable", threads)


def aligned_names(batch: NDArray[Any], known: Container[str] = ()) -> NDArray[Any]:
    """Where a combination of batch columns has too few rows, go by one of those columns alone."""
    names, codes, sizes = np.unique(batch, False, True, True)
    small = [at for at in np.flatnonzero(sizes < FEWEST_ROWS) if names[at] not in known]
    parts = [name.split(BATCHES_JOINED) for name in names[small]]
    choices = np.array(list(zip(*parts, strict=False)))
    if len(choices) < 2:
        return batch

    def merit(choice: NDArray[Any]) -> tuple[int, int]:
        """How many rows then have a batch that can be aligned, and how many batches those are."""
        merged, at = np.unique(choice, return_inverse=True)
        totals = np.bincount(at, sizes[small])
        usable = (totals >= FEWEST_ROWS) | [name in known for name in merged]
        return int(totals @ usable), int(usable.sum())

    names[small] = max(choices, key=merit)
    return names[codes]


def titles_of(names: Iterable[str]) -> set[str]:
    """Return the columns that the names of batches come from, or an empty text for one."""
    parts = (part for name in names for part in name.split(BATCHES_JOINED))
    return {part.partition("=")[0] if "=" in part else "" for part in parts}


def _large_batches(batch: NDArray[Any], known: Container[str] = ()) -> list[tuple[str, Ints]]:
    """Return the name and rows of each batch that is known or large enough, the largest first."""
    names, first, codes, sizes = np.unique(batch, True, True, True)
    by_size = np.lexsort((first, -sizes))
    kept = [at for at in by_size if sizes[at] >= FEWEST_ROWS or names[at] in known]
    return [(str(names[at]), np.flatnonzero(codes == at)) for at in kept]


def _thinned(coordinates: ByView, rows: Any) -> ByView:
    positions = np.arange(len(coordinates["standard"]))[rows]
    kept = positions[np.linspace(0, len(positions) - 1, min(len(positions), _MOST_ROWS), dtype=int)]
    return {key: points[kept] for key, points in coordinates.items()}


def coinciding(labels: Labels) -> list[list[str]]:
    """Return the sets of batches that share no labelled class, if several, most labels first."""
    if labels.batch is None:
        return []
    names, codes, sizes = np.unique(labels.batch[~labels.blank], False, True, True)
    held = (codes == np.arange(len(names))[:, None]) @ labels.candidates[~labels.blank]
    set_of = connected_components(held @ held.T)[1]
    n_labels = np.bincount(set_of, sizes)
    by_size = np.argsort(-n_labels, kind="stable")
    sets = [names[set_of == at].tolist() for at in by_size if n_labels[at] > 1]
    return sets if len(sets) > 1 else []


def of_one_class(batch: NDArray[Any], logits: Floats, usual: Floats) -> list[str]:
    """Return the batches whose rows nearly all get one class, where that is not ``usual``.

    Such a batch has no shape to align by, and could have been moved onto any class.
    """
    found = []
    for name, rows in _large_batches(batch):
        shares = np.bincount(logits[rows].argmax(axis=1)) / len(rows)
        if shares.max() >= _NEARLY_ALL > usual[shares.argmax()] + 0.1:
            found.append(name)
    return found


def confounded_batches(labels: Labels) -> list[str]:
    """Return the batches whose rows could get their class from their batch alone."""
    if not (sets := coinciding(labels)):
        return []
    held = labels.candidates[np.isin(np.asarray(labels.batch), sets[0]) & ~labels.blank]
    # Several classes inside the main set are still told apart by more than their batch.
    is_sound = held.any(axis=0).sum() > 1
    return [name for names in sets[int(is_sound) :] for name in names]
