"""Adds features one at a time, each the best help to those before it."""

import numpy as np

from fewlabel._base.distances import squared_lengths
from fewlabel._base.types import Floats, Ints

# Strong, so that a feature loses only a little for each chosen one that it correlates with.
_PENALTY = 20.0
_SHORTLIST = 1000


def forward_selection(
    table: Floats, rows: Ints, shares: Floats, sources: Ints, n_features: int
) -> Ints:
    """Return the sources whose columns best explain the class shares in a ridge regression.

    ``table`` is standardised, and ``shares`` belong to its ``rows``. Columns with one source stand
    for one categorical feature.
    """
    targets = shares - shares.mean(axis=0)
    # A class with next to no rows is not scaled up: its shares are mostly noise.
    targets /= np.sqrt(np.maximum(squared_lengths(targets.T), 0.5))
    spread = np.zeros((targets.shape[1], len(table)))  # Cheaper than a copy of the wide rows.
    spread[:, rows] = targets.T
    links = spread @ table
    ranked = np.argsort(-squared_lengths(links.T), kind="stable")
    first_places = np.sort(np.unique(sources[ranked], return_index=True)[1])
    n_features = min(n_features, len(first_places))
    listed = ranked[: max(_SHORTLIST, 5 * n_features, first_places[n_features - 1] + 1)]
    columns, links, sources = table.take(listed, axis=1)[rows], links[:, listed], sources[listed]
    columns = (columns - columns.mean(axis=0)) / np.sqrt(len(rows))
    variances = squared_lengths(columns.T) + _PENALTY
    factors = np.zeros((n_features, len(listed)))  # Of a pivoted Cholesky decomposition.
    available, chosen = np.ones(len(listed), dtype=bool), []
    for step in range(n_features):
        best = np.where(available, squared_lengths(links.T) / variances, -1).argmax()
        chosen.append(sources[best])
        available &= sources != sources[best]
        pivot = np.sqrt(variances[best])
        factors[step] = (columns[:, best] @ columns - factors[:step, best] @ factors[:step]) / pivot
        links = links - np.outer(links[:, best] / pivot, factors[step])
        variances -= factors[step] ** 2
    return np.array(chosen)
