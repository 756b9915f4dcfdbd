"""Why a row got its label: its nearest labelled rows, and the features for and against."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fewlabel import _core
from fewlabel._auto.members.training import TrainingSet
from fewlabel._auto.space.landmarks import Space
from fewlabel._auto.space.representation import Rows
from fewlabel._base.types import Flags, Floats, Ints, Matrix
from fewlabel._preprocessing.encoding import Encoding
from fewlabel._preprocessing.matrix import Shifted, dense, take_columns
from fewlabel._preprocessing.row_blocks import each_block
from fewlabel._preprocessing.scaling import Scaling

_SHOWN = 3
_MARKERS_OF_A_CLASS = 20
_FARTHEST = 3.0  # In deviations, so that one outlying cell is not every row's reason.
_LEAST_WEIGHT = 0.05

Codes = NDArray[np.int32]


@dataclass(frozen=True)
class Reasons:
    """For each of some rows. A feature is 1 + its place among the markers, negative if low."""

    rivals: Codes  # The next likeliest class.
    nearest: Codes
    favouring: Codes  # 0 where there is no more.
    opposing: Codes

    def take(self, rows: Ints) -> "Reasons":
        return Reasons(*(by_row[rows] for by_row in vars(self).values()))


@dataclass(frozen=True)
class Explainer:
    """Compares a row's values with the means of two classes. It does not look inside the stack."""

    columns: Ints  # The encoded columns in which the classes differ most.
    phrases: list[list[str]]  # For a low value of each, and for a high one.
    fills: Floats  # What stands in for a gap.
    scaling: Scaling
    means: Floats  # By class and marker.
    variances: Floats  # Within the classes.
    batch_effects: dict[str, Floats]
    view: str
    labelled: Ints
    points: Floats

    @classmethod
    def fit(cls, data: TrainingSet, shares: Floats, encoding: Encoding, names: list[str]) -> Self:
        """``shares`` belong to every row of the table."""
        space = data.space
        columns, scaling, means = standard_means(space, shares[space.landmarks])
        sizes = shares[space.landmarks].sum(axis=0) + 1e-9
        variances = (1 - sizes @ means**2 / sizes.sum()).clip(0) + 0.2
        contrasts = np.abs(means - np.median(means, axis=0)) / np.sqrt(variances)
        kept = np.unique(np.argsort(-contrasts, kind="stable")[:, :_MARKERS_OF_A_CLASS])
        found = cls(
            columns[kept],
            [encoding.phrases(names, at) for at in columns[kept]],
            encoding.fills[columns[kept]],
            Scaling(scaling.offset[kept], scaling.width[kept]),
            means[:, kept],
            variances[kept],
            {},
            space.batches.view,
            labelled := data.given(data.tested),
            space.rows.coordinates[space.batches.view][labelled],
        )
        if data.labels.batch is None:
            return found
        table, rows = space.landmark_values, space.landmarks
        values = found._standardised(take_columns(table, found.columns, space.threads))
        residuals = pd.DataFrame(values - shares[rows] @ found.means)
        effects = residuals.groupby(data.labels.batch[rows]).mean()
        moved = effects.index.intersection(list(space.batches.shifts))
        return replace(
            found, batch_effects={at: effects.loc[at].to_numpy(copy=True) for at in moved}
        )

    def _standardised(self, X: Matrix) -> Floats:
        return self.scaling(dense(X)).clip(-_FARTHEST, _FARTHEST)

    def reasons(
        self, rows: Rows, scores: Floats, codes: Ints, batch: Any, threads: int, own: bool = False
    ) -> Reasons:
        """``codes`` are the classes to explain. With ``own``, the rows are the training rows."""
        others = np.where(np.arange(scores.shape[1]) == codes[:, None], -np.inf, scores)
        rivals, k = others.argmax(axis=1), min(_SHOWN + own, len(self.points))
        nearest, points = np.empty((len(codes), 0), np.int64), rows.coordinates[self.view]
        if k:  # With hints alone, no row has a label.
            nearest = self.labelled[_core.find_neighbors(self.points, points, k, threads)[0]]
        if own:  # A labelled row is no reason for itself.
            order = np.argsort(nearest == rows.positions[:, None], axis=1, kind="stable")
            nearest = np.take_along_axis(nearest, order[:, :-1], axis=1)
        by_row = codes, rivals, rows.missing > 0, batch if self.batch_effects else None
        task = partial(self._sides, *by_row)
        sides = np.hstack(list(each_block(rows.table, task, "Finding reasons", threads)))
        return Reasons(*(part.astype(np.int32) for part in (rivals, nearest, *sides)))

    def _sides(
        self, codes: Ints, rivals: Ints, has_gaps: Flags, batch: Any, X: Matrix, rows: Ints
    ) -> Codes:
        markers = dense(take_columns(X, self.columns, 1))
        values = self._standardised(markers)
        for name, effect in self.batch_effects.items() if batch is not None else ():
            values[batch[rows] == name] -= effect
        ours, theirs = self.means[codes[rows]], self.means[rivals[rows]]
        values -= (ours + theirs) / 2
        weights = values * (ours - theirs) / self.variances
        if has_gaps[rows].any():  # A filled gap is no evidence.
            weights[(markers == self.fills.astype(X.dtype)) & has_gaps[rows, None]] = 0
        return np.array([_strongest(weights, values), _strongest(-weights, values)], np.int32)

    def table(
        self,
        reasons: Reasons,
        chances: Floats,
        classes: NDArray[Any],
        training_labels: NDArray[Any],
    ) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "label": classes[chances.argmax(axis=1)],
                "confidence": chances.max(axis=1),
                "runner_up": classes[reasons.rivals],
                "nearest": reasons.nearest.tolist(),
                "nearest_labels": training_labels[reasons.nearest].tolist(),
                "for": list(map(self._features, reasons.favouring)),
                "against": list(map(self._features, reasons.opposing)),
            }
        )

    def _features(self, codes: Codes) -> list[str]:
        return [self.phrases[abs(at) - 1][int(at > 0)] for at in codes if at]


def _strongest(weights: Floats, values: Floats) -> Ints:
    rows, found = np.arange(len(weights)), []
    weights = weights.copy()
    for _ in range(_SHOWN):
        best = weights.argmax(axis=1)
        found.append(
            (best + 1) * np.sign(values[rows, best]) * (weights[rows, best] > _LEAST_WEIGHT)
        )
        weights[rows, best] = 0
    return np.transpose(found)


def standard_means(space: Space, shares: Floats) -> tuple[Ints, Scaling, Floats]:
    """Return the columns that vary most, their scaling, and means by the landmarks' shares."""
    view, table = space.representation.views["standard"], space.landmark_values
    assert isinstance(view.scaling, Scaling)
    weights = shares / (shares.sum(axis=0) + 1e-9)
    sums = Shifted(table, np.zeros(table.shape[1]), space.threads).transposed_times(weights)
    offsets = np.outer(weights.sum(axis=0), view.scaling.offset)
    return view.columns, view.scaling, (sums[view.columns].T - offsets) / view.scaling.width
