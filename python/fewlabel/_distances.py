"""Squared lengths and distances of rows, for tables small enough to compare all pairs."""

import numpy as np

from fewlabel._types import Floats


def squared_lengths(rows: Floats) -> Floats:
    return np.einsum("ij,ij->i", rows, rows)


def squared_distances(rows: Floats) -> Floats:
    centred = rows - rows.mean(axis=0)  # Or an offset would cancel the distances' digits.
    lengths = squared_lengths(centred)
    distances = centred @ (-2 * centred.T)
    distances += lengths[:, None] + lengths
    return np.maximum(distances, 0, out=distances)
