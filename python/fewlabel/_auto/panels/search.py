"""The ways to find a few features that explain the labels, and the vote that steadies them.

Each takes some columns, the rows to learn from and their shares of each class. It returns places
among those columns, best first, and at most one for each of the user's features.
"""

from collections.abc import Callable, Sequence

import numpy as np

from fewlabel import _core
from fewlabel._auto.select.forward import class_links, forward_places
from fewlabel._auto.select.tempered import Tempered
from fewlabel._base.distances import squared_lengths
from fewlabel._base.types import Floats, Ints

Search = Callable[[Tempered, Ints, Floats, int], Ints]

_PENALTY = 60  # In rows. With few, a feature should lose little for being like a chosen one.
_SHORTLIST, _BAGS, _BAG = 500, 15, 0.7
_REDUNDANCY = 0.3
_RADIUS, _REDUCT_ROWS, _REDUCT_COLUMNS = 0.15, 400, 100


def _by_ridge(columns: Tempered, rows: Ints, shares: Floats, size: int) -> Ints:
    asked = rows, shares, columns.batches[rows], columns.sources
    return forward_places(columns.table, *asked, size, _PENALTY / len(rows))


def _by_pearson(columns: Tempered, rows: Ints, shares: Floats, size: int) -> Ints:
    places = _shortlist(columns, rows, shares, _SHORTLIST, one_each=True)
    values, size = np.ascontiguousarray(columns.values(places)[rows]), min(size, len(places))
    chosen = _core.select_features(values, shares.argmax(axis=1), size, _REDUNDANCY, 1.0, 1)[1]
    return _filled(places[chosen], places, size)


def _by_reducts(columns: Tempered, rows: Ints, shares: Floats, size: int) -> Ints:
    """A reduct stops once the classes are apart, so the next is made from the other features."""
    places = _shortlist(columns, rows, shares, max(_REDUCT_COLUMNS, 2 * size), one_each=True)
    some = slice(None, None, len(rows) // _REDUCT_ROWS + 1)
    values, codes = columns.values(places)[rows[some]], shares[some].argmax(axis=1)
    chosen: list[int] = []
    while n_left := min(size, len(places)) - len(chosen):
        rest = np.delete(np.arange(len(places)), chosen)
        table = np.ascontiguousarray(values[:, rest])
        reduct = _core.find_reduct(table, codes, "entropy", _RADIUS, max_features=n_left, threads=1)
        chosen += rest[reduct[0] or [0]].tolist()
    return places[chosen]


SEARCHES: dict[str, Search] = {"ridge": _by_ridge, "pearson": _by_pearson, "reduct": _by_reducts}


def chosen_by_vote(
    search: Search, columns: Tempered, rows: Ints, shares: Floats, sizes: Sequence[int], seed: int
) -> list[Ints]:
    """Search in several parts of the rows, and then among the features that were found most."""
    if len(np.unique(shares.argmax(axis=1))) < 2:  # The papers' scores need two classes.
        search = _by_ridge
    places = np.sort(_shortlist(columns, rows, shares, max(_SHORTLIST, 5 * max(sizes))))
    columns, random, lists = columns.at(places), np.random.default_rng(seed), []
    firsts = np.unique(shares.argmax(axis=1), return_index=True)[1]
    for _ in range(_BAGS):
        bag = np.union1d(firsts, random.permutation(len(rows))[: round(_BAG * len(rows))])
        lists.append(search(columns, rows[bag], shares[bag], max(sizes)))
    found = []
    for size in sizes:
        votes = np.zeros(len(places))
        for listed in lists:
            votes[listed[:size]] += np.linspace(1, 0.5, len(listed[:size]))
        best = np.argsort(-votes, kind="stable")[: min(2 * size, np.count_nonzero(votes))]
        pool = np.union1d(best, lists[0][:size] if _repeats(columns, best) else best)
        found.append(places[pool[search(columns.at(pool), rows, shares, size)]])
    return found


def _repeats(columns: Tempered, places: Ints) -> bool:
    """Several categories of one feature may leave too few features."""
    return len(np.unique(columns.sources[places])) < len(places)


def _shortlist(
    columns: Tempered, rows: Ints, shares: Floats, count: int, one_each: bool = False
) -> Ints:
    """Return the places that go most with the classes, best first, of ``count`` features."""
    links = class_links(columns.table, rows, shares, columns.batches[rows])
    # The best markers of each class come first, so that a small class has some.
    turns = np.argsort(np.argsort(-np.abs(links), axis=1, kind="stable"), axis=1).min(axis=0)
    ranked = np.lexsort((-squared_lengths(links.T), turns))
    firsts = np.sort(np.unique(columns.sources[ranked], return_index=True)[1])[:count]
    return ranked[firsts] if one_each else ranked[: firsts[-1] + 1]


def _filled(chosen: Ints, ranked: Ints, size: int) -> Ints:
    """Columns that are constant in these rows come last."""
    return np.r_[chosen, ranked[~np.isin(ranked, chosen)]][:size]
