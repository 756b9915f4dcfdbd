"""Places the rows of a table on a plane."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from fewlabel._base.estimators import CandidateClassifier
from fewlabel._base.frames import is_outside_memory
from fewlabel._base.types import Floats, Ints
from fewlabel._preprocessing.encoding import checked_block
from fewlabel._preprocessing.matrix import dense, moments_of
from fewlabel._preprocessing.row_blocks import RowBlocks
from fewlabel._preprocessing.scaling import unit_variance
from fewlabel._preprocessing.stage import Preprocessing

_FARTHEST = 5  # In deviations. One wild cell would otherwise squeeze all other rows into a dot.
_NO_SPREAD = 1e-9
_MOST_COLUMNS = 2000  # Of a table whose columns share a unit: a normalised or a sparse one.


def mapped_values(model: CandidateClassifier, table: Any, rows: Ints) -> Floats:
    """Return those rows as the model preprocessed them. No other row is made dense."""
    if is_outside_memory(table):
        table = RowBlocks(table, True, 1, steps=(checked_block,))
    sample = getattr(table, "iloc", table)[rows]
    is_tuned = getattr(model, "variant", None) == "tuned"  # It normalises for itself.
    if (stage := getattr(model, "_preprocessing", None)) is None or is_tuned:
        kind = "auto" if is_tuned else "none"
        stage, _ = Preprocessing.fit(sample, kind, None, 1)
    values = stage.transform(sample, 1, is_lean=stage.normalisation is not None).values[:]
    if values.shape[1] > _MOST_COLUMNS and (stage.normalisation or sparse.issparse(values)):
        by_spread = np.argsort(-moments_of(values, 1).deviation, kind="stable")
        values = values[:, np.sort(by_spread[:_MOST_COLUMNS])]
    return dense(values)


def principal_plane(values: Floats) -> tuple[Floats, Floats]:
    """Return two principal coordinates of each row, and their shares of the variance.

    A coordinate along which the rows do not vary is 0, as is its share.
    """
    scaled = unit_variance(values)(values)
    scaled.clip(-_FARTHEST, _FARTHEST, out=scaled)
    scaled -= scaled.mean(axis=0)
    points, shares = np.zeros((len(values), 2)), np.zeros(2)
    if total := np.einsum("ij,ij->", scaled, scaled):
        directions, lengths, _ = randomized_svd(scaled, 2, random_state=0)
        found = int((lengths**2 > _NO_SPREAD * total).sum())
        points[:, :found] = (directions * lengths)[:, :found]
        shares[:found] = lengths[:found] ** 2 / total
    return points.round(4), shares  # The last digits depend on the number of BLAS threads.
