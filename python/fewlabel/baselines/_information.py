"""Entropies of binned features, in nats. A table of bins holds one feature in each row."""

import numpy as np
from scipy.special import entr

from fewlabel._base.types import Flags, Floats, Ints

_DECIMALS = 12  # Equal information must tie, whatever the order of summation.
_BLOCK_CELLS = 1 << 21


class BinnedFeatures:
    """Compares one variable at a time with all the features, so no matrix of pairs is formed."""

    def __init__(self, bins: Ints):
        self.bins = np.ascontiguousarray(bins)
        self._n_bins = int(bins.max()) + 1
        self._entropies = self._joint_entropies(np.zeros(bins.shape[1], dtype=np.int64))

    def _joint_entropies(self, variable: Ints) -> Floats:
        n_cells = self._n_bins * (int(variable.max()) + 1)
        terms = entr(np.arange(len(variable) + 1) / len(variable))
        step = max(_BLOCK_CELLS // max(n_cells, len(variable)), 1)
        entropies = []
        for start in range(0, len(self.bins), step):
            cells = self.bins[start : start + step] + self._n_bins * variable
            cells += n_cells * np.arange(len(cells))[:, None]
            counts = np.bincount(cells.ravel(), minlength=n_cells * len(cells))
            entropies.append(terms[counts].reshape(-1, n_cells).sum(axis=1))
        return np.concatenate(entropies)

    def _shared_and_total(self, variable: Ints) -> tuple[Floats, Floats]:
        total = self._entropies + entr(np.bincount(variable) / len(variable)).sum()
        return np.maximum(total - self._joint_entropies(variable), 0), total

    def mutual_information(self, variable: Ints) -> Floats:
        return self._shared_and_total(variable)[0].round(_DECIMALS)

    def symmetric_uncertainty(self, variable: Ints) -> Floats:
        """Return ``2 I / (H + H')``: 0 for independent variables, and 1 for equivalent ones."""
        shared, total = self._shared_and_total(variable)
        return (2 * shared / np.where(total > 0, total, 1)).round(_DECIMALS)


def supervised_bins(X: Floats, codes: Ints, *, force_cut: bool = False) -> Ints:
    """Cut each column where class entropy falls most, while the cut pays for its description.

    This is Fayyad and Irani's rule. ``force_cut`` makes the first cut even if it does not pay.
    """
    one_hot = codes[:, None] == np.unique(codes)
    step = max(_BLOCK_CELLS // one_hot.size, 1)
    blocks = []
    for start in range(0, X.shape[1], step):
        features = X[:, start : start + step].T
        order = features.argsort(axis=1)
        # counts[k, a, i]: the rows of class k among the i least values of feature a.
        counts = np.pad(one_hot.T[:, order].cumsum(axis=2), ((0, 0), (0, 0), (1, 0)))
        rises = np.diff(np.take_along_axis(features, order, axis=1), axis=1) > 0
        cuts = _find_cuts(counts, np.pad(rises, ((0, 0), (1, 1))), force_cut)
        bins = np.empty_like(order)
        np.put_along_axis(bins, order, cuts[:, :-1].cumsum(axis=1), axis=1)
        blocks.append(bins)
    return np.concatenate(blocks)


def _find_cuts(counts: Ints, allowed: Flags, force_cut: bool) -> Flags:
    n_features, n_places = allowed.shape
    places = np.arange(n_places)
    terms = entr(places)

    def total_entropy(held: Ints) -> Floats:
        return terms[held].sum(axis=0) - terms[held.sum(axis=0)]

    def description(held: Ints) -> Floats:
        return np.count_nonzero(held, axis=0) * total_entropy(held) / held.sum(axis=0).clip(1)

    cuts = np.zeros(allowed.shape, dtype=bool)
    # Each batch holds at most one interval of a feature, so none outgrows the block.
    batches = [(np.arange(n_features), np.zeros(n_features, int), np.full(n_features, places[-1]))]
    while batches:
        features, low, high = batches.pop()
        intervals = np.arange(len(features))
        whole = counts[:, features, high] - counts[:, features, low]
        below = (counts[:, features] - counts[:, features, low, None]).clip(0, whole[:, :, None])
        inside = allowed[features] & (places > low[:, None]) & (places < high[:, None])
        remaining = total_entropy(below) + total_entropy(whole[:, :, None] - below)
        remaining = np.where(inside, remaining, np.inf)
        best = remaining.argmin(axis=1)
        left = below[:, intervals, best]
        n_classes = np.count_nonzero(whole, axis=0)
        price = np.log(np.maximum(high - low - 1, 1))
        price += n_classes * np.log(3) + np.log1p(-2 * 3.0**-n_classes)
        price += description(left) + description(whole - left) - description(whole)
        gain = total_entropy(whole) - remaining[intervals, best]
        made = inside.any(axis=1) if force_cut else gain > price + 10.0**-_DECIMALS
        force_cut = False
        if made.any():
            features, low, best, high = features[made], low[made], best[made], high[made]
            cuts[features, best] = True
            batches += [(features, low, best), (features, best, high)]
    return cuts
