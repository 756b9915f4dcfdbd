"""What became of the hints, the markers and the coarse labels."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fewlabel._auto.findings.base import Finding, FitResults
from fewlabel._base.wording import counted, listed


@dataclass(frozen=True)
class MissingMarkers(Finding):
    features: list[str]
    warns = True

    @classmethod
    def find(cls, results: FitResults) -> Self | None:
        markers = results.given.markers
        return cls(markers.missing) if markers and markers.missing else None

    def __str__(self) -> str:
        return (
            f"The table lacks {counted(len(self.features), 'marker')}: "
            f"{listed(self.features, 20)}. The others were used. Check the spelling."
        )


@dataclass(frozen=True)
class AbsentClasses(Finding):
    classes: list[str]

    @classmethod
    def find(cls, results: FitResults) -> Self | None:
        data = results.analysis.fit.data
        is_absent = data.labels.candidates[data.labelled].sum(axis=0) == 0
        is_absent[results.analysis.verdict.chances.argmax(axis=1)] = False
        names = results.labels.classes[is_absent]
        return cls(list(map(str, names))) if len(names) and results.given.weak_sources else None

    def __str__(self) -> str:
        return (
            f"No row looks like {listed(self.classes, 10)}. Such a class is absent from the table, "
            "or its hints or markers are too weak. If you know a row of it, label that."
        )


@dataclass(frozen=True)
class HintedClasses(Finding):
    classes: list[str]

    @classmethod
    def find(cls, results: FitResults) -> Self | None:
        data = results.analysis.fit.data
        is_hinted = data.labels.candidates[data.stand_ins].any(axis=0)
        if not is_hinted.any() or results.labels.blank.all():  # The verdict then says so.
            return None
        return cls(list(map(str, results.labels.classes[is_hinted])))

    def __str__(self) -> str:
        return (
            f"No exact label names {listed(self.classes, 10)}. Hints or markers found those rows, "
            "nothing tests them, and none is accepted. Label a few of them."
        )


@dataclass(frozen=True)
class HintAgreement(Finding):
    sources: list[str]  # The others have an item for each of these.
    n_agreeing: list[int]
    n_compared: list[int]

    @classmethod
    def find(cls, results: FitResults) -> Self | None:
        labels, found = results.labels, cls([], [], [])
        for source, hints in results.analysis.hints.items():
            if len(rows := np.flatnonzero(hints.is_given & labels.exact)):
                agrees = hints.sets[hints.kinds[rows], labels.exact_codes[rows]]
                found.sources.append(source)
                found.n_agreeing.append(int(agrees.sum()))
                found.n_compared.append(len(rows))
        return found if found.sources else None

    def __str__(self) -> str:
        return " ".join(
            f"The {source} agree with {n_agreeing:,} of the {counted(n_compared, 'label')} that "
            "they speak of, and were trusted accordingly."
            for source, n_agreeing, n_compared in zip(*vars(self).values(), strict=True)
        )


@dataclass(frozen=True)
class InseparableClasses(Finding):
    sets: list[list[str]]
    warns = True

    @classmethod
    def find(cls, results: FitResults) -> Self | None:
        data, names = results.analysis.fit.data, results.labels.classes.astype(str)
        kinds, is_named = data.alike_classes, data.labels.candidates[data.labelled].any(axis=0)
        alike = [names[kinds == kind].tolist() for kind in np.unique(kinds[is_named])]
        return cls(sets) if (sets := sorted(one for one in alike if len(one) > 1)) else None

    def __str__(self) -> str:
        first, *others = (listed(names, 6) for names in self.sets)
        return (
            f"No label tells {first} apart{''.join(f', nor {one}' for one in others[:3])}. Their "
            "rows are dealt out among them by chance, so rely only on the coarser class. To part "
            "them, give each an exact label or markers."
        )
