"""Tests each feature in each class against the other classes, by the user's fair exact labels.

A unit is a subject's mean in one class. The p-values come from shuffling the classes among the
units, within a batch or a subject. All features share one null distribution for each class, as in
Storey and Tibshirani, "Statistical Significance for Genomewide Studies".
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import linalg, sparse, stats

from fewlabel._auto.pipeline import Analysis
from fewlabel._auto.select.tempered import in_order
from fewlabel._base.distances import squared_lengths
from fewlabel._base.types import Floats, Ints, Matrix
from fewlabel._preprocessing.matrix import blocks, dense

_LEVELS = 4096  # Of a correlation.
_FEWEST_SHUFFLES, _MOST_SHUFFLES, _NULL_VALUES = 40, 2000, 2_000_000
_BLOCK_CELLS = 1_000_000


@dataclass(frozen=True)
class Contrasts:
    means: sparse.csr_array  # By unit and landmark.
    codes: Ints  # By unit.
    blocks: Ints  # By unit: those among which the classes are shuffled.
    nuisance: Floats  # Orthonormal axes of the blocks, batches and covariates.
    n_classes: int

    @classmethod
    def of(cls, analysis: Analysis, with_covariates: bool = True) -> Self | None:
        """Return None if too few labels are fair and exact."""
        prepared, space = analysis.prepared, analysis.prepared.space
        # Labels that the fit doubted stay in, or the test would favour what the fit has found.
        labels = prepared.preprocessing.trusted(analysis.labels).take(space.landmarks)
        rows = np.flatnonzero(
            labels.exact & (True if labels.targeted is None else ~labels.targeted)
        )
        if len(rows) < 3:
            return None
        groups = analysis.fit.data.labels.groups
        subjects = rows if groups is None else groups[space.landmarks][rows]
        pairs, unit_of = np.unique(np.c_[subjects, labels.exact_codes[rows]], False, True, axis=0)
        unit_of, sizes = unit_of.ravel(), np.bincount(unit_of.ravel())
        shape = len(pairs), len(space.landmarks)
        means = sparse.csr_array((1 / sizes[unit_of], (unit_of, rows)), shape)
        batches = np.zeros(shape[1]) if labels.batch is None else labels.batch
        in_batch = means @ (batches[:, None] == np.unique(batches[rows]))
        _, subject_of, n_units = np.unique(pairs[:, 0], False, True, True)
        if np.mean(n_units[subject_of] > 1) > 0.5:  # Compare each subject with itself.
            kept, groups_of_units = np.arange(len(pairs)), subject_of
        else:  # Each subject counts once, in the class that it has most rows of.
            by_size = np.argsort(-sizes, kind="stable")
            kept = by_size[np.unique(subject_of[by_size], return_index=True)[1]]
            groups_of_units = in_batch.argmax(axis=1)
        columns = space.covariates if with_covariates else space.covariates[:0]
        covariates = (
            in_order(space.landmark_values, columns) if len(columns) else np.empty((shape[1], 0))
        )
        covariates = (covariates - covariates.mean(axis=0)) / covariates.std(axis=0).clip(1e-300)
        in_block = groups_of_units[:, None] == np.unique(groups_of_units)
        nuisance = linalg.orth(np.c_[in_block, in_batch, means @ covariates][kept].astype(float))
        if len(kept) - nuisance.shape[1] < 2:
            return None
        return cls(
            means[kept], pairs[kept, 1], groups_of_units[kept], nuisance, len(labels.classes)
        )

    def effects(self, values: Floats, codes: Ints) -> Floats:
        """Return each column's effect in its class, in deviations, and a 90% interval's ends."""
        own, targets = self._residuals(self.means @ values), self._targets(self.codes)[:, codes]
        weights, freedom = squared_lengths(targets.T), len(own) - self.nuisance.shape[1] - 1
        weights = np.where(weights > 1e-9, weights, np.nan)
        slopes = np.sum(own * targets, axis=0) / weights
        deviations = np.sqrt(squared_lengths((own - slopes * targets).T) / freedom)
        effects = slopes / np.where(deviations > 1e-9 * values.std(axis=0), deviations, np.nan)
        effects *= 1 - 3 / (4 * freedom - 1) if freedom > 1 else 1  # Hedges's correction.
        margins = stats.t.ppf(0.95, freedom) * np.sqrt(1 / weights + effects**2 / (2 * freedom))
        return np.array([effects, effects - margins, effects + margins])

    def tests(self, X: Matrix, seed: int) -> tuple[Floats, Floats]:
        """Return the partial correlations and their q-values, by class and column."""
        n_tested = 1 if self.n_classes == 2 else self.n_classes
        n_shuffles = np.clip(
            _NULL_VALUES // (n_tested * X.shape[1]), _FEWEST_SHUFFLES, _MOST_SHUFFLES
        )
        random, order = np.random.default_rng(seed), np.argsort(self.blocks, kind="stable")
        orders = np.empty((n_shuffles, len(order)), dtype=np.int64)
        orders[:, order] = np.argsort(self.blocks + random.random(orders.shape), axis=1)
        labellings = [self.codes, *self.codes[orders]]
        targets = np.hstack([_unit(self._targets(one)[:, :n_tested]) for one in labellings])
        units = self.means @ X
        units = units.tocsc() if sparse.issparse(units) else units
        found, counts = [], np.zeros(n_tested * _LEVELS, dtype=np.int64)
        for block in blocks(X.shape[1], max(targets.shape), _BLOCK_CELLS):
            values = dense(units[:, block])
            links = (targets.T @ _unit(self._residuals(values))).reshape(
                -1, n_tested, values.shape[1]
            )
            found.append(links[0])
            counts += np.bincount(_levels(links).ravel(), minlength=len(counts))
        links, by_class = np.hstack(found), counts.reshape(n_tested, _LEVELS)
        tails = by_class[:, ::-1].cumsum(axis=1)[:, ::-1] / by_class.sum(axis=1, keepdims=True)
        p_values = tails.ravel()[_levels(links)]
        q_values = stats.false_discovery_control(p_values.ravel()).reshape(links.shape)
        if self.n_classes == 2:
            return np.r_[links, -links], np.r_[q_values, q_values]
        return links, q_values

    def _targets(self, codes: Ints) -> Floats:
        return self._residuals((codes[:, None] == np.arange(self.n_classes)).astype(float))

    def _residuals(self, values: Floats) -> Floats:
        values = values - values.mean(axis=0)
        return values - self.nuisance @ (self.nuisance.T @ values)


def _unit(columns: Floats) -> Floats:
    lengths = np.sqrt(squared_lengths(columns.T))
    return columns / np.where(lengths > 1e-6, lengths, np.inf)


def _levels(links: Floats) -> Ints:
    """Number the sizes of the correlations, with a range of its own for each class."""
    levels = (np.abs(links) * (_LEVELS - 1)).round().astype(np.int64)
    return levels + _LEVELS * np.arange(links.shape[-2])[:, None]
