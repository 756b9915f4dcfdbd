"""What a fit keeps, and the walk of new rows through the same stages, with no fitting."""

from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from fewlabel._auto.findings.batch_design import OneClassBatches, SmallBatches
from fewlabel._auto.hints.hierarchy import Hierarchy
from fewlabel._auto.members.trees import Forest
from fewlabel._auto.pipeline import Analysis
from fewlabel._auto.space.batches import BatchCorrection, aligned_names, of_one_class, titles_of
from fewlabel._auto.space.representation import Representation, Rows
from fewlabel._auto.stack.stacking import Stack
from fewlabel._auto.trust.assessment import Assessment
from fewlabel._auto.trust.decisions import Predictions
from fewlabel._auto.trust.error_model import ErrorModel
from fewlabel._auto.trust.estimate import FitFacts, assess
from fewlabel._auto.trust.explanation import Explainer, Reasons
from fewlabel._auto.trust.suggestions import Pool, typical_rows
from fewlabel._auto.trust.support import Batch, Support
from fewlabel._base.estimators import refuse_overflow
from fewlabel._base.threads import ONE_BLAS_THREAD
from fewlabel._base.types import Flags, Floats, Ints
from fewlabel._base.wording import listed
from fewlabel._preprocessing.matrix import dense
from fewlabel._preprocessing.stage import Preprocessing

_EMBEDDED_AXES = 30
KEPT_NO_TESTS = (
    "This model was fitted by an earlier release, which did not keep the tests that a promise "
    "needs, so it accepts only exact labels. Fit it again to accept more."
)
UNCORRECTED = (
    "Members of your own read the table as it is, so the batches were not corrected. Add 'default' "
    "to members, or correct the batches first."
)


@dataclass(frozen=True)
class NewRows:
    rows: Rows
    batch: Batch
    alone: Predictions  # With each row judged by itself.
    support: Support
    threads: int
    warnings: list[str]

    @cached_property
    def together(self) -> Predictions:
        """With the rows judged as a group too. All decisions rest on this."""
        asked = self.rows, self.alone.scores.argmax(axis=1), self.batch, self.threads
        with ONE_BLAS_THREAD:
            return replace(self.alone, support=self.support.together(self.alone.support, *asked))

    @property
    def shown(self) -> Predictions:
        """Without a batch, a row's probabilities must not depend on the rows that come with it."""
        found = self.alone if self.batch is None else self.together
        refuse_overflow(found.chances)
        return found

    def assessment(self, of_fit: Assessment, classes: Any) -> Assessment:
        return assess(FitFacts.for_new_rows(of_fit), classes, self.together)


@dataclass(frozen=True)
class Stages:
    preprocessing: Preprocessing
    representation: Representation
    batches: BatchCorrection
    stack: Stack
    support: Support
    errors: ErrorModel
    class_shares: Floats
    parents: dict[str, Flags] | None  # See ``Hierarchy.parents_of``. None without a hierarchy.

    @classmethod
    def of(cls, analysis: Analysis, hierarchy: Hierarchy) -> Self:
        space, verdict = analysis.prepared.space, analysis.verdict
        return cls(
            # What screening found is in the findings, and new rows are not screened.
            preprocessing=replace(analysis.prepared.preprocessing, screening=None),
            representation=space.representation,
            batches=space.batches,
            stack=analysis.fit.stack,
            support=analysis.support.model,
            errors=verdict.errors,
            class_shares=verdict.class_shares,
            parents=hierarchy.parents_of(analysis.labels.classes) if hierarchy.leaves else None,
        )

    @property
    def kept_no_tests(self) -> bool:
        """Whether it comes from a release before 0.4.0."""
        return self.support.reference is None

    def walk(self, X: Any, batch: Batch, threads: int) -> NewRows:
        """Take a table from ``as_table``."""
        is_lean = not self.stack.classifiers
        batch = None if batch is None else aligned_names(batch, self.batches.shifts)
        with ONE_BLAS_THREAD if is_lean else nullcontext():
            table = self.preprocessing.transform(X, threads, is_lean)
            unaligned = self.representation.transform(table, threads)
            rows = self._aligned(unaligned, batch, [], threads)
            scores = self.stack.scores(rows, threads)
            alike = [] if batch is None else of_one_class(batch, scores, self.class_shares)
            if alike := [name for name in alike if name not in self.batches.shifts]:
                rows = self._aligned(unaligned, batch, alike, threads)
                scores = self.stack.scores(rows, threads)
            codes = scores.argmax(axis=1)
            support = self.support.of_new_rows(rows, codes, batch, table.is_logged, threads)
        alone = Predictions(self.errors, scores, support)
        return NewRows(rows, batch, alone, self.support, threads, self._warnings(batch, alike))

    def _aligned(self, rows: Rows, batch: Batch, skipped: list[str], threads: int) -> Rows:
        aligned = self.batches.apply(rows, batch, threads, skipped)
        has_trees = any(isinstance(one, Forest) for one in self.stack.predictors.values())
        if aligned.moves is None or not has_trees:
            return aligned
        # Trees read the columns themselves. The table is narrow, so its axes span them.
        loadings = self.representation.views["standard"].loadings(np.arange(rows.table.shape[1]))
        return replace(aligned, table=dense(rows.values) + aligned.moves @ loadings, moves=None)

    def _warnings(self, batch: Batch, alike: list[str]) -> list[str]:
        """Name each way in which ``batch`` could not be used."""
        if batch is None:
            return []
        if not self.stack.corrects_batches:
            return [UNCORRECTED]
        small = SmallBatches.among(batch, self.batches.shifts)
        found = [str(one) for one in (small, OneClassBatches(alike) if alike else None) if one]
        known = titles_of(self.batches.shifts)
        if len(known) > 1 and "" not in known and not known <= titles_of(np.unique(batch)):
            found.append(
                f"The fit's batches came from the columns {listed(sorted(known))}, and these do "
                "not, so they are all taken as new. Pass the same columns, under their names."
            )
        return found


@dataclass(frozen=True)
class TrainingRows:
    """What the decisions need to know of them, beside the classifier's public attributes."""

    candidates: Flags
    least_errors: Floats  # The least ``max_error`` at which each is accepted.
    audit_order: Ints  # The blank rows, shuffled.
    pool: Pool
    # A model of release 0.2.0 has neither.
    explainer: Explainer | None
    reasons: Reasons | None
    # Models before release 0.5.0 lack these.
    embedding: Floats | None
    vouched: Floats | None  # See ``Predictions.vouched_coarsely``.

    @classmethod
    def of(cls, analysis: Analysis, feature_names: list[str]) -> Self:
        space, labels, chances = analysis.prepared.space, analysis.labels, analysis.verdict.chances
        support, points = analysis.support, space.rows.coordinates["ranks"]
        first = typical_rows(points, support.groups, support.rows.unnamed)
        encoding = analysis.prepared.preprocessing.encoding
        explainer = Explainer.fit(analysis.fit.data, chances, encoding, feature_names)
        n_axes = min(space.representation.views[space.batches.view].axes.shape[1], _EMBEDDED_AXES)
        asked = space.rows, analysis.scores, chances.argmax(axis=1), labels.batch, space.threads
        return cls(
            candidates=labels.candidates,
            least_errors=analysis.verdict.least_errors,
            audit_order=np.random.default_rng(space.seed).permutation(np.flatnonzero(labels.blank)),
            pool=Pool(space.landmarks, points[space.landmarks], first),
            explainer=explainer,
            reasons=explainer.reasons(*asked, own=True),
            embedding=space.rows.coordinates[space.batches.view][:, :n_axes].astype(np.float32),
            vouched=analysis.verdict.vouched,
        )
