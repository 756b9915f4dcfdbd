"""Puts the labels to the error model: as its tests, and as what it may doubt."""

from dataclasses import replace

import numpy as np

from fewlabel._auto.members.subjects import worth_of_rows
from fewlabel._auto.members.training import TrainingSet
from fewlabel._auto.stack.pooling import Pooling
from fewlabel._auto.stack.stacking import StackFit
from fewlabel._auto.trust.error_model import FEWEST_BLANK_ROWS, ErrorModel, Tests, traits_of_fit
from fewlabel._auto.trust.traits import Traits
from fewlabel._base.types import Floats, Ints

DOUBTFUL = 0.5
# An odd label is often all that shows a part of its class, so a small class keeps its labels.
_SUSPECT, _FEWEST_LEFT = 0.15, 4
# So small a share of suspects is not worth a second fit. Among many labels, they are then mostly
# right but hard, and leaving them out loses accuracy.
_HARMLESS, _HARMLESS_OF_MANY, _MANY_LABELS = 0.005, 0.03, 300


def judged_rows(data: TrainingSet, blank: Ints) -> Ints:
    """Return the rows that show what the table is like. Too few blank ones would sway that."""
    return blank if len(blank) >= FEWEST_BLANK_ROWS else np.r_[blank, data.tested]


def tests_of(first: StackFit, fit: StackFit, traits: Traits) -> Tests:
    """A label that ``fit`` has left out stays a test, or the estimate would be flattered."""
    data = first.data
    return Tests(
        scores=_unseen_scores(data, fit)[: data.n_tested],
        candidates=data.labels.candidates[data.tested],
        worth=data.test_worth(first.shares) * data.is_fair_test,
        traits={name: values[data.tested] for name, values in traits.items()},
    )


def fit_errors(fit: StackFit, tests: Tests, typical_scores: Floats) -> tuple[ErrorModel, Traits]:
    """Also return the fit's traits. Classes that no label tells apart are tested as one."""
    data, kept = fit.data, np.sort(np.unique(fit.data.alike_classes, return_index=True)[1])
    tests = replace(tests, scores=tests.scores[:, kept], candidates=tests.candidates[:, kept])
    classes = fit.shares[: data.n_tested].argmax(axis=1)
    n_subjects = worth_of_rows(data.tested_groups, classes)[~data.blank[data.tested]].sum()
    pooling = Pooling.of(data, fit)
    gain = pooling.gains(data.tested).mean() if pooling else 1.0
    traits = traits_of_fit(typical_scores[:, kept], tests, n_subjects, gain, data.space.is_wide)
    errors, alike = ErrorModel.fit(tests, traits), data.alike_classes
    return replace(errors, offsets=np.zeros(len(alike)), alike=alike), traits


def label_doubt(first: StackFit, fit: StackFit, errors: ErrorModel, traits: Traits) -> Floats:
    """Return the chance that each row's label is wrong.

    Labels beyond the tested ones were seen in the fit, so their doubt comes out too low.
    """
    data, doubt = first.data, np.zeros(len(first.data.labels.blank))
    rows, candidates = data.labelled, data.labels.candidates[data.labelled]
    own_traits = {name: values[rows] for name, values in traits.items()}
    doubt[rows] = errors.doubt(_unseen_scores(data, fit), own_traits, candidates)
    # The only subject of a class is bound to be missed.
    spared = data.tested[data.test_worth(first.shares) == 0]
    if fit.has_own_members:  # Their confidence may be anything, so logistic regression must agree.
        agrees = candidates[np.arange(len(rows)), fit.baseline_codes_of(rows)]
        spared = np.union1d(spared, rows[agrees])
    doubt[spared] = doubt[spared].clip(max=errors.wrong_labels)
    doubt[data.stand_ins] = 0
    return doubt


def suspects_of(fit: StackFit) -> Ints:
    """Return the exact labels to leave out of a second fit. A lone member keeps all its labels."""
    tests, labels = tests_of(fit, fit, {}), fit.data.labels
    if len(fit.members) == 1 or tests.hits.all() or fit.data.blank.all():
        return np.empty(0, dtype=np.int64)
    typical = judged_rows(fit.data, fit.rows[labels.blank[fit.rows]])
    errors, _ = fit_errors(fit, tests, _pooled(fit.data, fit, fit.scores_of(typical), typical))
    is_suspect = labels.exact & (label_doubt(fit, fit, errors, {}) > _SUSPECT)
    n_left = labels.candidates[labels.exact & ~is_suspect].sum(axis=0)
    suspects = np.flatnonzero(is_suspect & (n_left[labels.exact_codes] >= _FEWEST_LEFT))
    n_labels = len(fit.data.labelled)
    harmless = _HARMLESS if n_labels < _MANY_LABELS else _HARMLESS_OF_MANY
    return suspects if len(suspects) > harmless * n_labels else suspects[:0]


def _unseen_scores(data: TrainingSet, fit: StackFit) -> Floats:
    """Those of the labelled rows of ``data``, which may be more than the fit has learned from."""
    scores = fit.scores_of(data.labelled)
    scores[np.searchsorted(data.tested, fit.data.tested)] = fit.nested
    return _pooled(data, fit, scores, data.labelled)


def _pooled(data: TrainingSet, fit: StackFit, scores: Floats, rows: Ints) -> Floats:
    pooling = Pooling.of(data, fit)
    return pooling.scores(scores, rows) if pooling else scores
