"""The definitions, written for clarity and not for speed."""

from collections import Counter

import numpy as np


def unit_range(X):
    return (X - X.min(axis=0)) / np.where(np.ptp(X, axis=0) > 0, np.ptp(X, axis=0), 1)


def squared_distances(A, B):
    return sum(((A[:, [a]] - B[:, a]) ** 2 for a in range(A.shape[1])), np.zeros((len(A), len(B))))


def rough_score(X, y, features, measure, radius, only_class=None):
    """Return the loss, the different-class pairs and the same-class pairs of the labelled rows."""
    points, y = unit_range(X)[y >= 0][:, features], y[y >= 0]
    neighbors = squared_distances(points, points) <= radius * radius * (1 + 1e-9)
    t = np.count_nonzero(neighbors, axis=1)
    s = np.count_nonzero(neighbors & np.equal.outer(y, y), axis=1)
    if only_class is not None:
        t, s = t[y == only_class], s[y == only_class]
    losses = {
        "quality": np.count_nonzero(s < t) / len(t),
        "entropy": s @ np.log(t / s) / len(t),
        "discrimination": np.log(t.sum() / s.sum()),
    }
    return losses[measure], t.sum() - s.sum(), s.sum()


def best_feature(X, y, reduct, choices, *rating):
    trials = [(*rough_score(X, y, [*reduct, a], *rating), a) for a in choices if a not in reduct]
    tied = min(trials)[0] + 1e-9
    return min((other, -same, a) for loss, other, same, a in trials if loss <= tied)[2]


def greedy_reduct(X, y, measure, radius, by_class=False):
    """Return the features and the loss after each."""
    usable = [a for a in range(X.shape[1]) if X[:, a].min() < X[:, a].max()]
    goal = rough_score(X, y, usable, measure, radius)[0]
    reduct, losses = [], []
    while len(reduct) < len(usable) and (not losses or losses[-1] > goal + 1e-9):
        votes = Counter(
            best_feature(X, y, reduct, usable, measure, radius, k)
            for k in (set(y) if by_class else ())
            if rough_score(X, y, reduct, measure, radius, k)[1] > 0
        )
        choices = [a for a in votes if votes[a] == max(votes.values())] or usable
        reduct.append(best_feature(X, y, reduct, choices, measure, radius))
        losses.append(rough_score(X, y, reduct, measure, radius)[0])
    return reduct, losses


def nearest(points, queries, k):
    """Return rows and distances. Without queries, the points ask and skip themselves."""
    distances = squared_distances(points if queries is None else queries, points)
    if queries is None:
        np.fill_diagonal(distances, np.inf)
    rows = np.argsort(distances, axis=1, kind="stable")[:, :k]
    return rows, np.sqrt(np.take_along_axis(distances, rows, axis=1))


def plle(sets, n_classes):
    counted = [len(held) < n_classes for held in sets]
    sets = [set(held) for held in sets]
    while open_classes := {k for held in sets if len(held) > 1 for k in held}:
        counts = Counter(
            k for held, votes in zip(sets, counted, strict=True) if votes for k in held
        )
        winner = max(sorted(open_classes), key=counts.__getitem__)
        sets = [{winner} if winner in held else held for held in sets]
    return [held.pop() for held in sets]
