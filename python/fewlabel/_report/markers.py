"""The chosen features' values, which colour the map and the heat map."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from fewlabel._base.types import Flags, Floats, Ints, Matrix
from fewlabel._preprocessing.matrix import dense, take_columns
from fewlabel._preprocessing.row_blocks import each_block
from fewlabel._report.run import Feature, Run

_MOST_MARKERS = 30


@dataclass(frozen=True)
class Markers:
    features: list[Feature]
    names: list[str]  # With the category, for a categorical feature.
    values: Floats  # By row and marker, as preprocessed.

    @classmethod
    def of(cls, run: Run, rows: Ints) -> Self:
        features = list(run.features[:_MOST_MARKERS])
        encoding = run.analysis.prepared.preprocessing.encoding
        if not features:
            return cls([], [], np.empty((len(rows), 0)))
        sources, suffixes, columns = encoding.sources, encoding.suffixes, []
        for feature in features:
            own = np.flatnonzero(sources == run.feature_names.index(feature.name))
            suffix = "".join(feature.direction.partition(": ")[1:])
            columns.append(next((at for at in own if suffixes[at] == suffix), own[0]))
        names = [one.name + suffixes[at] for one, at in zip(features, columns, strict=True)]
        wanted, order = np.unique(columns, return_inverse=True)
        task = partial(_values, wanted, np.isin(np.arange(len(run.ids)), rows))
        blocks = each_block(run.space.rows.table, task, "Reading markers", run.space.threads)
        return cls(features, names, np.vstack(list(blocks))[rows.argsort().argsort()][:, order])

    def shades(self) -> Floats:
        """Return the values from 0 to 1, by marker and row. Outliers do not set the scale."""
        least, low, high, most = np.quantile(self.values, [0, 0.01, 0.99, 1], axis=0)
        low, high = np.where(high > low, [low, high], [least, most])
        return ((self.values - low) / np.where(high > low, high - low, 1)).clip(0, 1).T

    def class_means(self, codes: Ints, n_classes: int) -> Floats:
        """Return each marker's mean in each class, in deviations from its overall mean."""
        deviations = self.values.std(axis=0)
        standard = (self.values - self.values.mean(axis=0)) / np.where(deviations, deviations, 1)
        sums = np.zeros((n_classes, len(self.names)))
        np.add.at(sums, codes, standard)
        return sums.T / np.bincount(codes, minlength=n_classes).clip(1)


def _values(columns: Ints, is_wanted: Flags, block: Matrix, rows: Ints) -> Floats:
    return dense(take_columns(block, columns, 1))[is_wanted[rows]]
