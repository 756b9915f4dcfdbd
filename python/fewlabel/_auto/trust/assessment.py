"""How many of the blank rows the default classifier has probably got right."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from fewlabel._base.types import Floats
from fewlabel._base.wording import counted

_TOO_WIDE, _NARROW = 0.4, 0.08
_MOST_ACCEPTED = 0.9
_MOST_CONFUSIONS = 5
_NO_BETTER = "Do not rely on these labels: they may be no better than guessing."
_LABEL_SOME = "To test them, label some rows at random."
_USUALLY_UNSUPPORTED = 0.05  # Of the blank rows.


@dataclass(frozen=True)
class Assessment:
    """What to expect of the labels given to blank rows or, if there are none, to new rows.

    Attributes
    ----------
    accuracy : float
        The expected share of right labels. With hints alone it is only a guess.
    interval : tuple of float
        The true share lies in it about nine times in ten.
    baseline_accuracy : float
        The same expectation for logistic regression on the labelled rows alone.
    chance_accuracy : float
        The same for always naming the commonest class.
    weights : dict
        Each member's share in the decision, largest first.
    unsupported_share : float
        The share of the blank rows that are unlike every labelled row. Most count as wrong.
    n_labelled : int
        The labels. With ``groups``, one that several rows of a subject share counts once.
    n_blank : int
        The blank rows.
    n_blank_subjects : int or None
        With ``groups``, the subjects that they belong to.
    general_interval : tuple of float
        The interval for very many such rows. Only more labels would narrow it.
    untested_share : float
        The share of the blank rows that the labels are no fair test for, as in another batch.
    confounded_share : float
        The share of the blank rows whose batch cannot be told from their class. They are guesses.
    n_doubtful : int
        The given labels that are probably wrong.
    n_checked : int
        The size of the random sample that the figures rest on, if they come from ``confirm``.
    accepted_share : float or None
        The share of the blank rows that ``accept`` takes at an error of 5%.
    of_new_rows : bool
        Whether it comes from ``assess``. The blank rows are then the new ones.
    confusions : list of tuple
        The label given, the true class and the expected number of such rows, commonest first.
    """

    accuracy: float
    interval: tuple[float, float]
    baseline_accuracy: float
    chance_accuracy: float
    weights: dict[str, float]
    unsupported_share: float
    n_labelled: int
    n_blank: int
    general_interval: tuple[float, float] | None = None
    untested_share: float = 0.0
    confounded_share: float = 0.0
    n_doubtful: int = 0
    n_checked: int = 0
    accepted_share: float | None = None
    of_new_rows: bool = False
    n_blank_subjects: int | None = None
    confusions: list[tuple[str, str, float]] = field(default_factory=list, repr=False)
    _by_class: dict[str, list[float]] = field(default_factory=dict, repr=False)

    def by_class(self) -> pd.DataFrame:
        """Return a row for each class.

        ``rows`` counts the blank rows that got it, and ``accuracy`` is the share of those expected
        to be right. ``share`` is its true share of the blank rows, with a 90% interval.
        """
        columns = ["rows", "accuracy", "share", "share_low", "share_high"]
        table = pd.DataFrame.from_dict(self._by_class, orient="index", columns=columns)
        table["accuracy"] = table["accuracy"].where(table["accuracy"] >= 0)
        return table.astype({"rows": int}).rename_axis("class")

    def with_classes(self, names: list[str], by_class: Floats, errors: Floats) -> Self:
        """Take ``by_class`` with -1 for no accuracy, and ``errors`` by given and true class."""
        commonest = np.argsort(-errors, axis=None, kind="stable")[:_MOST_CONFUSIONS]
        pairs = zip(*np.unravel_index(commonest, errors.shape), strict=True)
        found = [(names[a], names[b], float(errors[a, b])) for a, b in pairs if errors[a, b] >= 1]
        figures = dict(zip(names, by_class.tolist(), strict=True))
        return replace(self, confusions=found, _by_class=figures)

    def __str__(self) -> str:
        low, high = map(percent, self.interval)
        if self.n_checked:
            return (
                f"By a random sample of {self.n_checked:,}, about {percent(self.accuracy)} of "
                f"these {self.n_blank:,} rows are labelled right (90% interval: {low} to {high}). "
                "This does not rest on the model's confidence."
            )
        if self.n_labelled == 0:
            return (
                "These labels are untested. They rest on hints or markers alone, so any share of "
                f"them may be right (90% interval: {low} to {high}), and none is accepted. "
                f"{_LABEL_SOME}"
            )
        rows = f"the {self.n_blank:,} {self._rows}" if self.n_blank > 1 else "such rows"
        subjects = ""
        if self.n_blank_subjects:
            rows += f", from {counted(self.n_blank_subjects, 'subject')},"
            subjects = f" That rests on {counted(self.n_labelled, 'label')}, counted by subject."
        doubts = f" {counted(self.n_doubtful, 'given label')} may be wrong."
        rivals = (
            f" Logistic regression on the labelled rows alone would get about "
            f"{percent(self.baseline_accuracy)}, and guessing {percent(self.chance_accuracy)}."
        )
        figure = (
            f"Expect about {percent(self.accuracy)} of {rows} to get the right label "
            f"(90% interval: {low} to {high})."
        )
        if self.n_blank == 0:
            figure = (
                f"Every row has a label. Expect to agree with such labels on about "
                f"{percent(self.accuracy)} of new rows (90% interval: {low} to {high}). That does "
                "not show that they are true: if they are a guess, pass them as hints."
            )
        return (
            f"{figure}{subjects}{'' if self.of_new_rows else rivals}"
            f"{doubts if self.n_doubtful else ''} {self.advice() or self.to_accept_more()}"
        ).strip()

    @property
    def beats_guessing(self) -> bool:
        """Whether the whole general interval lies clearly above the accuracy of guessing."""
        return (self.general_interval or self.interval)[0] > self.chance_accuracy + 0.02

    def advice(self) -> str:
        """Return what limits the result and what to do, or nothing if all is well."""
        if self.n_checked:
            return ""
        if self.n_labelled == 0:
            return _LABEL_SOME
        low, high = self.general_interval or self.interval
        labels = f"The {self.n_labelled:,} labels are too few to tell"
        if self.confounded_share > _USUALLY_UNSUPPORTED:
            return (
                f"For {percent(self.confounded_share)} of the {self._rows}, batch and class cannot "
                "be told apart, so their labels are guesses. Label one class in several batches."
            )
        is_poor = not self.beats_guessing and high - low <= _TOO_WIDE / 2
        if is_poor and high < self.chance_accuracy + _TOO_WIDE / 4:
            return _NO_BETTER
        if self._has_many_unsupported:
            return (
                f"About {percent(self.unsupported_share)} of the {self._rows} are unlike every "
                "labelled row, so their labels are guesses. "
                + (
                    "Check their units and logs, or label some."
                    if self.of_new_rows
                    else "Label some of them."
                )
            )
        if self.untested_share > _USUALLY_UNSUPPORTED:
            share = f"{percent(self.untested_share)} of the {self._rows}"
            return f"The labels are no fair test for {share}. {self.to_accept_more()}".strip()
        if is_poor:
            return _NO_BETTER
        if not self.beats_guessing:
            return f"{labels} whether the result beats guessing. Label more rows."
        if high - low > _TOO_WIDE:
            return f"{labels} how good the result is. Label more rows."
        if self.interval[1] - self.interval[0] > _TOO_WIDE / 2 + high - low:
            return (
                f"With only {counted(self.n_blank, self._rows[:-1])}, luck decides much, and more "
                f"labels would not help. Of many such rows, expect {percent(low)} to "
                f"{percent(high)}."
            )
        if self.baseline_accuracy > self.accuracy + 0.02:
            return "On this table, logistic regression may be the better choice."
        return ""

    def to_accept_more(self) -> str:
        """Return what would let ``accept`` take more rows, or nothing if it takes nearly all."""
        if self.n_checked or self.accepted_share is None or self.accepted_share >= _MOST_ACCEPTED:
            return ""
        low, high = self.general_interval or self.interval
        mend = "allow a larger error, or label more rows at random"
        if self.n_labelled == 0:
            mend = "label some rows at random"
        elif self.confounded_share > _USUALLY_UNSUPPORTED:
            mend = "label one class in several batches"
        elif self._has_many_unsupported:
            mend = "label some of the unsupported rows"
        elif self.untested_share > _USUALLY_UNSUPPORTED and self.of_new_rows:
            mend = "fit again with exact labels for a random sample, or name their batch if new"
        elif self.untested_share > _USUALLY_UNSUPPORTED:
            mend = "give exact labels to a random sample of the untested ones"
        elif self.n_doubtful:
            mend = "check the doubtful labels, and label more rows at random"
        elif high - low > _NARROW:
            mend = "label more rows at random"
        return f"To accept more rows unchecked, {mend}."

    @property
    def _has_many_unsupported(self) -> bool:
        """A few do not count where most rows are untested, which is the greater fault."""
        return self.unsupported_share > _USUALLY_UNSUPPORTED + self.untested_share / 8

    @property
    def _rows(self) -> str:
        return "new rows" if self.of_new_rows else "blank rows"


def percent(share: float) -> str:
    return f"{share:.1%}" if 0.99 < share < 1 else f"{share:.0%}"
