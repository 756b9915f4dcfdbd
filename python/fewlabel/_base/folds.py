"""The one place that deals labelled rows into folds."""

import numpy as np

from fewlabel._base.types import Ints


def deal_folds(strata: Ints, n_folds: int, groups: Ints | None = None) -> list[Ints]:
    """Return the positions in each fold. Strata are spread evenly, and a group stays together."""
    order = np.argsort(strata, kind="stable")
    turns = np.arange(len(order))
    if groups is not None:  # A group takes the turn of its first row.
        _, first, group_of = np.unique(groups[order], return_index=True, return_inverse=True)
        turns = first.argsort().argsort()[group_of]
    return [order[turns % n_folds == fold] for fold in range(min(n_folds, turns.max() + 1))]
