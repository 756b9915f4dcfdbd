"""Finds how few features suffice."""

from collections.abc import Sequence

import numpy as np

from fewlabel._auto.panels.building import Builder
from fewlabel._auto.panels.intervals import weights_of
from fewlabel._auto.select.tempered import in_order
from fewlabel._base.folds import deal_folds
from fewlabel._base.types import Floats, Ints

_NEGLIGIBLE = 0.01  # A loss of accuracy.
_INNER_FOLDS = 3


def credit_for(chances: Floats, shares: Floats) -> Floats:
    """Return each row's share of the class that each size of panel gave it."""
    return shares[np.arange(len(shares)), chances.argmax(axis=2)]


def least_sufficient(credit: Floats, subjects: Ints) -> int:
    """Return the place of the least size that is not clearly worse than the best."""
    if len(subjects) == 0:
        return len(credit) - 1
    weights = weights_of(subjects)
    losses = credit[np.argmax(credit @ weights)] - credit
    means = losses @ weights / weights.sum()
    margins = np.sqrt((losses - means[:, None]) ** 2 @ weights) / weights.sum()
    return int(np.argmax(means <= np.maximum(margins, _NEGLIGIBLE)))


def least_sufficient_within(
    builder: Builder, rows: Ints, shares: Floats, subjects: Ints, sizes: Sequence[int]
) -> int:
    """The same for one fold, from its own rows alone. The other folds have seen what it hides."""
    folds = deal_folds(shares.argmax(axis=1), _INNER_FOLDS, subjects)
    credit = np.zeros((len(sizes), len(rows)))
    for fold in folds if len(folds) > 1 else ():
        panels = builder.build(np.delete(rows, fold), np.delete(shares, fold, axis=0), sizes)
        chances = [
            one.formula.probabilities(in_order(builder.raw, one.columns)[rows[fold]])
            for one in panels
        ]
        credit[:, fold] = credit_for(np.array(chances), shares[fold])
    return least_sufficient(credit, subjects)
