"""Adds what the members miss in single columns: a covariate's signal, or one decisive gene's.

The members read axes, in which one column of thousands is drowned. So a column that clearly follows
the labels gets a logistic regression of its own, on top of the members' scores for hidden labels.
Where those are right already, it learns next to nothing.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, minimize
from scipy.special import expit

from fewlabel import _core
from fewlabel._auto.members.base import Predictor, centred
from fewlabel._auto.members.training import TrainingSet
from fewlabel._auto.space.landmarks import Space
from fewlabel._auto.space.representation import Ranks, Rows, ranks_among
from fewlabel._auto.stack.decisive import Decisive, evidence, find_decisive, links, unit_length
from fewlabel._base.types import Flags, Floats, Ints
from fewlabel._preprocessing.matrix import dense
from fewlabel._preprocessing.scaling import Scaling, unit_variance

SINGLE_COLUMNS = "single columns"
_FEWEST_TESTS = 5
_FARTHEST = 3.0  # In deviations.
_ODDS_OF_COVARIATES = 0.25  # That one matters, before any label is seen.
# It may do so by its value, by its rank, or by how far that lies from the middle.
_ODDS_OF_SHAPES = np.array([1, 0.2, 0.1])
_UNLIKELY = 0.4  # A column with a smaller chance of mattering would mostly add noise.
_STEEPEST = 10.0  # In logits for each deviation.
_TRUST_IN_MEMBERS = 4.0
_WAVES = 3  # Of a spectrum's baseline: its level, tilt and bend.


@dataclass(frozen=True)
class SingleColumns(Predictor):
    columns: Ints  # Ascending.
    mixing: Floats  # By column and input. Most inputs are just one column.
    loadings: Floats  # What a move along each standard axis does to each input.
    scaling: Scaling
    ranks: Ranks
    weights: Floats  # For each input in each shape, by class. The last row is the intercept.

    def scores(self, rows: Rows, threads: int) -> Floats:
        return self.design(rows, threads) @ self.weights

    def design(self, rows: Rows, threads: int) -> Floats:
        inputs = _inputs(rows, self.columns, self.mixing, self.loadings, threads)
        values = self.scaling(inputs).clip(-_FARTHEST, _FARTHEST)
        ranks = np.sqrt(12) * _core.mid_ranks(inputs, self.ranks.ordered, threads)
        return np.c_[values, ranks, ranks**2 - 1, np.ones(len(values))]


class Addition(NamedTuple):
    predictor: SingleColumns
    factor: float  # On the members' scores.
    out_of_fold: Floats  # What it adds to those of the tested rows, once they are so scaled.


class _Units(NamedTuple):
    """The tests. A subject's rows of one class are averaged, since they are not independent."""

    means: sparse.csr_array  # By unit and tested row.
    shares: Floats
    scores: Floats

    def take(self, units: Ints) -> "_Units":
        return _Units(self.means[units], self.shares[units], self.scores[units])


class _Priors(NamedTuple):
    """For each input in each shape."""

    log_odds: Floats  # That it matters.
    most_evidence: Floats  # For each test.
    classes: Flags  # And by class: those that it may score.


def fit_single_columns(data: TrainingSet, shares: Floats, scores: Floats) -> Addition | None:
    """Take the tested rows' shares of the classes, and the members' scores without their labels."""
    space, units = data.space, _units(data, shares, scores)
    if len(units.shares) < _FEWEST_TESTS:
        return None
    decisive = find_decisive(data, *units)
    if len(decisive.columns) + len(space.covariates) + len(space.spectrum) == 0:
        return None
    unfitted = _unfitted(space, np.unique(decisive.columns))
    priors = _priors(decisive, unfitted.mixing.shape[1], *units.shares.shape)
    design = unfitted.design(space.rows.take(data.tested), space.threads)
    factor, weights = _fit(design, units, priors)
    if not weights.any():
        return None
    added = np.empty(scores.shape)
    for fold in data.folds(data.n_tested):
        others = units.take(np.flatnonzero(units.means[:, fold].sum(axis=1) == 0))
        own_factor, own_weights = _fit(design, others, priors)
        added[fold] = (own_factor - factor) * scores[fold] + design[fold] @ own_weights
    return Addition(replace(unfitted, weights=weights), factor, added)


def _unfitted(space: Space, genes: Ints) -> SingleColumns:
    """The inputs are the genes, the covariates, and the baseline that spectra had damped."""
    singles, spectrum = np.r_[genes, space.covariates], space.spectrum
    columns = np.union1d(singles, spectrum)
    waves = np.zeros((len(columns), _WAVES if len(spectrum) else 0))
    angles = np.outer(np.linspace(0, np.pi, len(spectrum)), np.arange(waves.shape[1]))
    waves[np.searchsorted(columns, spectrum)] = np.cos(angles)
    mixing = np.c_[columns[:, None] == singles, waves]
    loadings = space.representation.views["standard"].loadings(columns)
    loadings[:, np.isin(columns, space.covariates)] = 0  # A site's patients may truly be older.
    parts = columns, mixing, loadings @ mixing
    inputs = _inputs(space.rows.take(space.landmarks), *parts, space.threads)
    return SingleColumns(*parts, unit_variance(inputs), ranks_among(inputs, 1), np.empty(0))


def _inputs(rows: Rows, columns: Ints, mixing: Floats, loadings: Floats, threads: int) -> Floats:
    values = dense(rows.columns(columns, threads)) @ mixing
    return values if rows.moves is None else values + rows.moves @ loadings


def _priors(decisive: Decisive, n_inputs: int, n_units: int, n_classes: int) -> _Priors:
    genes, at = np.unique(decisive.columns, return_inverse=True)
    odds = _ODDS_OF_COVARIATES / max(n_inputs - len(genes), 2) / (n_classes - 1)
    log_odds = np.repeat(np.log(odds * _ODDS_OF_SHAPES), n_inputs)
    most = np.full(len(log_odds), np.log(n_classes))
    log_odds[at], most[at] = decisive.log_odds, decisive.most_evidence / n_units
    is_covariate = np.arange(len(log_odds)) % n_inputs >= len(genes)
    classes = np.repeat(is_covariate[:, None], n_classes, axis=1)
    classes[at, decisive.classes] = True
    return _Priors(log_odds, most, classes)


def _units(data: TrainingSet, shares: Floats, scores: Floats) -> _Units:
    rows, groups = np.arange(data.n_tested), data.tested_groups
    pairs = rows if groups is None else groups * shares.shape[1] + shares.argmax(axis=1)
    _, units, sizes = np.unique(pairs, return_inverse=True, return_counts=True)
    means = sparse.csr_array((1 / sizes[units], (units, rows)))
    # The only subject of a class is bound to be missed, so its errors say nothing.
    means = means[np.flatnonzero(means @ data.test_worth(shares))]
    return _Units(means, means @ shares, means @ scores)


def _fit(design: Floats, units: _Units, priors: _Priors) -> tuple[float, Floats]:
    """Return the factor on the members' scores, and the weights that are added to them."""
    (n_units, n_classes), design = units.shares.shape, units.means @ design
    none = np.zeros((design.shape[1], n_classes))
    if n_units < _FEWEST_TESTS - 1:
        return 1.0, none
    explained = (links(design[:, :-1].copy(), unit_length(units.shares)) * priors.classes).max(
        axis=1
    )
    found = np.minimum(evidence(explained, n_units), n_units * priors.most_evidence)
    chances = (expit(found + priors.log_odds) - _UNLIKELY).clip(0) / (1 - _UNLIKELY)
    if not chances.any():
        return 1.0, none
    slopes = np.minimum(
        2 * np.sqrt(explained) / (1 - explained), _STEEPEST
    )  # As between two bells.
    # Each weight is fitted in units of its prior spread.
    spreads = (chances * slopes)[:, None] * priors.classes
    spreads = np.vstack([spreads, spreads.max(axis=0) / 2])
    candidates = units.shares > 0.5 / n_classes

    def loss(parts: Floats) -> tuple[float, Floats]:
        factor, weights = parts[0], parts[1:].reshape(none.shape)
        logits = factor * units.scores + design @ (spreads * weights)
        value, slopes = _core.candidate_loss(logits, candidates)
        trust = _TRUST_IN_MEMBERS / chances.max()
        value += trust * (factor - 1) ** 2 / 2 + np.sum(weights**2) / 2
        by_factor = np.sum(slopes * units.scores) + trust * (factor - 1)
        return value, np.r_[by_factor, (spreads * (design.T @ slopes) + weights).ravel()]

    limits = Bounds(np.r_[0.1, np.full(none.size, -np.inf)], np.r_[1, np.full(none.size, np.inf)])
    start = np.r_[1, none.ravel()]
    # L-BFGS-B wakes SciPy's own BLAS threads, which fight NumPy's: a fit took 30 times as long.
    best = minimize(loss, start, jac=True, method="TNC", bounds=limits, options={"maxfun": 500}).x
    return float(best[0]), centred(spreads * best[1:].reshape(none.shape))
