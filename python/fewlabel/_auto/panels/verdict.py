"""What the hidden labels say of a panel."""

from dataclasses import dataclass, field

import pandas as pd

from fewlabel._auto.trust.assessment import percent
from fewlabel._base.types import Floats
from fewlabel._base.wording import counted

_CLEARLY = 0.02  # Above guessing.


@dataclass(frozen=True, eq=False)
class PanelAssessment:
    """How a panel that is made in this way does on new subjects. All intervals are 90% ones.

    Attributes
    ----------
    accuracy : float
        The share of the hidden labels that it got right. NaN if no label is fair and exact.
    general_interval : tuple of float
    chance_accuracy : float
        The same share for always naming the commonest class.
    n_labelled : int
        The subjects whose labels were hidden. Each counts once in all figures.
    is_confounded : bool
        Whether the batches share no labelled class, so that the panel may tell only the batch.
    classes : DataFrame
        Each class's ``sensitivity``, ``specificity`` and ``auc``. Here and below, the ends of a
        figure's interval have its name and ``_low`` or ``_high``.
    sizes : DataFrame
        The ``accuracy`` at each size. ``expected`` counts hidden blank rows too, by how sure the
        default classifier is of the panel's answer, and so varies less by chance.
    sites : DataFrame or None
        The ``accuracy`` at each site when none of its rows was learned from, and at ``(all)``.
    covariates : DataFrame or None
        The ``accuracy`` and mean ``auc`` of the covariates, of the markers, and of both. The last
        row is the gain of both over the covariates, or over guessing if that does better.
    roc : dict
        For each class, the false and the true positive rates along its curve.
    """

    accuracy: float
    general_interval: tuple[float, float]
    chance_accuracy: float
    n_labelled: int
    is_confounded: bool
    classes: pd.DataFrame = field(repr=False)
    sizes: pd.DataFrame = field(repr=False)
    sites: pd.DataFrame | None = field(repr=False)
    covariates: pd.DataFrame | None = field(repr=False)
    roc: dict[str, Floats] = field(repr=False)

    @property
    def beats_guessing(self) -> bool:
        return not self.is_confounded and self.general_interval[0] > self.chance_accuracy + _CLEARLY

    def __str__(self) -> str:
        if self.n_labelled == 0:
            return "This panel is untested. To test it, label more rows of each class at random."
        found = _spelt(self.accuracy, *self.general_interval)
        sentences = [
            f"With the markers chosen anew each time, the panel was right on {found} of "
            f"{counted(self.n_labelled, 'hidden subject')}. Guessing gets "
            f"{percent(self.chance_accuracy)}."
        ]
        if self.is_confounded:
            sentences.append(
                "Do not rely on it: each batch has its own classes, so it may tell only the batch."
            )
        elif not self.beats_guessing:
            sentences.append("Do not rely on it: it may be no better than guessing.")
        if self.sites is not None:
            found = _spelt(*self.sites.iloc[-1, 1:4])
            sentences.append(f"At a site that it had not learned from, it was right on {found}.")
            if self.beats_guessing and self.sites["accuracy_low"].iloc[-1] <= self.chance_accuracy:
                sentences.append("Do not rely on it at a new site: there it may only be guessing.")
        if self.covariates is not None:
            alone, both, added = (self.covariates.iloc[at, :3] for at in (0, 2, 3))
            points = "a gain of {:z.0f} points, from {:z.0f} to {:z.0f}".format(*100 * added)
            sentences.append(
                f"The covariates alone get {percent(alone.iloc[0])}, and with the markers "
                f"{percent(both.iloc[0])} ({points})."
            )
        return " ".join(sentences)


def _spelt(found: float, low: float, high: float) -> str:
    return f"{percent(found)} (90% interval: {percent(low)} to {percent(high)})"
