"""Moves each batch as a whole, so that its rows meet their like in the other batches.

The shift is the mean difference between mutual nearest neighbours, after Haghverdi, Lun, Morgan and
Marioni, "Batch effects in single-cell RNA-sequencing data are corrected by matching mutual nearest
neighbors". Unlike centring, that allows for another mix of classes. And since all rows of a batch
move alike, a class that only it holds stays apart from the rest.
"""

from collections.abc import Container
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components

from fewlabel import _core
from fewlabel._auto.space.representation import Rows
from fewlabel._base.distances import squared_lengths
from fewlabel._base.labels import Labels
from fewlabel._base.types import Floats, Ints
from fewlabel._preprocessing.matrix import WIDE

FEWEST_ROWS = 8  # The shift of a smaller batch would be mostly noise.
_MOST_ROWS = 2000  # Of a batch, and of the reference.
_NEIGHBORS = 10
_ROUNDS = 10
_NEARLY_ALL = 0.8
_CLEARLY = 0.9  # The most of a gap that may be left, for a move to count as closing it.
_LEAST_SPREAD = 1 / 3  # Of the reference's variance along its main axes.

ByView = dict[str, Floats]


@dataclass(frozen=True)
class BatchCorrection:
    view: str  # In which rows are matched.
    reference: ByView  # The corrected coordinates of some training rows.
    shifts: dict[str, ByView]  # By the batch's name.

    @classmethod
    def fit(cls, rows: Rows, labels: Labels, threads: int) -> Self:
        """The largest batch stays put, and the others join it in order of size."""
        view = "variable" if rows.table.shape[1] >= WIDE else "standard"
        batches = [] if labels.batch is None else _large_batches(labels.batch)
        kept_apart = {name for names in coinciding(labels)[1:] for name in names}
        batches.sort(key=lambda named: named[0] in kept_apart)
        if not batches:
            return cls(view, _thinned(rows.coordinates, slice(None)), {})
        (name, first), *others = batches
        unmoved = {key: np.zeros(points.shape[1]) for key, points in rows.coordinates.items()}
        correction = cls(view, _thinned(rows.coordinates, first), {name: unmoved})
        for name, members in others:
            own = _thinned(rows.coordinates, members)
            shift = unmoved if name in kept_apart else correction._align(own, threads)
            joined = {key: np.r_[correction.reference[key], own[key] + shift[key]] for key in own}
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
        is_left = np.ones(len(rows.positions), dtype=bool)
        for name, members in batches:
            shift = self.shifts.get(name) or self._align(_thinned(points, members), threads)
            is_left[members] = False
            is_member = np.zeros((len(is_left), 1), dtype=bool)
            is_member[members] = True
            for key, values in points.items():
                np.add(values, shift[key], out=values, where=is_member)
        if is_left.any() and self.shifts:
            known, left = list(self.shifts.values()), points[self.view][is_left]
            best = np.argmin([self._gaps(left + one[self.view], threads) for one in known], axis=0)
            for key in points:
                points[key][is_left] += np.array([one[key] for one in known])[best]
        return replace(rows, coordinates=points)

    def _gaps(self, points: Floats, threads: int) -> Floats:
        return _core.find_neighbors(self.reference[self.view], points, 1, threads)[1][:, 0]

    def _align(self, own: ByView, threads: int) -> ByView:
        """Move it only if that clearly brings its rows nearer to the reference."""
        points, reference = own[self.view], self.reference[self.view]
        spreads = reference.var(axis=0) + 1e-300
        emphasis = (spreads / spreads.max()) ** 4  # Classes differ along the few main axes.
        if points.var(axis=0) @ emphasis < _LEAST_SPREAD * (spreads @ emphasis):
            # It may hold one class, which aligning could move onto any other.
            return {key: np.zeros(values.shape[1]) for key, values in own.items()}
        starts = np.zeros(points.shape[1]), reference.mean(axis=0) - points.mean(axis=0)
        as_it_lies, centred = (_match(points, reference, start, threads) for start in starts)
        best = centred if (centred[0] < _CLEARLY * as_it_lies[0]).all() else as_it_lies
        gaps, ours, theirs, weights = best
        weights = weights * (gaps[0] < _CLEARLY * np.mean(self._gaps(points, threads) ** 2))
        return {key: weights @ (self.reference[key][theirs] - own[key][ours]) for key in own}


def _match(
    points: Floats, reference: Floats, shift: Floats, threads: int
) -> tuple[Floats, Ints, Ints, Floats]:
    """Return the gap that is left from the points and both ways, and mutual pairs with weights."""
    k = max(1, min(_NEIGHBORS, len(points) // 4, len(reference) // 4))
    for _ in range(_ROUNDS):
        moved = points + shift
        outward, gaps = _core.find_neighbors(reference, moved, k, threads)
        inward, gaps_back = _core.find_neighbors(moved, reference, k, threads)
        is_mutual = (inward[outward] == np.arange(len(points))[:, None, None]).any(axis=2)
        ours, theirs = np.nonzero(is_mutual)[0], outward[is_mutual]
        differences = reference[theirs] - points[ours]
        # Two classes that each only one side holds may pair up, but from far.
        misfits = squared_lengths(differences - shift)
        weights = 1 / (1 + (misfits / (2 * np.median(misfits) + 1e-12)) ** 2)
        weights /= weights.sum()
        shift = weights @ differences
    return (
        np.cumsum([np.mean(gaps[:, 0] ** 2), np.mean(gaps_back[:, 0] ** 2)]),
        ours,
        theirs,
        weights,
    )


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
