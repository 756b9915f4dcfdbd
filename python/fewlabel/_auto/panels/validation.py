"""Hides some subjects or a site, repeats the whole procedure without them, and tries it on them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from fewlabel._auto.panels.building import Builder, Built, fit_formula
from fewlabel._auto.panels.sizing import least_sufficient_within
from fewlabel._auto.pipeline import Analysis, learn
from fewlabel._auto.select.tempered import in_order
from fewlabel._base.folds import deal_folds
from fewlabel._base.labels import Labels, tells_apart
from fewlabel._base.types import Flags, Floats, Ints

_FOLDS, _FOLDS_OF_MANY_LABELS, _MANY_LABELS = 10, 5, 100


class Trial(NamedTuple):
    rows: Ints  # The hidden landmarks.
    panels: list[Built]  # One of each size.
    place: int  # Of the size that it takes.
    chances: Floats  # By size, row and class.
    # The same from the covariates: alone, and beside the markers of that size.
    of_covariates: Floats | None
    with_covariates: Floats | None


@dataclass(frozen=True)
class Validation:
    analysis: Analysis
    builder: Builder
    labels: Labels  # Of all rows, with the subjects that were given or found.

    @classmethod
    def of(cls, analysis: Analysis, builder: Builder) -> Self:
        labels = analysis.prepared.preprocessing.trusted(analysis.labels)
        return cls(analysis, builder, replace(labels, groups=analysis.fit.data.labels.groups))

    @property
    def landmarks(self) -> Ints:
        return self.analysis.prepared.space.landmarks

    @property
    def subjects(self) -> Ints:
        """By row. One subject alone cannot be hidden, so its rows then stand for themselves."""
        groups = self.labels.groups
        is_usable = groups is not None and np.ptp(groups[~self.labels.blank]) > 0
        return groups if groups is not None and is_usable else np.arange(len(self.labels.blank))

    @property
    def is_test(self) -> Flags:
        """By landmark."""
        labels = self.labels.take(self.landmarks)
        return labels.exact if labels.targeted is None else labels.exact & ~labels.targeted

    def learning_rows(self, analysis: Analysis, is_hidden: Flags) -> tuple[Ints, Floats]:
        """Return the landmarks to learn from, and their shares of each class."""
        screening = analysis.prepared.preprocessing.screening
        is_wild = np.isin(self.landmarks, screening.wild.rows if screening else [])
        rows = np.flatnonzero(~is_hidden[self.landmarks] & ~is_wild)
        return rows, analysis.verdict.chances[self.landmarks[rows]]

    def subject_folds(self) -> list[Flags]:
        """Each marks some rows. The blank subjects are dealt out too."""
        labels, subjects = self.labels, self.subjects
        strata = np.where(labels.blank, len(labels.classes), labels.candidates.argmax(axis=1))
        order = np.random.default_rng(self.builder.seed).permutation(
            self.analysis.prepared.space.order
        )
        n_labelled = len(np.unique(subjects[~labels.blank]))
        n_folds = min(_FOLDS if n_labelled < _MANY_LABELS else _FOLDS_OF_MANY_LABELS, n_labelled)
        folds = deal_folds(strata[order], n_folds, subjects[order])
        return [np.isin(np.arange(len(order)), order[fold]) for fold in folds]

    def site_folds(self) -> list[Flags]:
        """Of many sites, several share a fold. A subject at two sites is hidden with either."""
        if (batch := self.labels.batch) is None:
            return []
        sites, subjects = np.unique(batch[self.landmarks[self.is_test]]), self.subjects
        if len(np.unique(batch[~self.labels.blank])) < 2:
            return []
        folds = [np.isin(batch, sites[at::_FOLDS]) for at in range(min(len(sites), _FOLDS))]
        return [np.isin(subjects, subjects[fold]) for fold in folds]

    def trial(self, is_hidden: Flags, sizes: Sequence[int], place: int | None) -> Trial | None:
        """Without a ``place``, it chooses a size. None if the other labels name no two classes."""
        labels = self.labels.keeping(np.flatnonzero(~is_hidden))
        if not tells_apart(labels.candidates):
            return None
        rows, shares = self.learning_rows(learn(self.analysis.prepared, labels), is_hidden)
        panels, hidden = self.builder.build(rows, shares, sizes), is_hidden[self.landmarks]
        if place is None:
            subjects = self.subjects[self.landmarks[rows]]
            place = least_sufficient_within(self.builder, rows, shares, subjects, sizes)
        values = [in_order(self.builder.raw, one.columns) for one in panels]
        pairs = list(zip(panels, values, strict=True))
        chances = np.array([one.formula.probabilities(own[hidden]) for one, own in pairs])
        if len(columns := self.analysis.prepared.space.covariates) == 0:
            return Trial(np.flatnonzero(hidden), panels, place, chances, None, None)
        covariates = in_order(self.builder.raw, columns)
        both = np.c_[panels[place].formula.levels(values[place]), covariates]
        found = (
            fit_formula(X[rows], shares, None).probabilities(X[hidden]) for X in (covariates, both)
        )
        return Trial(np.flatnonzero(hidden), panels, place, chances, *found)
