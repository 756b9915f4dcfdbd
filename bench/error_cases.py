"""Runs of the default on real tables, labelled in the ways that people label, with the truth.

A table may also hold ``batch``, ``subject`` and ``candidates``.
"""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.ensemble import RandomForestClassifier

from fewlabel import GraphPropagation, PartialLabelKNN
from fewlabel._auto.hints.hierarchy import Hierarchy
from fewlabel._auto.members.training import training_set
from fewlabel._auto.model import Stages
from fewlabel._auto.pipeline import Analysis, Prepared, learn, prepare
from fewlabel._auto.stack.pooling import Pooling
from fewlabel._auto.trust import new_rows
from fewlabel._auto.trust.decisions import Predictions
from fewlabel._auto.trust.error_model import ErrorModel, Tests
from fewlabel._auto.trust.regions import Regions, suspect_classes
from fewlabel._auto.trust.suggestions import cover_doubts
from fewlabel._auto.trust.support import RowSupport
from fewlabel._auto.trust.traits import Traits
from fewlabel._auto.trust.verdict import by_subject
from fewlabel._base.labels import Labels

OWN_MEMBERS = GraphPropagation(), RandomForestClassifier(30), PartialLabelKNN(3)


@dataclass(frozen=True)
class Table:
    X: np.ndarray
    y: np.ndarray
    batch: np.ndarray | None
    subject: np.ndarray | None
    candidates: np.ndarray | None

    @classmethod
    def read(cls, path: Path) -> "Table":
        with np.load(path) as file:
            n_rows = 1500 if "batch" in file or "subject" in file else 1000
            rows = np.random.default_rng(0).permutation(len(file["y"]))[:n_rows]
            held = {name: file[name][rows] for name in file if name in cls.__annotations__}
        classes, y = np.unique(held["y"], return_inverse=True)
        batch, subject, candidates = map(held.get, ("batch", "subject", "candidates"))
        return cls(
            held["X"].astype(float),
            y,
            None if batch is None else batch.astype(str),
            None if subject is None else np.unique(subject, return_inverse=True)[1],
            None if candidates is None else candidates[:, classes].astype(bool),
        )

    def take(self, rows: np.ndarray) -> "Table":
        return Table(*(None if one is None else one[rows] for one in vars(self).values()))

    def labels(self, given: np.ndarray, targeted: np.ndarray | None = None) -> Labels:
        """``given`` holds classes with -1 for a blank, or candidates."""
        classes = np.unique(given[given >= 0]) if given.ndim == 1 else np.arange(given.shape[1])
        held = (given[:, None] == classes) | (given[:, None] < 0) if given.ndim == 1 else given
        return Labels(classes, held, self.subject, self.batch, targeted)

    def prepared(self, members: Any = None) -> Prepared:
        labels = self.labels(self.y)
        return prepare(self.X, labels, "auto", members, np.random.RandomState(0), 1)

    def draw(self, per_class: int, random: Any, allowed: Any = True) -> np.ndarray:
        """Label a subject of each class, and random others up to so many a class or 40%."""
        subject = np.arange(len(self.y)) if self.subject is None else self.subject
        order = random.permutation(np.flatnonzero(allowed & (self.y >= 0)))
        first = np.unique(subject[order[np.unique(self.y[order], return_index=True)[1]]])
        others = random.permutation(np.setdiff1d(subject[order], first))
        count = min(per_class * len(set(self.y[order])), int(0.4 * len(set(subject[order]))))
        chosen = np.r_[first, others[: max(count - len(first), 0)]]
        return np.where(np.isin(subject, chosen) & allowed, self.y, -1)

    def balanced(self, per_class: int, random: Any) -> np.ndarray:
        by_class = [random.permutation(np.flatnonzero(self.y == code)) for code in set(self.y)]
        rows = np.concatenate([some[: min(per_class, len(some) // 2)] for some in by_class])
        return np.where(np.isin(np.arange(len(self.y)), rows), self.y, -1)

    def one_batch(self, turn: int) -> Any:
        """The rows of one of the largest batches, if it holds two classes; or else all."""
        if self.batch is None:
            return True
        names, sizes = np.unique(self.batch, return_counts=True)
        rows = self.batch == names[np.argsort(-sizes)[turn % min(len(names), 4)]]
        return rows if len(set(self.y[rows])) > 1 else True


@dataclass(frozen=True)
class Case:
    """What the error model was given about some rows, less what its own constants made."""

    table: str
    kind: str
    tests: Tests
    traits: Traits
    offsets: np.ndarray
    scores: np.ndarray
    support: RowSupport  # Of the limits alone.
    regions: Regions
    near: Any
    subjects: np.ndarray | None
    truth: np.ndarray  # -1 for a class without a label.

    @property
    def is_new(self) -> bool:
        return self.kind.startswith("new")

    def predictions(self) -> Predictions:
        by_region, codes = self.near @ self.regions.unnamed, self.scores.argmax(axis=1)
        unnamed, suspect = (
            np.maximum(self.support.unnamed, by_region),
            self.support.in_suspect_class,
        )
        if self.is_new:
            unnamed = np.maximum(unnamed, new_rows.unmatched(self.support.traits))
        else:
            suspect = suspect_classes(by_region, codes, self.scores.shape[1])[codes]
        errors = replace(ErrorModel.fit(self.tests, self.traits), offsets=self.offsets)
        support = replace(self.support, unnamed=unnamed, in_suspect_class=suspect)
        return Predictions(errors, self.scores, support, self.subjects)


def cases_of(path: Path) -> list[Case]:
    table, random = Table.read(path), np.random.default_rng(list(path.stem.encode()))
    with warnings.catch_warnings(action="ignore"):
        runs = [*_training_runs(table, random), *_transfers(table, random)]
        return [_case(path.stem, *run) for run in runs]


def _training_runs(table: Table, random: Any) -> Iterator[tuple[Any, ...]]:
    prepared, y, n_classes = table.prepared(), table.y, table.y.max() + 1
    has_design = table.batch is not None or table.subject is not None

    def run(kind: str, given: np.ndarray, targeted: Any = None, truth: Any = y) -> tuple[Any, ...]:
        return kind, learn(prepared, table.labels(given, targeted)), truth

    for turn in range(20 if has_design else 10):
        allowed = table.one_batch(turn // 4) if turn % 4 > 1 else True
        yield run("random", table.draw((3, 10)[turn % 2], random, allowed))
    if n_classes <= 15:
        yield run("many labels", table.draw(30, random))
    common = random.choice(n_classes, min(n_classes, 4), False, np.bincount(y) / len(y))
    for turn, hidden in enumerate(common if n_classes > 2 else []):
        is_random = turn % 2 or table.subject is not None
        given = table.draw(10, random) if is_random else table.balanced((10, 5)[turn // 2], random)
        if len(set(given[(given >= 0) & (y != hidden)])) > 1:
            yield run("a class unlabelled", np.where(y == hidden, -1, given))
    given = table.draw(10, random)
    spoiled = (given >= 0) & (random.random(len(y)) < 0.1)
    yield run("wrong labels", np.where(spoiled, _other_class(y, random), given))
    if table.subject is None:
        yield from (run(*way) for way in _ways_by_row(table, prepared, random))
    if table.X.size < 1_500_000:
        own = table.prepared([OWN_MEMBERS[len(y) % len(OWN_MEMBERS)]])
        for per_class in 3, 10:
            yield "own member", learn(own, table.labels(table.draw(per_class, random))), y
    if table.batch is not None:
        untold = replace(table, batch=None)
        for turn in range(2):
            labels = untold.labels(table.draw(5, random, table.one_batch(turn)))
            yield "batch not named", learn(untold.prepared(), labels), y


def _ways_by_row(table: Table, prepared: Prepared, random: Any) -> Iterator[tuple[Any, ...]]:
    y, n_classes, coordinates = table.y, table.y.max() + 1, prepared.space.rows.coordinates
    for _ in range(2):
        yield "balanced", table.balanced(5, random)
    shuffled = replace(table, y=random.permutation(y))
    yield "no signal", shuffled.draw(random.choice([3, 10]), random), None, shuffled.y

    centres = KMeans(min(4 * n_classes, len(y) // 3, 60), n_init=1, random_state=0)
    rows = centres.fit_transform(coordinates["standard"][:, :30]).argmin(axis=0)
    if len(set(y[rows])) > 1:
        yield "cluster centres", np.where(np.isin(np.arange(len(y)), rows), y, -1)

    first = table.draw(3, random)
    given = first.copy()
    for _ in range(2):
        doubts = 1 - learn(prepared, table.labels(given)).verdict.chances.max(axis=1)
        rows = cover_doubts(coordinates["ranks"], doubts, given >= 0, min(20, len(y) // 8))
        given[rows] = y[rows]
    yield "suggested", given, given != first
    yield "suggested, unmarked", given

    if 2 < n_classes <= 16:
        pairs = np.eye(n_classes, dtype=bool)[[y, _other_class(y, random)]].any(axis=0)
        yield "ambiguous", pairs | (table.draw(15, random) < 0)[:, None]
    for share in (0.2, 0.5) if table.candidates is not None else ():
        yield "ambiguous", table.candidates | (random.random((len(y), 1)) > share)


def _other_class(y: np.ndarray, random: Any) -> np.ndarray:
    return (y + random.integers(1, y.max() + 1, len(y))) % (y.max() + 1)


def _transfers(table: Table, random: Any) -> Iterator[tuple[Any, ...]]:
    """Models of one part of the table, for the rest. A part is a batch, or half of the subjects."""
    half = (np.arange(len(table.y)) if table.subject is None else table.subject) % 2 == 0
    parts = [("new rows", half)] * 2 * (len(half) >= 150)
    if table.batch is not None:
        parts += [("new batch", table.one_batch(turn // 2)) for turn in range(16)]
        parts += [("new batch, not named", table.one_batch(turn // 2)) for turn in range(6)]
    for turn, (kind, source) in enumerate(parts):
        if source is True:
            continue
        shared = [code for code in set(table.y[source]) if np.sum(table.y[~source] == code) >= 10]
        kept = source
        if turn % 2 and len(set(table.y[source])) > 2 and shared:
            kept, kind = source & (table.y != random.choice(shared)), f"{kind}, a class unseen"
        known = replace(table.take(kept), batch=None)
        given = known.draw(10, random) if random.random() < 0.3 else known.y
        analysis = learn(known.prepared(), known.labels(given))
        # The new rows may hold another mix of classes.
        mix = random.lognormal(0, 1.2, table.y.max() + 1)[table.y]
        for rows in ~source, ~source & (random.random(len(mix)) < mix / np.quantile(mix, 0.85)):
            new = table.take(rows)
            batch = new.batch if kind.startswith("new batch") and "not named" not in kind else None
            yield kind, analysis, new.y, (new.X, batch)


def _case(table: str, kind: str, analysis: Analysis, y: np.ndarray, new: Any = None) -> Case:
    verdict, classes, space = analysis.verdict, analysis.labels.classes, analysis.prepared.space
    if new is None:
        blank = np.flatnonzero(analysis.labels.blank)
        pooling = Pooling.of(training_set(space, analysis.labels), analysis.fit)
        scores, support, _ = by_subject(pooling, analysis.scores, analysis.support.rows)
        rows, y, scores, support = (
            space.rows.take(blank),
            y[blank],
            scores[blank],
            support.take(blank),
        )
        subjects = analysis.fit.data.labels.take(blank).groups
    else:
        found = Stages.of(analysis, Hierarchy({})).walk(*new, threads=1)
        rows, scores, support = found.rows, found.together.scores, found.together.support
        subjects = None
    around, regions = analysis.support.model.regions, analysis.support.regions
    near = around.basis(rows.coordinates[around.view], 1)
    tuned = np.maximum(near @ regions.unnamed, new_rows.unmatched(support.traits) if new else 0)
    return Case(
        table=table,
        kind=kind,
        tests=verdict.tests,
        traits=verdict.traits,
        offsets=verdict.errors.offsets,
        scores=scores,
        support=replace(support, unnamed=support.unnamed * (support.unnamed > tuned + 1e-6)),
        regions=regions,
        near=near,
        subjects=subjects,
        truth=np.where(np.isin(y, classes), np.searchsorted(classes, y), -1),
    )
