"""Reads the assessment of some rows off the error model's draws."""

from typing import Any, NamedTuple, Self

import numpy as np

from fewlabel._auto.stack.stacking import StackFit
from fewlabel._auto.trust.assessment import Assessment
from fewlabel._auto.trust.decisions import MAX_ERROR, Predictions
from fewlabel._base.types import Floats, Ints

_ENDS = 0.05, 0.95
# In tests: the trust in the stack's own view of its lead, and else in there being no lead.
_TRUST_IN_OWN_VIEW, _TRUST_IN_NO_LEAD = 100, 5
_MOST_ROWS = 3000


class FitFacts(NamedTuple):
    """What an assessment says of the fit itself, whichever rows it is about."""

    lead: float  # In accuracy, over the baseline.
    chance_accuracy: float
    weights: dict[str, float]
    n_labelled: int
    n_doubtful: int
    n_blank_subjects: int | None = None
    of_new_rows: bool = False

    @classmethod
    def for_new_rows(cls, found: Assessment) -> Self:
        lead = found.accuracy - found.baseline_accuracy
        labels = found.n_labelled, found.n_doubtful
        return cls(lead, found.chance_accuracy, found.weights, *labels, of_new_rows=True)


def assess(
    facts: FitFacts, classes: Any, asked: Predictions, typical: Predictions | None = None
) -> Assessment:
    """If the ``asked`` rows are few or none, ``typical`` holds more rows of their kind."""
    typical = typical or asked
    general = _ends(typical.right.mean(axis=1))
    n_rows, rows = len(asked.scores), asked if len(asked.scores) else typical
    support, chances = rows.support, rows.if_named * rows.named[:, None]
    accuracy = float(chances.max(axis=1).mean())
    low, high = _ends(1 - rows.wrong.mean(axis=1)) if n_rows else general
    if facts.n_labelled == 0:
        general = low, high = 0.0, 1.0
    is_untested = (support.untested > 0) & ~support.unsupported
    if facts.of_new_rows:  # A new batch never has a label, and its confidence allows for that.
        is_untested &= support.is_unfair
    found = Assessment(
        accuracy=accuracy,
        interval=(min(low, accuracy), max(high, accuracy)),
        general_interval=general,
        baseline_accuracy=float(np.clip(accuracy - facts.lead, 0, 1)),
        chance_accuracy=facts.chance_accuracy,
        weights=facts.weights,
        n_labelled=facts.n_labelled,
        n_doubtful=facts.n_doubtful,
        of_new_rows=facts.of_new_rows,
        n_blank=n_rows,
        n_blank_subjects=facts.n_blank_subjects,
        unsupported_share=float(support.unsupported.mean()),
        untested_share=float(is_untested.mean()),
        confounded_share=float(support.confounded.mean()),
        accepted_share=float(np.mean(rows.least_errors() <= MAX_ERROR)),
    )
    return _with_classes(found, list(map(str, classes)), chances)


def lead_over_baseline(fit: StackFit, rows: Ints, typical: Predictions) -> float:
    """Return how much more accurate the stack is than logistic regression, on the typical rows."""
    data, space = fit.data, fit.data.space
    theirs = fit.baseline_codes_of(data.tested)
    tested = np.arange(data.n_tested)
    gains = fit.shares[tested, fit.nested.argmax(axis=1)] - fit.shares[tested, theirs]
    if fit.has_own_members:
        return float(gains.sum() / (_TRUST_IN_NO_LEAD + len(gains)))
    # The baseline is then part of the stack, which is the better judge of where the two differ.
    some = np.arange(0, len(rows), len(rows) // _MOST_ROWS + 1)
    theirs = fit.baseline.scores(space.rows.take(rows[some]), space.threads).argmax(axis=1)
    own_view = np.mean(typical.if_named[some].max(axis=1) - typical.if_named[some, theirs])
    return float((_TRUST_IN_OWN_VIEW * own_view + gains.sum()) / (_TRUST_IN_OWN_VIEW + len(gains)))


def _ends(accuracies: Floats) -> tuple[float, float]:
    low, high = np.quantile(accuracies, _ENDS)
    return float(low), float(high)


def _with_classes(assessment: Assessment, names: list[str], chances: Floats) -> Assessment:
    """``chances`` are each row's for each true class. What they lack is that of an unnamed one."""
    given = chances.argmax(axis=1)[:, None] == np.arange(len(names))
    counts, expected = given.sum(axis=0), given.T @ chances
    errors = expected - np.diag(expected.diagonal())
    involved = counts - expected.diagonal() + errors.sum(axis=0)
    involved *= (1 - assessment.interval[0]) / max(1 - assessment.accuracy, 1e-9)
    # Errors out of a class and into it cancel in part, and a few are always possible.
    margin = (involved / 2 + np.sqrt(involved + 1)) / len(chances)
    share = chances.mean(axis=0)
    accuracies = np.where(counts, expected.diagonal() / counts.clip(1), -1)
    bounds = np.clip([share, share - margin, share + margin], 0, 1)
    if assessment.n_labelled == 0:  # Nothing was tested.
        accuracies[:], errors[:], bounds[1], bounds[2] = -1, 0, 0, 1
    return assessment.with_classes(names, np.c_[counts, accuracies, bounds.T], errors)
