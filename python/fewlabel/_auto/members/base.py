"""What a member of the stack must do."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import copy
from typing import ClassVar, Self, TypeVar

import numpy as np

from fewlabel._auto.members.training import TrainingSet
from fewlabel._auto.space.landmarks import Space
from fewlabel._auto.space.representation import Rows
from fewlabel._base.threads import on_threads
from fewlabel._base.types import Floats, Ints

Result = TypeVar("Result")


class Predictor(ABC):
    """A fitted member: a frozen dataclass of all that it takes to score a new row."""

    @abstractmethod
    def scores(self, rows: Rows, threads: int) -> Floats:
        """Return each row's estimated share of each class, give or take a constant for the row."""


class Member(ABC):
    """A learner, made once for a space, without labels, and then fitted to any set of them.

    Only ``fit`` is required. Its ``rows`` are positions in the table, and ``shares`` hold each
    one's share of each class, which for an exact label is 1 or 0.
    """

    data: TrainingSet  # Set by ``with_labels``.
    failure = ""  # Why a fold could not be fitted, if one could not.
    reads_shares: ClassVar[bool] = True  # Otherwise it reads the candidates, which never change.
    # Such a member gets the table whole, in the user's form, and the calling thread to itself.
    is_foreign: ClassVar[bool] = False
    is_local: ClassVar[bool] = False  # It scores a row by comparing it with the landmarks.
    reads_hints: ClassVar[bool] = False  # Its predictor lacks them, as new rows have none.

    def __init__(self, space: Space):
        self.space = space

    @classmethod
    def suits(cls, space: Space) -> bool:
        """Whether it belongs among the default members for this table."""
        return True

    @abstractmethod
    def fit(self, rows: Ints, shares: Floats) -> Predictor: ...

    def with_labels(self, data: TrainingSet) -> Self:
        """Return a copy that can be fitted. It shares all that needs no labels."""
        member = copy(self)
        member.data = data
        return member

    def training_scores(self, predictor: Predictor, asked: Ints) -> Floats:
        """Score some rows of the table, of which the member may know more than of new ones."""
        return predictor.scores(self.space.rows.take(asked), self.space.threads)

    def out_of_fold(self, rows: Ints, shares: Floats) -> Floats:
        """Score the tested rows, which lead ``rows``, each without its own label."""
        scores = np.empty((self.data.n_tested, shares.shape[1]))
        for fold in self.data.folds(len(rows)):
            scores[fold] = self.score_fold(rows, shares, fold)
        return scores

    def score_fold(self, rows: Ints, shares: Floats, fold: Ints) -> Floats:
        return self.refitted(np.delete(rows, fold), np.delete(shares, fold, axis=0), rows[fold])

    def refitted(self, rows: Ints, shares: Floats, asked: Ints) -> Floats:
        """Score some landmarks from the labels of other rows."""
        return self.training_scores(self.fit(rows, shares), asked)


def each_member(
    members: dict[str, Member], task: Callable[[str, Member], Result], is_quick: bool = False
) -> dict[str, Result]:
    """Run a task for each member, on several threads unless that is unsafe or not worth it."""
    threads = min(
        (1 if is_quick or one.is_foreign else one.space.threads for one in members.values()),
        default=1,
    )
    results = on_threads(lambda name: task(name, members[name]), list(members), threads)
    return dict(zip(members, results, strict=True))


def centred(by_class: Floats) -> Floats:
    return by_class - by_class.mean(axis=1, keepdims=True)
