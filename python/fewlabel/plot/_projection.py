"""Places the rows of a table on a plane."""

import numpy as np
from sklearn.utils.extmath import randomized_svd

from fewlabel._base.types import Floats
from fewlabel._preprocessing.scaling import unit_variance

_FARTHEST = 5  # In deviations. One wild cell would otherwise squeeze all other rows into a dot.
_NO_SPREAD = 1e-9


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
