"""Chooses the rows on which the dense kernels are built."""

import numpy as np

from fewlabel import _core
from fewlabel._auto.spaces import SCALINGS
from fewlabel._base.distances import squared_distances
from fewlabel._base.labels import Labels
from fewlabel._base.types import Flags, Floats, Ints

SAMPLE_ROWS = 2000
_BLANKS_TO_JUDGE = 10, 200  # The fewest and the most.
_USUAL_TWINS = 0.25  # Of the labelled rows. A fair sample has far fewer.


def draw_sample(
    X: Floats, labels: Labels, random: np.random.RandomState, threads: int
) -> tuple[Ints, Ints, Ints]:
    """Return the sample's labelled and blank rows, and the labelled rows that it has no room for.

    If not all rows fit, up to three quarters of the sample are labelled.
    """
    labelled = random.permutation(np.flatnonzero(~labels.blank))
    blank = random.permutation(np.flatnonzero(labels.blank))
    # A few rows of every class go first, however rare it is.
    held = labels.candidates[labelled]
    urgent = (held & (held.cumsum(axis=0) <= 3)).any(axis=1)
    room = SAMPLE_ROWS - min(len(blank), SAMPLE_ROWS // 4)
    ordered = labelled[np.argsort(~urgent, kind="stable")]
    labelled, surplus = np.sort(ordered[:room]), np.sort(ordered[room:])
    blank = np.sort(blank[: SAMPLE_ROWS - len(labelled)])
    fewest, most = _BLANKS_TO_JUDGE
    if len(blank) >= fewest and len(surplus) == 0:
        rows = X[np.r_[labelled, blank[:: len(blank) // most + 1]]]
        scaled = SCALINGS["standard"](rows, threads)(rows)
        labelled = labelled[~_replicates(scaled, labels.candidates[labelled], threads)]
    return labelled, blank, surplus


def _replicates(rows: Floats, candidates: Flags, threads: int) -> Flags:
    """Mark the labelled rows that nearly repeat an earlier one, unless blank rows do so too.

    A left-out row would be predicted from its twin, which is no test of what blank rows face. The
    labelled rows come first in ``rows``.
    """
    labelled, blank = rows[: len(candidates)], rows[len(candidates) :]
    kinds = np.unique(candidates, axis=0, return_inverse=True)[1].ravel()
    alike, distances = kinds[:, None] == kinds, np.sqrt(squared_distances(labelled))
    to_blank = np.quantile(_core.find_neighbors(labelled, blank, 1, threads)[1], 0.1)
    to_other = np.median(np.where(alike, np.inf, distances).min(axis=1))
    twins = np.tril(alike & (distances < min(to_blank, to_other) / 2), -1)
    are_usual = np.mean(twins.any(axis=0) | twins.any(axis=1)) <= _USUAL_TWINS
    return twins.any(axis=1) & ~are_usual
