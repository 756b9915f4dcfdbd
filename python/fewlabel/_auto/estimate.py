"""Works out the assessment, from the tests and from how far they speak for each blank row."""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from fewlabel._auto.assessment import Assessment
from fewlabel._auto.calibration import fit_temperature, hit_shares
from fewlabel._auto.class_shares import FEWEST_BLANK_ROWS
from fewlabel._auto.members.logistic import BASELINE, SHARE_FOR_A_LOGIT
from fewlabel._auto.stacking import StackFit
from fewlabel._auto.subjects import worth_of_rows
from fewlabel._auto.support import Judgement
from fewlabel._auto.training import TrainingSet
from fewlabel._base.types import Flags, Floats

_TRUST_IN_OWN_GAIN = 100  # In labelled rows, against the cross-validated gain over the baseline.
_TRUST_WHERE_UNTESTED, _SKILL_WHERE_UNTESTED = 0.8, 0.95
_OUTSIDE_ITS_GROUP = 0.15  # An unnamed class's rows that its group misses, for each that it holds.
_SHARE_ERROR = 1.0  # The most that a class's share is off, in the errors that involve the class.


def assess(
    data: TrainingSet, fit: StackFit, judged: Judgement, is_biased: bool = False
) -> tuple[Assessment, Floats]:
    """Return the assessment, the temperature that calibrates logits, and that of untested rows."""
    blank, logits = data.labels.blank, judged.calibrated(fit.logits, np.ones(2))
    n_blank, n_classes = int(blank.sum()), logits.shape[1]
    guessed, untested = blank & judged.unsupported, blank & judged.untested & ~judged.unsupported
    asked = blank & ~guessed & ~untested
    # Labelled rows join in where a few blank ones could sway the calibration.
    asked[data.tested] = asked.sum() < FEWEST_BLANK_ROWS
    evidence = fit.evidence(data, logits[asked])
    accuracy = by_tests = evidence.accuracy()
    if fit.temperature:  # Known priors are not in doubt, and another temperature would scale them.
        accuracy = float(softmax(logits[asked] / fit.temperature, axis=1).max(axis=1).mean())
    temperature = fit.temperature or fit_temperature(logits[asked], accuracy)
    temperatures = temperature / np.array([1, _TRUST_WHERE_UNTESTED])
    if untested.sum() >= FEWEST_BLANK_ROWS:
        # A fainter batch has weaker logits, often without more errors, so both figures count.
        own = softmax(logits[untested] / temperatures[0], axis=1).max(axis=1).mean()
        skill = _SKILL_WHERE_UNTESTED * (min((own + accuracy) / 2, accuracy) - 1 / n_classes)
        temperatures[1] = fit_temperature(logits[untested], 1 / n_classes + skill)
    chances = softmax(judged.calibrated(fit.logits, temperatures), axis=1)
    sureness = chances.max(axis=1)

    strays = _OUTSIDE_ITS_GROUP * np.sum(judged.unnamed[~judged.confounded] ** 2) / max(n_blank, 1)

    def overall(usual: float, if_untested: Floats | float, if_guessed: Floats | float) -> float:
        by_row = np.where(guessed, if_guessed, np.where(untested, if_untested, usual))
        return float(np.clip(by_row[blank].mean() - strays if n_blank else usual, 0, 1))

    def widened(low: float, high: float) -> tuple[float, float]:
        low, high = np.clip(np.add([low, high], accuracy - by_tests), 0, 1)
        lowest = (min(low, 1 / n_classes) + low) / 2
        return overall(lowest if is_biased else low, lowest, 0), min(
            overall(high, high, sureness) + strays, 1
        )

    expected = overall(accuracy, sureness, sureness * judged.named)
    groups, classes = data.labels.take(np.flatnonzero(blank)).groups, logits[blank].argmax(axis=1)
    n_subjects = round(worth_of_rows(groups, classes).sum()) if n_blank else np.inf
    low, high = widened(*evidence.interval(n_subjects))
    rows = blank if n_blank else asked
    n_errors = (1 - low) * rows.sum()
    sizes = (fit.shares[: data.n_tested].T * fit.test_weights).sum(axis=1) + 1
    gain = _gain_over_baseline(data, fit, asked, chances, accuracy)
    assessment = Assessment(
        accuracy=expected,
        interval=(min(low, expected), max(high, expected)),
        baseline_accuracy=overall(accuracy - gain, sureness - gain, sureness * judged.named),
        chance_accuracy=float(sizes.max() / sizes.sum()),
        weights=dict(sorted(fit.influence.items(), key=lambda pair: -pair[1])),
        unsupported_share=float(guessed.sum() / max(n_blank, 1)),
        n_labelled=len(blank) - n_blank,
        n_blank=n_blank,
        confounded_share=float((blank & judged.confounded).sum() / max(n_blank, 1)),
        general_interval=widened(*evidence.interval()),
        untested_share=float((blank & ~guessed if is_biased else untested).sum() / max(n_blank, 1)),
    )
    names = list(map(str, data.labels.classes))
    named = np.where(guessed, judged.named, 1)[rows, None]
    return _with_classes(assessment, names, chances[rows] * named, n_errors), temperatures


def _gain_over_baseline(
    data: TrainingSet, fit: StackFit, asked: Flags, chances: Floats, accuracy: float
) -> float:
    if BASELINE not in fit.influence:
        baseline = fit.baseline / SHARE_FOR_A_LOGIT
        alone = replace(fit, nested=baseline[data.tested])
        return accuracy - alone.evidence(data, baseline[asked]).accuracy()
    # The stack is then the better judge of where the two differ.
    own_gain = np.mean(chances[asked].max(axis=1) - hit_shares(fit.baseline[asked], chances[asked]))
    targets = fit.shares[: data.n_tested]
    gains = hit_shares(fit.nested, targets) - hit_shares(fit.baseline[data.tested], targets)
    return (_TRUST_IN_OWN_GAIN * own_gain + gains.sum()) / (_TRUST_IN_OWN_GAIN + data.n_tested)


def _with_classes(
    assessment: Assessment, names: list[str], chances: Floats, most_errors: float
) -> Assessment:
    """``chances`` are each row's for each true class. What they lack is that of an unnamed one."""
    given = chances.argmax(axis=1)[:, None] == np.arange(len(names))
    counts, expected = given.sum(axis=0), given.T @ chances
    errors = expected - np.diag(expected.diagonal())
    involved = counts - expected.diagonal() + errors.sum(axis=0)
    involved *= most_errors / max(len(chances) - expected.trace(), 1e-9)
    # Errors out of a class and into it cancel in part, and a few are always possible.
    margin = (_SHARE_ERROR * involved / 2 + np.sqrt(involved + 1)) / len(chances)
    share = chances.mean(axis=0)
    accuracies = np.where(counts, expected.diagonal() / counts.clip(1), -1)
    bounds = np.clip([share, share - margin, share + margin], 0, 1)
    return assessment._with_classes(names, np.c_[counts, accuracies, bounds.T], errors)
