"""How many of the blank rows the default classifier has probably got right."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from fewlabel._auto.calibration import fit_temperature, hit_shares
from fewlabel._auto.class_shares import FEWEST_BLANK_ROWS
from fewlabel._auto.members.logistic import BASELINE, SHARE_FOR_A_LOGIT
from fewlabel._auto.stacking import StackFit
from fewlabel._auto.training import TrainingSet
from fewlabel._base.types import Flags, Floats

_TRUST_IN_OWN_GAIN = 100  # In labelled rows, against the cross-validated gain over the baseline.
_MOST_ROWS_IN_INTERVAL = 10_000  # More would not narrow it.
_TOO_WIDE = 0.4
_USUALLY_UNSUPPORTED = 0.2  # Of the blank rows. More suggest that the labels are no fair sample.


@dataclass(frozen=True)
class Assessment:
    """What to expect of the labels given to blank rows or, if there are none, to new rows.

    It supposes that the labelled rows are a fair sample of the table.

    Attributes
    ----------
    accuracy : float
        The expected share of right labels.
    interval : tuple of float
        The true share lies in it about nine times in ten.
    baseline_accuracy : float
        The same expectation for logistic regression on the labelled rows alone.
    chance_accuracy : float
        The same for always naming the commonest class.
    weights : dict
        Each member's share in the decision, largest first.
    unsupported_share : float
        The share of the blank rows that are unlike every labelled row. If it is over a fifth, those
        rows count as guesses in the figures above.
    n_labelled, n_blank : int
    """

    accuracy: float
    interval: tuple[float, float]
    baseline_accuracy: float
    chance_accuracy: float
    weights: dict[str, float]
    unsupported_share: float
    n_labelled: int
    n_blank: int

    def __str__(self) -> str:
        low, high = map(percent, self.interval)
        rows = f"the {self.n_blank:,} blank rows" if self.n_blank > 1 else "such rows"
        return (
            f"Expect about {percent(self.accuracy)} of {rows} to get the right label "
            f"(90% interval: {low} to {high}). Logistic regression on the labelled rows alone "
            f"would get about {percent(self.baseline_accuracy)}, and guessing "
            f"{percent(self.chance_accuracy)}. {self.advice()}"
        ).strip()

    @property
    def beats_guessing(self) -> bool:
        """Whether the whole interval lies clearly above the accuracy of guessing."""
        return self.interval[0] > self.chance_accuracy + 0.02

    def advice(self) -> str:
        low, high = self.interval
        labels = f"The {self.n_labelled:,} labels are too few to tell"
        if self.unsupported_share > _USUALLY_UNSUPPORTED:
            return (
                f"About {percent(self.unsupported_share)} of the blank rows are unlike every "
                "labelled row, so their labels are guesses. Label some of them."
            )
        if not self.beats_guessing and high - low <= _TOO_WIDE / 2:
            return "Do not rely on these labels: they may be no better than guessing."
        if not self.beats_guessing:
            return f"{labels} whether the result beats guessing. Label more rows."
        if high - low > _TOO_WIDE:
            return f"{labels} how good the result is. Label more rows."
        if self.baseline_accuracy > self.accuracy + 0.02:
            return "On this table, logistic regression may be the better choice."
        return ""


def percent(share: float) -> str:
    return f"{share:.1%}" if 0.99 < share < 1 else f"{share:.0%}"


def assess(
    data: TrainingSet, fit: StackFit, logits: Floats, far: Flags
) -> tuple[Assessment, float]:
    """Return the assessment, and the temperature that calibrates the logits.

    ``logits`` belong to all rows of the table, and ``far`` marks the unsupported ones.
    """
    blank, tested, targets = data.labels.blank, data.tested, fit.shares[: data.n_tested]
    n_blank = int(blank.sum())
    far_share = float(far.sum() / max(n_blank, 1))
    guessed = far_share if far_share > _USUALLY_UNSUPPORTED else 0.0
    asked = blank & ~far if guessed else blank.copy()
    # Labelled rows join in where a few blank ones could sway the calibration.
    asked[tested] = asked.sum() < FEWEST_BLANK_ROWS
    evidence = fit.evidence(data, logits[asked])
    accuracy = evidence.accuracy()
    temperature = fit_temperature(logits[asked], accuracy)

    if BASELINE in fit.influence:  # The stack is then the better judge of where the two differ.
        shares = softmax(logits[asked] / temperature, axis=1)
        own_gain = np.mean(shares.max(axis=1) - hit_shares(fit.baseline[asked], shares))
        gains = hit_shares(fit.nested, targets) - hit_shares(fit.baseline[tested], targets)
        gain = (_TRUST_IN_OWN_GAIN * own_gain + gains.sum()) / (_TRUST_IN_OWN_GAIN + len(tested))
    else:
        baseline = fit.baseline / SHARE_FOR_A_LOGIT
        gain = (
            accuracy
            - replace(fit, nested=baseline[tested]).evidence(data, baseline[asked]).accuracy()
        )

    def overall(share: float, among_guesses: float = 1 / evidence.n_classes) -> float:
        return float((1 - guessed) * np.clip(share, 0, 1) + guessed * among_guesses)

    low, high = evidence.interval(min(n_blank, _MOST_ROWS_IN_INTERVAL) or _MOST_ROWS_IN_INTERVAL)
    sizes = (targets.T * fit.test_weights).sum(axis=1) + 1
    assessment = Assessment(
        accuracy=overall(accuracy),
        interval=(overall(low, 0), overall(high, 1)),
        baseline_accuracy=overall(accuracy - gain),
        chance_accuracy=float(sizes.max() / sizes.sum()),
        weights=dict(sorted(fit.influence.items(), key=lambda pair: -pair[1])),
        unsupported_share=far_share,
        n_labelled=len(blank) - n_blank,
        n_blank=n_blank,
    )
    return assessment, temperature
