"""Adds features one at a time, each the best help to those before it."""

import numpy as np

from fewlabel import _core
from fewlabel._base.distances import squared_lengths
from fewlabel._base.types import Floats, Ints
from fewlabel._preprocessing.matrix import Shifted, take_columns

# Strong, so that a feature loses only a little for each chosen one that it correlates with.
_PENALTY = 20.0
_SHORTLIST = 1000


def within_batches(values: Floats, batches: Ints) -> Floats:
    """Subtract the mean of each row's batch."""
    members = batches == np.unique(batches)[:, None]
    return values - members.T @ (members @ values / members.sum(axis=1, keepdims=True))


def class_links(table: Shifted, rows: Ints, shares: Floats, batches: Ints) -> Floats:
    """Return each class's correlation with each column, within batches, times the rows' root.

    ``table`` is standardised, and ``shares`` and ``batches`` belong to its ``rows``.
    """
    targets = within_batches(shares, batches)
    # A class with next to no rows is not scaled up: its shares are mostly noise.
    targets /= np.sqrt(np.maximum(squared_lengths(targets.T), 0.5))
    spread = np.zeros((table.values.shape[0], targets.shape[1]))  # Cheaper than copying wide rows.
    spread[rows] = targets
    return table.transposed_times(spread).T


def forward_places(
    table: Shifted,
    rows: Ints,
    shares: Floats,
    batches: Ints,
    sources: Ints,
    n_features: int,
    penalty: float = _PENALTY,
) -> Ints:
    """Return the columns that best explain the class shares in a ridge regression.

    Columns with one source stand for one categorical feature, and only one of them is taken.
    """
    links = class_links(table, rows, shares, batches)
    ranked = np.argsort(-squared_lengths(links.T), kind="stable")
    first_places = np.sort(np.unique(sources[ranked], return_index=True)[1])
    n_features = min(n_features, len(first_places))
    listed = np.sort(ranked[: max(_SHORTLIST, 5 * n_features, first_places[n_features - 1] + 1)])
    columns = take_columns(table.values, listed, 1)[rows]
    codes = np.unique(batches, return_inverse=True)[1]
    asked = links[:, listed], sources[listed], n_features, penalty
    return listed[_core.select_forward(columns, codes, *asked)]
