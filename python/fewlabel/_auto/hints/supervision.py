"""All that the user says of the rows' classes: labels, hints, markers and a hierarchy."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from fewlabel._auto.hints.confusion import Hints
from fewlabel._auto.hints.hierarchy import Hierarchy
from fewlabel._auto.hints.markers import Markers
from fewlabel._auto.hints.named_sets import NamedSets, all_classes, check_alike
from fewlabel._auto.space.landmarks import Space
from fewlabel._auto.trust.neighborhoods import Neighborhoods
from fewlabel._base.labels import Labels, tells_apart, unify_types
from fewlabel._base.wording import listed
from fewlabel._preprocessing.encoding import Encoding


@dataclass(frozen=True)
class Supervision:
    labels: Labels  # Their classes include those that only hints or markers name.
    hints: NamedSets | None = None
    markers: Markers | None = None
    hierarchy: Hierarchy = field(default_factory=lambda: Hierarchy({}))

    @classmethod
    def read(
        cls, y: NamedSets, hints: Any, markers: Any, hierarchy: Any, features: list[str]
    ) -> Self:
        """Take the last four as ``fit`` does."""
        tree = Hierarchy.read(hierarchy)
        hints = None if hints is None else NamedSets.read(hints, len(y.held), "hints")
        markers = None if markers is None else Markers.read(markers, features)
        sources = {"the labels": y, "hints": hints, "markers": markers and markers.classes}
        _check_names({name: one for name, one in sources.items() if one and one.names}, tree)
        if markers:
            markers = replace(markers, classes=tree.expanded(markers.classes))
        unlabelled = cls(Labels(y.classes, y.held), hints and tree.expanded(hints), markers, tree)
        return unlabelled.with_labels(tree.expanded(y))

    def with_labels(self, y: NamedSets, **design: Any) -> Self:
        """``y`` names no parent. ``design`` replaces other fields of the labels."""
        classes = all_classes(y, *self.weak_sources)
        labels = replace(self.labels, classes=classes, candidates=y.candidates(classes), **design)
        return replace(self, labels=labels)

    @property
    def weak_sources(self) -> list[NamedSets]:
        return [one for one in (self.hints, self.markers and self.markers.classes) if one]

    @property
    def can_teach(self) -> bool:
        """Whether anything tells two classes apart."""
        said = [one.candidates(self.labels.classes) for one in self.weak_sources]
        return tells_apart(np.vstack([self.labels.candidates, *said]))

    def hinted(self, space: Space, nearby: Neighborhoods, encoding: Encoding) -> dict[str, Hints]:
        """Return the hints of each source that gives any."""
        classes, found = self.labels.classes, {}
        if self.hints:
            found["hints"] = Hints.of(self.hints.candidates(classes))
        if self.markers:
            sets = np.r_[self.markers.classes.among(classes), np.ones((1, len(classes)), bool)]
            found["markers"] = Hints(self.markers.lists_shown(space, nearby, encoding), sets)
        return {name: hints for name, hints in found.items() if hints.is_given.any()}


def _check_names(sources: dict[str, NamedSets], tree: Hierarchy) -> None:
    names = {source: sets.names for source, sets in sources.items()}
    check_alike({**names, "the hierarchy": tree.names})
    known = set().union(*names.values())
    if tree.names and known and tree.names.isdisjoint(known):
        raise _shares_no_class("The hierarchy names", tree.names, known)
    leaves = {source: tree.expanded(sets).names for source, sets in sources.items()}
    if len(labelled := leaves.pop("the labels", [])) < 2:
        return
    for source, named in leaves.items():
        unified = unify_types([*named, *labelled])
        if set(map(unified.get, named)).isdisjoint(map(unified.get, labelled)):
            raise _shares_no_class(f"The {source} name", named, labelled)


def _shares_no_class(subject: str, ours: Any, theirs: Any) -> ValueError:
    first, second = (listed(sorted(set(map(str, names)))) for names in (ours, theirs))
    return ValueError(
        f"{subject} only unknown classes ({first}). Call the classes as the labels do ({second}), "
        "or link coarse names to fine ones in a hierarchy."
    )
