"""Judges new rows together: whether they are shifted, and which clusters no training row is like.

One row's distance cannot show a class that the training table lacked: its batch may move it just as
far, and the axes were not chosen to show that class. So the question is turned round. Each training
row points to the new rows that are nearest to it, and a cluster that none points to is unmatched.
The clusters come from the new rows' own axes too.
"""

from typing import Any

import numpy as np
from scipy.special import expit

from fewlabel import _core
from fewlabel._auto.space.representation import Rows, own_coordinates
from fewlabel._auto.trust.neighborhoods import after_steps, compared, random_walk, without_noise
from fewlabel._auto.trust.reference import Reference
from fewlabel._auto.trust.traits import Traits, effect_of
from fewlabel._base.distances import squared_lengths
from fewlabel._base.types import Flags, Floats, Ints

# On the log odds that a new row is of no named class. ``bench/tune_errors.py`` fits them.
EFFECTS = {"always": -3.54, "standard matches": -1.58, "distance": 0.52}
_TRAITS = (
    "has clusters",
    "all foreign",
    "matches",
    "spread of matches",
    "standard matches",
    "distance",
    "shift",
)
_FEWEST_ROWS, _MOST_ROWS = 20, 2000
_CLEAR_SHIFT = 0.035  # The share of the rows' squared distance from their classes that is common.
_OF_SPREAD, _IF_ALL_FOREIGN = 0.3, 0.65  # The first is of the variance among the classes.
_POINTERS = 5  # From each training row, if there are as many of them as new rows.
_MOST_MATCHES = 1.5  # Of their mean, or a few central rows would take them all.
_STEPS_FOR_MATCHES, _STEPS_FOR_PLACES = 10, 3


def group_traits(reference: Reference, rows: Rows, codes: Ints, batch: Any, threads: int) -> Traits:
    """``codes`` are the rows' best classes. Batches too small to form clusters are pooled."""
    traits = {name: np.zeros(len(codes)) for name in _TRAITS}
    groups = np.zeros(len(codes), int) if batch is None else np.unique(batch, False, True)[1]
    groups = np.where(np.bincount(groups)[groups] >= _FEWEST_ROWS, groups, -1)
    for group in np.unique(groups):
        some = np.flatnonzero(groups == group)
        for name, values in _of_group(reference, rows.take(some), codes[some], threads).items():
            traits[name][some] = values
    return traits


def unmatched(traits: Traits) -> Floats:
    """Return the chance that each row is of no named class."""
    by_cluster = traits["has clusters"] * expit(effect_of(traits, EFFECTS))
    return np.maximum(by_cluster, _IF_ALL_FOREIGN * traits["all foreign"])


def are_shifted(traits: Traits) -> Flags:
    return np.asarray(traits["shift"] > _CLEAR_SHIFT)


def _of_group(reference: Reference, rows: Rows, codes: Ints, threads: int) -> Traits:
    """A trait that holds for the whole group is one number."""
    everyone = reference.denoised(rows) @ reference.whitening
    sample = np.arange(0, len(everyone), len(everyone) // _MOST_ROWS + 1)
    sample = sample[np.unique(_core.first_copies(everyone[sample], threads))]
    points, codes, nodes = everyone[sample], codes[sample], reference.nodes @ reference.whitening
    places, node_places = (compared(one, reference.is_wide) for one in (points, nodes))
    centres = _means(node_places, reference.shares)
    whole = {
        "shift": _common_share(places - centres[codes]),
        "all foreign": _are_foreign(places, codes, node_places, reference.shares),
    }
    if len(sample) < _FEWEST_ROWS:
        return whole

    own = without_noise(own_coordinates(rows.take(sample), reference.view, threads))
    walk = random_walk([places, compared(own, reference.is_wide)], threads)
    matches = _matches(nodes, reference.shares, points, codes, threads)
    matches = after_steps(walk, matches, _STEPS_FOR_MATCHES).clip(max=_MOST_MATCHES)
    moves = after_steps(walk, places, _STEPS_FOR_PLACES) - centres[codes]
    distances = np.sqrt(squared_lengths(moves)) + 1e-9
    nearest = _core.find_neighbors(points, everyone, 1, threads)[0][:, 0]
    return whole | {
        "has clusters": True,
        "spread of matches": matches.std(),
        "matches": matches[nearest] - 1,
        # Where a batch has drifted far, most clusters are unmatched, and that says less.
        "standard matches": (matches[nearest] - 1) / (matches.std() + 0.1),
        "distance": np.log(distances / np.median(distances)).clip(0, 2)[nearest],
    }


def _are_foreign(places: Floats, codes: Ints, nodes: Floats, shares: Floats) -> bool:
    """Whether the rows lie off their classes, and do not show those classes as a batch would."""
    own = np.eye(shares.shape[1])[codes]
    centres, means, weights = _means(nodes, shares), _means(places, own), own.mean(axis=0)
    spread = _variance(centres, shares.mean(axis=0))
    within = _variance(nodes, np.full(len(nodes), 1 / len(nodes))) - spread
    by_chance = within * np.count_nonzero(weights) / len(places)
    is_off = weights @ squared_lengths(means - centres) > 3 * by_chance + _OF_SPREAD * spread
    return bool(is_off and _variance(means, weights) < by_chance + _OF_SPREAD * spread)


def _means(points: Floats, shares: Floats) -> Floats:
    return (shares / (shares.sum(axis=0) + 1e-9)).T @ points


def _variance(points: Floats, weights: Floats) -> float:
    return float(weights @ squared_lengths(points - weights @ points))


def _matches(nodes: Floats, shares: Floats, points: Floats, codes: Ints, threads: int) -> Floats:
    """Count the nodes of its own class that point to each new row. The mean is 1."""
    k = int(np.clip(_POINTERS * len(points) / len(nodes), _POINTERS, len(points) // 4))
    targets = _core.find_neighbors(points, nodes, k, threads)[0]
    votes = np.take_along_axis(shares, codes[targets], axis=1)
    counts = np.bincount(targets.ravel(), votes.ravel(), len(points)) + 1e-9
    counts = counts.clip(max=_MOST_MATCHES * counts.mean())
    return counts / counts.mean()


def _common_share(moves: Floats) -> float:
    """Return how much of the moves' squared length they share, beyond what chance gives."""
    common = moves.mean(axis=0)
    return float(common @ common / (squared_lengths(moves).mean() + 1e-12) - 3 / len(moves))
