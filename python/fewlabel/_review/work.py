"""What a user has done in the page. Each action returns a new record, so an error loses nothing."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from fewlabel._auto.hints.named_sets import NamedSets, all_classes
from fewlabel._auto.labelling.answers import read_answers
from fewlabel._auto.labelling.policy import Policy
from fewlabel._auto.labelling.progress import Progress
from fewlabel._base.labels import Candidates
from fewlabel._base.types import Flags, Ints


@dataclass(frozen=True)
class Step:
    """An answer for one row, or a hint for any number."""

    rows: Ints
    hint: list[str] | None = None
    guess: str | None = None  # The row's label before its first answer.


@dataclass(frozen=True)
class Work:
    policy: Policy
    first_hints: NamedSets | None  # Those that came with the table.
    steps: list[Step] = field(default_factory=list)
    again: list[int] = field(default_factory=list)  # The rows whose answers were taken back.
    names: list[str] = field(default_factory=list)  # The classes in order of arrival, so keys stay.
    pinned: list[str] = field(default_factory=list)  # Features that are always shown.
    n_corrections: int = 0  # Since the start of this run.

    @property
    def progress(self) -> Progress:
        return self.policy.progress

    @property
    def current(self) -> int | None:
        """The row to ask about."""
        if self.again:
            return self.again[0]
        waiting = self.progress.waiting
        return int(waiting[0]) if len(waiting) and not self.policy.done else None

    @property
    def is_hidden(self) -> Flags:
        """The rows whose label or place must not be shown: those of the subjects that wait."""
        subjects = self.policy.setup.subjects
        return np.isin(subjects, subjects[self.progress.waiting], kind="table")

    @property
    def classes(self) -> list[str]:
        return list(map(str, self.progress.classes.tolist()))

    @cached_property
    def names_in_use(self) -> set[str]:
        """A class that came by a slip is gone once that is undone."""
        answers, weak = self.progress.answers, self.policy.setup.given.weak_sources
        held = answers.classes[answers.held.any(axis=0)].tolist()
        return set(map(str, [*held, *(name for source in weak for name in source.names)]))

    def names_in(self, flags: Flags) -> list[str]:
        """Take a row of ``held`` or ``said``. A blank has no names."""
        return [] if flags[-1] else [self.classes[code] for code in np.flatnonzero(flags)]

    def with_progress(self, progress: Progress) -> Self:
        return replace(self, policy=replace(self.policy, progress=progress))

    def with_answer(self, row: int, names: list[str]) -> Self:
        """Answer for a row that waits, or correct one. With no names, the user cannot tell."""
        code = self.progress.codes[row] if self.progress.is_open[row] else -1
        step = Step(np.array([row]), guess=self.classes[code] if code >= 0 else None)
        told = self._told(row, names)
        return replace(told, steps=[*told.steps, step])

    def with_hint(self, rows: Ints, names: list[str]) -> Self:
        return replace(self, steps=[*self.steps, Step(rows, names)]).with_hints_applied()

    def undone(self) -> Self:
        if not self.steps:
            raise ValueError("There is nothing to undo.")
        *steps, last = self.steps
        if last.hint is not None:
            return replace(self, steps=steps).with_hints_applied()
        # The proof still counts that answer, so the next one is a correction.
        told = self._told(row := int(last.rows[0]), [])
        return replace(told, again=[row, *told.again])

    def with_hints_applied(self) -> Self:
        """A later hint for a row replaces an earlier one."""
        setup, hints = self.policy.setup, self.first_hints
        if hinting := [step for step in self.steps if step.hint]:
            cells = hints.as_labels() if hints else np.full(len(setup.subjects), None)
            for step in hinting:
                cells[step.rows] = self._candidates(step.hint or [])
            hints = setup.given.hierarchy.expanded(NamedSets.read(cells, None, "hints"))
        setup = setup.with_hints(hints)
        classes = all_classes(self.progress.answers, *setup.given.weak_sources)
        progress = self.progress.with_classes(classes)
        progress = progress.with_labels(progress.codes, progress.doubts)
        policy = replace(self.policy, setup=setup, progress=progress)
        return replace(self, policy=policy)._with_names()

    def _told(self, row: int, names: list[str]) -> Self:
        setup, progress, rows = self.policy.setup, self.progress, np.array([row])
        answers = read_answers(setup, progress, rows, [self._candidates(names) or None])
        progress = progress.with_classes(all_classes(progress.answers, answers))
        told = self.with_progress(progress.with_answers(rows, answers, setup.subjects))
        return replace(
            told._with_names(),
            steps=[step for step in self.steps if step.hint or step.rows[0] != row],
            again=[other for other in self.again if other != row],
            n_corrections=self.n_corrections + (not progress.is_open[row]),
        )

    def _candidates(self, names: list[str]) -> Candidates:
        """A page knows only text, but a loop's classes may be numbers."""
        own: list[Any] = [*self.progress.classes.tolist(), *self.policy.setup.given.hierarchy.names]
        known = {str(name): name for name in own}
        return Candidates(known.get(name, name) for name in names)

    def _with_names(self) -> Self:
        in_use = self.names_in_use
        names = [*dict.fromkeys([*self.names, *filter(in_use.__contains__, self.classes)])]
        while names and names[-1] not in in_use:
            names.pop()
        return self if names == self.names else replace(self, names=names)
