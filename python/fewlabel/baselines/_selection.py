"""Which columns the selectors may choose, and which of them wins a tie."""

import numpy as np

from fewlabel._base.types import Floats, Ints
from fewlabel._preprocessing.scaling import unit_variance, varying_columns


def columns_by_gap(X: Floats, codes: Ints, random: np.random.RandomState) -> tuple[Ints, Floats]:
    """Return the varying columns, widest gap between class means first, and X on them, scaled.

    With few labels most scores tie. A selector that works in this order and lets the first win
    breaks those ties by the gap, and then by chance, but never by position in X.
    """
    scaling = unit_variance(X)
    scaled = scaling(X)
    means = [scaled[codes == code].mean(axis=0) for code in np.unique(codes[codes >= 0])]
    gaps = np.var(means, axis=0).round(9)
    columns = random.permutation(varying_columns(scaling))
    columns = columns[np.argsort(-gaps[columns], kind="stable")]
    return columns, scaled.take(columns, axis=1)
