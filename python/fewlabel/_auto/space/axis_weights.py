"""Ways to stretch the principal axes. Each takes coordinates, and gives a factor for each axis."""

import numpy as np

from fewlabel._base.distances import squared_lengths
from fewlabel._base.types import Floats

_SIGNAL_AXES = 50


def axis_variances(points: Floats) -> Floats:
    return squared_lengths(points.T) / len(points)


def denoising(points: Floats) -> Floats:
    """Return factors that fade out the axes of noise, and leave a mean squared length of 1."""
    variances, factors = axis_variances(points)[:-1], np.zeros(points.shape[1])
    n_kept = min(_SIGNAL_AXES, len(points) - 2)
    factors[:-1] = 1
    if len(variances) > n_kept > 0:  # The next axis then shows the level of the noise.
        faded = (1 - variances[n_kept] / np.maximum(variances[:n_kept], 1e-300)).clip(0)
        factors[:n_kept], factors[n_kept:] = faded if faded.max() > 1e-6 else 1, 0
    return factors / np.sqrt(variances @ factors[:-1] ** 2 + 1e-300)


def main_axes(points: Floats) -> Floats:
    """Return factors by which an axis counts for more the more the rows vary along it."""
    variances = axis_variances(points)
    return np.sqrt(variances / (variances @ variances + 1e-300))


def whitening(points: Floats) -> Floats:
    """Return factors that even out all axes but the faintest."""
    variances = axis_variances(points)
    return 1 / np.sqrt(variances + 0.01 * (variances @ variances))


def plain(points: Floats) -> Floats:
    return np.ones(points.shape[1])
