"""Chooses the rows on which the dense kernels are built."""

import numpy as np

from fewlabel._labels import Labels
from fewlabel._types import Ints

SAMPLE_ROWS = 2000


def draw_sample(labels: Labels, random: np.random.RandomState) -> tuple[Ints, Ints]:
    """Return labelled and blank rows: all if they fit, else up to three quarters labelled."""
    labelled = random.permutation(np.flatnonzero(~labels.blank))
    blank = random.permutation(np.flatnonzero(labels.blank))
    # A few rows of every class go first, however rare it is.
    held = labels.candidates[labelled]
    urgent = (held & (held.cumsum(axis=0) <= 3)).any(axis=1)
    room = SAMPLE_ROWS - min(len(blank), SAMPLE_ROWS // 4)
    labelled = labelled[np.argsort(~urgent, kind="stable")[:room]]
    return np.sort(labelled), np.sort(blank[: SAMPLE_ROWS - len(labelled)])
