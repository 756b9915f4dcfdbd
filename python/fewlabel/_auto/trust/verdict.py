"""Fits the error model to the tests, and reads off it all that is said of the training rows."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fewlabel._auto.members.base import centred
from fewlabel._auto.stack.ambiguity import candidate_log_odds
from fewlabel._auto.stack.pooling import Pooling
from fewlabel._auto.stack.stacking import StackFit
from fewlabel._auto.trust.assessment import Assessment
from fewlabel._auto.trust.decisions import Predictions
from fewlabel._auto.trust.doubt import DOUBTFUL, fit_errors, judged_rows, label_doubt, tests_of
from fewlabel._auto.trust.error_model import ErrorModel, Tests
from fewlabel._auto.trust.estimate import FitFacts, assess, lead_over_baseline
from fewlabel._auto.trust.support import CLEARLY_UNNAMED, RowSupport
from fewlabel._auto.trust.traits import Traits
from fewlabel._base.estimators import as_distributions
from fewlabel._base.labels import Labels
from fewlabel._base.types import Floats, Ints

_MOST_ROWS = 10_000
_NARROWLY = 0.01


@dataclass(frozen=True)
class Verdict:
    tests: Tests
    traits: Traits  # Of the fit.
    errors: ErrorModel
    class_shares: Floats  # Among the blank rows.
    assessment: Assessment
    # The rest is by row.
    doubt: Floats
    chances: Floats
    least_errors: Floats  # The least ``max_error`` at which it is accepted.
    vouched: Floats  # See ``Predictions.vouched_coarsely``.

    def with_labels(self, codes: Ints) -> Self:
        """Where these differ from its own, the two are a toss-up, which these narrowly win."""
        rows = np.flatnonzero(self.chances.argmax(axis=1) != codes)
        chances, least_errors = self.chances.copy(), self.least_errors.copy()
        wanted = chances[rows, codes[rows], None]
        level = (chances[rows].max(axis=1, keepdims=True) + wanted) / 2
        evened = np.minimum(chances[rows], level * (1 - _NARROWLY))
        evened[np.arange(len(rows)), codes[rows]] = level[:, 0]
        chances[rows], least_errors[rows] = evened / evened.sum(axis=1, keepdims=True), np.inf
        return replace(self, chances=chances, least_errors=least_errors)


def judge(
    labels: Labels,
    first: StackFit,
    fit: StackFit,
    scores: Floats,
    support: RowSupport,
    priors: Floats | None,
) -> Verdict:
    """``first`` has learned from all labels, and ``fit`` from those that are not suspect."""
    blank = np.flatnonzero(first.data.blank)
    typical = judged_rows(first.data, blank)
    scores, support, log_odds = by_subject(Pooling.of(first.data, fit), scores, support)
    tests = tests_of(first, fit, support.traits)
    errors, traits = fit_errors(fit, tests, scores[typical[:: len(typical) // _MOST_ROWS + 1]])
    errors, shares = _with_shares(errors, fit, tests, scores, support, blank, priors)
    doubt = label_doubt(first, fit, errors, support.traits)

    everyone = Predictions(errors, scores, support, first.data.labels.groups, log_odds)
    asked, ambiguous = everyone.take(blank), _ambiguous_rows(everyone, labels, fit)
    chances, least_errors = labels.candidates.astype(float), np.zeros(len(scores))
    for rows, predictions in (blank, asked), (labels.ambiguous, ambiguous):
        chances[rows], least_errors[rows] = predictions.chances, predictions.least_errors()
    least_errors[support.unsupported | (doubt > DOUBTFUL)] = np.inf

    vouched = np.where(first.data.blank, everyone.vouched_coarsely, doubt <= DOUBTFUL)

    usual = asked if len(typical) == len(blank) else everyone.take(typical)
    sizes = fit.shares.sum(axis=0) + 1 if priors is None else priors
    facts = FitFacts(
        lead=lead_over_baseline(fit, typical, usual),
        chance_accuracy=float(sizes.max() / sizes.sum()),
        weights=fit.influence,
        n_labelled=_count_labels(first, first.data.given(first.data.labelled)),
        n_doubtful=_count_labels(first, np.flatnonzero(doubt > DOUBTFUL)),
        n_blank_subjects=first.data.count_subjects(blank),
    )
    assessment = assess(facts, labels.classes, asked, usual)
    chances = as_distributions(chances, labels.candidates)
    return Verdict(tests, traits, errors, shares, assessment, doubt, chances, least_errors, vouched)


def by_subject(
    pooling: Pooling | None, scores: Floats, support: RowSupport
) -> tuple[Floats, RowSupport, Floats | None]:
    """Make a subject's rows alike in all that decides their class. Also return their log odds."""
    if pooling is None:
        return scores, support, None
    traits = {name: pooling.means(values) for name, values in support.traits.items()}
    return pooling.scores(scores), replace(support, traits=traits), pooling.log_odds()


def _count_labels(fit: StackFit, rows: Ints) -> int:
    """A label that is given to several rows of one subject counts once."""
    labels = fit.data.labels
    if labels.groups is None or fit.data.has_replicates:
        return len(rows)
    return len(np.unique(np.c_[labels.groups[rows], labels.candidates[rows]], axis=0))


def _with_shares(
    errors: ErrorModel,
    fit: StackFit,
    tests: Tests,
    scores: Floats,
    support: RowSupport,
    blank: Ints,
    priors: Floats | None,
) -> tuple[ErrorModel, Floats]:
    rows = blank[support.unnamed[blank] < CLEARLY_UNNAMED]
    rows = rows[:: len(rows) // _MOST_ROWS + 1]
    traits, counts = support.take(rows).traits, fit.shares.sum(axis=0)
    shifted, shares = errors.with_shares(scores[rows], traits, tests, counts, priors)
    # A lone member keeps its labels.
    return errors if priors is None and len(fit.members) == 1 else shifted, shares


def _ambiguous_rows(everyone: Predictions, labels: Labels, fit: StackFit) -> Predictions:
    rows, method = everyone.take(labels.ambiguous), fit.stack.lone_method
    scores, noise = rows.scores, fit.noise
    if method is not None:  # It has settled its ambiguous rows in its own way.
        (weight,) = fit.stack.weights.values()
        scores, noise = centred(weight * method.label_distributions_[labels.ambiguous]), 0 * noise
    log_odds = candidate_log_odds(labels.candidates[labels.ambiguous], noise)
    return replace(rows, scores=scores, log_odds=log_odds)
