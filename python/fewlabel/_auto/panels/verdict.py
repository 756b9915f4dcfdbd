"""What the hidden labels say of a panel."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from sklearn.metrics import roc_curve

from fewlabel._auto.panels.intervals import Figure, auc, gain, n_effective, share
from fewlabel._auto.panels.validation import Trial, Validation
from fewlabel._auto.trust.assessment import percent
from fewlabel._base.types import Floats, Ints
from fewlabel._base.wording import counted

_NEGLIGIBLE, _CLEARLY = 0.01, 0.02  # In accuracy.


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
        The subjects whose labels were hidden.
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
        row is the gain of both over the covariates.
    roc : dict
        For each class, the false and the true positive rates along its curve.
    """

    accuracy: float
    general_interval: tuple[float, float]
    chance_accuracy: float
    n_labelled: int
    classes: pd.DataFrame = field(repr=False)
    sizes: pd.DataFrame = field(repr=False)
    sites: pd.DataFrame | None = field(repr=False)
    covariates: pd.DataFrame | None = field(repr=False)
    roc: dict[str, Floats] = field(repr=False)

    @property
    def interval(self) -> tuple[float, float]:
        """The same as ``general_interval``."""
        return self.general_interval

    @property
    def beats_guessing(self) -> bool:
        return self.general_interval[0] > self.chance_accuracy + _CLEARLY

    def by_class(self) -> pd.DataFrame:
        """Return ``classes``."""
        return self.classes

    def __str__(self) -> str:
        if self.n_labelled == 0:
            return "This panel is untested. To test it, give some random rows an exact label."
        found = _spelt(self.accuracy, *self.general_interval)
        sentences = [
            f"With the markers chosen anew each time, the panel was right on {found} of "
            f"{counted(self.n_labelled, 'hidden subject')}. Guessing gets "
            f"{percent(self.chance_accuracy)}."
        ]
        if not self.beats_guessing:
            sentences.append("Do not rely on it: it may be no better than guessing.")
        if self.sites is not None:
            found = _spelt(*self.sites.iloc[-1, 1:4])
            sentences.append(f"At a site that it had not learned from, it was right on {found}.")
        if self.covariates is not None:
            alone, both, added = (self.covariates.iloc[at, :3] for at in (0, 2, 3))
            points = "{:+.0f} points, from {:+.0f} to {:+.0f}".format(*100 * added)
            sentences.append(
                f"The covariates alone get {percent(alone.iloc[0])}, and with the markers "
                f"{percent(both.iloc[0])} ({points})."
            )
        return " ".join(sentences)


def _spelt(found: float, low: float, high: float) -> str:
    return f"{percent(found)} (90% interval: {percent(low)} to {percent(high)})"


class Outcomes:
    """What each size of panel said of each landmark while that was hidden."""

    def __init__(self, validation: Validation, trials: Sequence[Trial], sizes: Sequence[int]):
        self._validation, self._trials, self._sizes = validation, trials, sizes
        landmarks = validation.landmarks
        self._truth = validation.labels.exact_codes[landmarks]
        self._subjects, self._tests = validation.subjects[landmarks], validation.is_test
        self._shares = validation.analysis.verdict.chances[landmarks]
        # A row whose fold could not be learned without it counts as wrong.
        self._chances = np.zeros((len(sizes), *self._shares.shape))
        for trial in trials:
            self._chances[:, trial.rows] = trial.chances
        best = self._chances.argmax(axis=2)
        self._credit = self._shares[np.arange(len(landmarks)), best] * self._chances.any(axis=2)

    def enough(self, without: Ints | None = None) -> int:
        """Return the place of the least size that is not clearly worse than the best."""
        rows = np.delete(np.arange(len(self._truth)), [] if without is None else without)
        credit = self._credit[:, rows]
        losses = credit[credit.mean(axis=1).argmax()] - credit
        margins = losses.std(axis=1) / np.sqrt(n_effective(self._subjects[rows]))
        return int(np.argmax(losses.mean(axis=1) <= np.maximum(margins, _NEGLIGIBLE)))

    def assessment(self, places: Sequence[int], at_sites: Sequence[Trial]) -> PanelAssessment:
        """``places`` holds the size that each trial takes."""
        chances = self._gathered([one.chances[at] for one, at in self._with(places)])
        truth, subjects = self._truth[self._tests], self._subjects[self._tests]
        accuracy, *interval = self._accuracy(chances)
        names = list(map(str, self._validation.labels.classes.tolist()))
        return PanelAssessment(
            accuracy=accuracy,
            general_interval=(interval[0], interval[1]),
            chance_accuracy=float(np.bincount(truth, minlength=1).max() / max(len(truth), 1)),
            n_labelled=len(np.unique(subjects)),
            classes=self._by_class(chances, names),
            sizes=self._by_size(),
            sites=self._by_site(at_sites),
            covariates=self._with_covariates(chances, places),
            roc={
                name: np.array(roc_curve(truth == code, chances[:, code])[:2])
                for code, name in enumerate(names)
                if 0 < np.sum(truth == code) < len(truth)
            },
        )

    def _with(self, places: Sequence[int]) -> list[tuple[Trial, int]]:
        return list(zip(self._trials, places, strict=True))

    def _gathered(self, parts: Sequence[Floats | None]) -> Floats:
        """Return the tests' chances, from a part for each trial."""
        chances = np.zeros(self._shares.shape)
        for trial, part in zip(self._trials, parts, strict=True):
            chances[trial.rows] = part
        return chances[self._tests]

    def _answers(self, chances: Floats) -> Ints:
        return np.where(chances.any(axis=1), chances.argmax(axis=1), -1)

    def _accuracy(self, chances: Floats) -> Figure:
        return share(
            self._answers(chances) == self._truth[self._tests], self._subjects[self._tests]
        )

    def _by_class(self, chances: Floats, names: list[str]) -> pd.DataFrame:
        truth, subjects = self._truth[self._tests], self._subjects[self._tests]
        lines = []
        for code in range(len(names)):
            is_member, is_called = truth == code, self._answers(chances) == code
            sensitivity = share(is_called[is_member], subjects[is_member])
            specificity = share(~is_called[~is_member], subjects[~is_member])
            area = auc(chances[:, code], is_member, subjects)
            lines.append([len(np.unique(subjects[is_member])), *sensitivity, *specificity, *area])
        columns = ["subjects", *_with_ends("sensitivity", "specificity", "auc")]
        return pd.DataFrame(lines, pd.Index(names, name="class"), columns)

    def _by_size(self) -> pd.DataFrame:
        lines = [self._accuracy(chances[self._tests]) for chances in self._chances]
        table = pd.DataFrame(lines, pd.Index(self._sizes, name="size"), _with_ends("accuracy"))
        return table.assign(expected=self._credit.mean(axis=1))

    def _by_site(self, trials: Sequence[Trial]) -> pd.DataFrame | None:
        batch, answers = self._validation.labels.batch, np.full(len(self._truth), -1)
        for trial in trials:
            answers[trial.rows] = trial.chances[0].argmax(axis=1)
        if batch is None or not (tested := self._tests & (answers >= 0)).any():
            return None
        sites, is_right = batch[self._validation.landmarks], answers == self._truth
        parts = {str(name): tested & (sites == name) for name in np.unique(sites[tested])}
        lines = {
            name: [
                len(np.unique(self._subjects[rows])),
                *share(is_right[rows], self._subjects[rows]),
            ]
            for name, rows in (parts | {"(all)": tested}).items()
        }
        columns = ["subjects", *_with_ends("accuracy")]
        return pd.DataFrame.from_dict(lines, "index", columns=columns).rename_axis("site")

    def _with_covariates(self, markers: Floats, places: Sequence[int]) -> pd.DataFrame | None:
        both = [
            one.with_covariates[at]
            for one, at in self._with(places)
            if one.with_covariates is not None
        ]
        if not both or not self._tests.any():
            return None
        alone = self._gathered([one.of_covariates for one in self._trials])
        models = {"covariates": alone, "markers": markers, "both": self._gathered(both)}
        lines = {name: [*self._accuracy(one), self._mean_auc(one)] for name, one in models.items()}
        truth, subjects = self._truth[self._tests], self._subjects[self._tests]
        added = gain(
            self._answers(models["both"]) == truth, self._answers(alone) == truth, subjects
        )
        lines["gain"] = [*added, lines["both"][-1] - lines["covariates"][-1]]
        return pd.DataFrame.from_dict(lines, "index", columns=[*_with_ends("accuracy"), "auc"])

    def _mean_auc(self, chances: Floats) -> float:
        truth, subjects = self._truth[self._tests], self._subjects[self._tests]
        areas = [auc(chances[:, code], truth == code, subjects)[0] for code in np.unique(truth)]
        return float(np.mean(areas))


def _with_ends(*names: str) -> list[str]:
    return [f"{name}{end}" for name in names for end in ("", "_low", "_high")]
