"""Reads a panel's verdict off the trials."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_curve

from fewlabel._auto.panels.intervals import Figure, auc, gain, share, weights_by_side, weights_of
from fewlabel._auto.panels.sizing import credit_for, least_sufficient
from fewlabel._auto.panels.validation import Trial, Validation
from fewlabel._auto.panels.verdict import PanelAssessment
from fewlabel._auto.space.batches import coinciding
from fewlabel._base.types import Flags, Floats, Ints


class Outcomes:
    """What the panels said of the landmarks while those were hidden."""

    def __init__(self, validation: Validation, trials: Sequence[Trial], sizes: Sequence[int]):
        self._validation, self._trials, self._sizes = validation, trials, sizes
        # A fold that hid all of a class may have left too little to learn, and is then missing.
        rows, self._tests, self._truth, self._subjects = self._hidden(trials)
        shares = validation.analysis.verdict.chances[rows]
        self._n_classes, self._all_subjects = shares.shape[1], validation.subjects[rows]
        none = np.empty((len(sizes), 0, self._n_classes))
        self._chances = np.concatenate([none, *(trial.chances for trial in trials)], axis=1)
        self._credit = credit_for(self._chances, shares)

    def least_sufficient(self) -> int:
        return least_sufficient(self._credit, self._all_subjects)

    def assessment(self, at_sites: Sequence[Trial]) -> PanelAssessment:
        chances = self._joined([trial.chances[trial.place] for trial in self._trials])
        truth, subjects, labels = self._truth, self._subjects, self._validation.labels
        accuracy, low, high = self._accuracy(chances)
        names = list(map(str, labels.classes.tolist()))
        return PanelAssessment(
            accuracy=accuracy,
            general_interval=(low, high),
            chance_accuracy=share(truth == self._commonest(), subjects)[0],
            n_labelled=len(np.unique(subjects)),
            is_confounded=bool(coinciding(labels)),
            classes=self._by_class(chances, names),
            sizes=self._by_size(),
            sites=self._by_site(at_sites),
            covariates=self._with_covariates(chances),
            roc={
                name: self._curve(chances[:, code], truth == code)
                for code, name in enumerate(names)
                if 0 < np.sum(truth == code) < len(truth)
            },
        )

    def _hidden(self, trials: Sequence[Trial]) -> tuple[Ints, Flags, Ints, Ints]:
        """Return the trials' rows, the tests among them, and the tests' classes and subjects."""
        validation = self._validation
        places = np.concatenate([np.empty(0, dtype=np.int64), *(trial.rows for trial in trials)])
        rows, tests = validation.landmarks[places], validation.is_test[places]
        return (
            rows,
            tests,
            validation.labels.exact_codes[rows[tests]],
            validation.subjects[rows[tests]],
        )

    def _joined(self, parts: Sequence[Any]) -> Floats:
        """Return the tests' chances, from a part for each trial."""
        return np.vstack([np.empty((0, self._n_classes)), *parts])[self._tests]

    def _commonest(self) -> int:
        return int(np.bincount(self._truth, weights_of(self._subjects), 1).argmax())

    def _accuracy(self, chances: Floats) -> Figure:
        return share(chances.argmax(axis=1) == self._truth, self._subjects)

    def _curve(self, scores: Floats, is_member: Flags) -> Floats:
        weights = weights_by_side(is_member, self._subjects)
        return np.array(roc_curve(is_member, scores, sample_weight=weights)[:2])

    def _by_class(self, chances: Floats, names: list[str]) -> pd.DataFrame:
        subjects, lines = self._subjects, []
        for code in range(len(names)):
            is_member, is_called = self._truth == code, chances.argmax(axis=1) == code
            sensitivity = share(is_called[is_member], subjects[is_member])
            specificity = share(~is_called[~is_member], subjects[~is_member])
            area = auc(chances[:, code], is_member, subjects)
            lines.append([len(np.unique(subjects[is_member])), *sensitivity, *specificity, *area])
        columns = ["subjects", *_with_ends("sensitivity", "specificity", "auc")]
        return pd.DataFrame(lines, pd.Index(names, name="class"), columns)

    def _by_size(self) -> pd.DataFrame:
        lines = [self._accuracy(chances[self._tests]) for chances in self._chances]
        table = pd.DataFrame(lines, pd.Index(self._sizes, name="size"), _with_ends("accuracy"))
        weights = weights_of(self._all_subjects)
        return table.assign(expected=self._credit @ weights / (weights.sum() or np.nan))

    def _by_site(self, trials: Sequence[Trial]) -> pd.DataFrame | None:
        rows, tests, truth, subjects = self._hidden(trials)
        if (batch := self._validation.labels.batch) is None or len(truth) == 0:
            return None
        answers = np.concatenate([trial.chances[trial.place].argmax(axis=1) for trial in trials])
        sites, is_right = batch[rows[tests]], answers[tests] == truth
        parts = {str(name): sites == name for name in np.unique(sites)}
        lines = {
            name: [len(np.unique(subjects[own])), *share(is_right[own], subjects[own])]
            for name, own in (parts | {"(all)": np.ones(len(sites), dtype=bool)}).items()
        }
        columns = ["subjects", *_with_ends("accuracy")]
        return pd.DataFrame.from_dict(lines, "index", columns=columns).rename_axis("site")

    def _with_covariates(self, markers: Floats) -> pd.DataFrame | None:
        if len(self._truth) == 0 or self._trials[0].of_covariates is None:
            return None
        alone = self._joined([trial.of_covariates for trial in self._trials])
        both = self._joined([trial.with_covariates for trial in self._trials])
        models = {"covariates": alone, "markers": markers, "both": both}
        lines = {name: [*self._accuracy(one), self._mean_auc(one)] for name, one in models.items()}
        # Covariates that do worse than guessing must not make the markers look better.
        rivals = alone.argmax(axis=1) == self._truth, self._truth == self._commonest()
        rival = max(rivals, key=lambda is_right: is_right @ weights_of(self._subjects))
        added = gain(both.argmax(axis=1) == self._truth, rival, self._subjects)
        lines["gain"] = [*added, lines["both"][-1] - max(lines["covariates"][-1], 0.5)]
        return pd.DataFrame.from_dict(lines, "index", columns=[*_with_ends("accuracy"), "auc"])

    def _mean_auc(self, chances: Floats) -> float:
        codes = np.unique(self._truth)
        areas = [auc(chances[:, code], self._truth == code, self._subjects)[0] for code in codes]
        return float(np.mean(areas))


def _with_ends(*names: str) -> list[str]:
    return [f"{name}{end}" for name in names for end in ("", "_low", "_high")]
