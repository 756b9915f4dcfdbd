"""What the members learn from: the space, the labels, and the folds that test them."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from math import ceil

import numpy as np

from fewlabel._auto.members.subjects import can_test, find_replicates, have_one_class, worth_of_rows
from fewlabel._auto.space.landmarks import Space
from fewlabel._base.folds import deal_folds
from fewlabel._base.labels import Labels, distinct_sets
from fewlabel._base.types import Flags, Floats, Ints

_FOLDS = 5


@dataclass(frozen=True)
class TrainingSet:
    space: Space
    labels: Labels
    has_replicates: bool = False  # Its groups were found, and not given.
    # Blank rows that were lent a label from hints. They teach like the others.
    stand_ins: Ints = field(default_factory=lambda: np.empty(0, dtype=np.int64))

    @cached_property
    def tested(self) -> Ints:
        """The labelled landmarks. They get out-of-fold scores."""
        return self.space.landmarks[~self.labels.blank[self.space.landmarks]]

    @cached_property
    def labelled(self) -> Ints:
        """All rows with a label. The tested ones lead."""
        return np.r_[self.tested, np.flatnonzero(~self.labels.blank & (self.space.places < 0))]

    @cached_property
    def blank(self) -> Flags:
        """The rows that the user gave no label to learn from."""
        blank = self.labels.blank.copy()
        blank[self.stand_ins] = True
        return blank

    def given(self, rows: Ints) -> Ints:
        """Return the labelled rows among these that are no stand-ins."""
        return rows[~self.blank[rows]]

    @cached_property
    def alike_classes(self) -> Ints:
        """A number for each class. Those that no label tells apart share one."""
        return distinct_sets(self.labels.candidates[self.labelled].T)[1]

    @property
    def n_tested(self) -> int:
        return len(self.tested)

    @property
    def is_fair_test(self) -> Flags:
        """For each tested row. A targeted one was labelled with an earlier fit in view."""
        targeted = self.labels.targeted
        return np.ones(self.n_tested, bool) if targeted is None else ~targeted[self.tested]

    @cached_property
    def tested_groups(self) -> Ints | None:
        """The tested rows' subjects, if there are several to hide in turn."""
        groups = self.labels.take(self.tested).groups
        return groups if groups is not None and np.ptp(groups) > 0 else None

    @cached_property
    def diagnosed_subjects(self) -> Ints | None:
        """Every row's subject, if the labels show that a subject has one class."""
        if (groups := self.labels.groups) is None or self.has_replicates:
            return None
        codes = np.where(self.blank, -1, self.labels.exact_codes)
        return groups if have_one_class(groups, codes) else None

    def test_worth(self, shares: Floats) -> Floats:
        """Return how many independent tests each tested row is worth. They lead ``shares``."""
        known = self.tested_groups, shares[: self.n_tested].argmax(axis=1)
        return can_test(*known) * worth_of_rows(*known) * ~self.blank[self.tested]

    def count_subjects(self, rows: Ints) -> int | None:
        """Return among how many subjects these rows are, if subjects were given."""
        groups = None if self.has_replicates else self.labels.groups
        return None if groups is None else len(np.unique(groups[rows]))

    def without_labels(self, rows: Ints) -> "TrainingSet":
        return replace(self, labels=self.labels.keeping(np.setdiff1d(self.labelled, rows)))

    def folds(self, n_labelled: int) -> list[Ints]:
        """Return positions among the tested rows. A fold leaves out a fifth of the labels."""
        in_turn = np.argsort(self.space.turns[self.tested])
        labels, groups = self.labels.take(self.tested[in_turn]), self.tested_groups
        # Classes go in order of appearance, so that their names do not change the folds.
        classes = labels.candidates[:, np.lexsort(~labels.candidates[::-1])].argmax(axis=1)
        subjects = None if groups is None else groups[in_turn]
        folds = deal_folds(classes, ceil(_FOLDS * self.n_tested / n_labelled), subjects)
        return [np.sort(in_turn[fold]) for fold in folds]


def training_set(space: Space, labels: Labels) -> TrainingSet:
    """If no subjects are given, look for them."""
    if labels.groups is not None or labels.blank.all():
        return TrainingSet(space, labels)
    found = find_replicates(space.rows.coordinates["standard"], labels.blank, space.threads)
    return TrainingSet(space, replace(labels, groups=found), has_replicates=found is not None)
