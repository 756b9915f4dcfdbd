"""Finds where missing cells make rows unlike the labelled ones, which filling them would hide."""

import numpy as np
from scipy.stats import hypergeom

from fewlabel._base.types import Flags, Floats, Ints

_MARGIN = 0.25  # Of the columns.


def lopsided_columns(gaps: Flags, blank: Flags) -> Ints:
    """Return the columns that most blank rows lack and labelled rows hold, beyond chance."""
    in_blank, in_labelled = gaps[blank].sum(axis=0), gaps[~blank].sum(axis=0)
    n_blank, n_labelled = blank.sum(), (~blank).sum()
    columns = np.flatnonzero(in_blank / max(n_blank, 1) - in_labelled / n_labelled > 0.5)
    counts = in_labelled[columns]
    luck = hypergeom.cdf(counts, len(blank), counts + in_blank[columns], n_labelled)
    return columns[luck * gaps.any(axis=0).sum() < 0.001]


def missing_shares(gaps: Flags, sample: Floats, sources: Ints) -> Floats:
    """Return the share that each row lacks of the features that vary in the sample."""
    if not gaps.any():
        return np.zeros(len(gaps))
    varying = np.flatnonzero((sample != sample[0]).any(axis=0))
    return gaps[:, varying[np.unique(sources[varying], return_index=True)[1]]].mean(axis=1)


def most_missing(labelled_shares: Floats) -> float:
    """Return the missing share beyond which the labelled rows no longer vouch for a row."""
    return min(float(np.quantile(labelled_shares, 0.9)) + _MARGIN, 0.999)
