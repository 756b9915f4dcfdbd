"""What a loop was given, and the model behind it: the default's stack, on a table prepared once."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import softmax

from fewlabel._auto.classifier import AutoClassifier
from fewlabel._auto.hints.named_sets import NamedSets
from fewlabel._auto.hints.supervision import Supervision
from fewlabel._auto.labelling.clusters import Clusters
from fewlabel._auto.members.training import TrainingSet
from fewlabel._auto.members.trees import Trees
from fewlabel._auto.pipeline import Prepared, prepare, with_aligned_batches, with_hints
from fewlabel._auto.stack.pooling import Pooling
from fewlabel._auto.stack.stacking import fit_stack, score_table
from fewlabel._base.labels import tells_apart
from fewlabel._base.runtime import thread_count
from fewlabel._base.threads import ONE_BLAS_THREAD
from fewlabel._base.types import Flags, Floats, Ints

_LARGEST_SUBJECT = 50  # In rows. Nobody can answer for all cells of a donor at once.
_MANY_LABELS, _FEWER_TREES = 100, 25  # With so many, a whole forest would hold up the round.


@dataclass(frozen=True)
class Setup:
    classifier: AutoClassifier  # It has read the table, and is not fitted.
    table: Any  # From ``as_table``.
    given: Supervision
    covariates: Ints | None
    seed: int
    index: pd.Index | None  # The names of the rows.

    @cached_property
    def prepared(self) -> Prepared:
        labels, model = with_aligned_batches(self.given.labels), self.classifier
        if not tells_apart(labels.candidates):  # Then all rows are blank, among any two classes.
            blank = np.ones((self.table.shape[0], 2), dtype=bool)
            labels = replace(labels, classes=np.arange(2), candidates=blank)
        options = model.preprocessor, None, np.random.RandomState(self.seed)
        threads = thread_count(model.n_jobs)
        with ONE_BLAS_THREAD:
            return prepare(self.table, labels, *options, threads, covariates=self.covariates)

    @cached_property
    def clusters(self) -> Clusters:
        return Clusters.of(self.prepared.space, self.prepared.nearby)

    @cached_property
    def subjects(self) -> Ints:
        """By row. A subject's rows are asked about together, and count as one answer."""
        groups = self.given.labels.groups
        if groups is None or np.bincount(groups).max() > _LARGEST_SUBJECT:
            return np.arange(self.table.shape[0])
        return groups

    def with_hints(self, hints: NamedSets | None) -> Self:
        """The prepared table is shared, since hints have no part in it."""
        later = replace(self, given=replace(self.given, hints=hints))
        vars(later).update(prepared=self.prepared, clusters=self.clusters)
        return later

    def count_subjects(self, rows: Flags) -> int:
        return int(np.count_nonzero(np.bincount(self.subjects[rows])))

    def chances(self, given: Supervision) -> Floats | None:
        """Return each row's rough chance of each class, unless no two are told apart yet."""
        if not given.can_teach:
            return None
        labels, prepared = with_aligned_batches(given.labels), self.prepared
        data = TrainingSet(prepared.space, prepared.preprocessing.trusted(labels))
        members = prepared.members
        if "trees" in members and len(data.labelled) >= _MANY_LABELS:
            members = members | {"trees": Trees(prepared.space, _FEWER_TREES)}
        with ONE_BLAS_THREAD:
            data, members = with_hints(data, members, prepared.hints_of(given))
            if not tells_apart(data.labels.candidates):
                return None
            fit = fit_stack(data, members)
            scores = score_table(fit, near=prepared.nearby.near)
        if pooling := Pooling.of(data, fit):
            scores = pooling.scores(scores) + pooling.log_odds()
        return softmax(scores, axis=1)
