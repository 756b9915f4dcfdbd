"""The default's stages in order. Each runs once, and returns a frozen record."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fewlabel._auto.hints.confusion import Hints
from fewlabel._auto.hints.members import hinted_members
from fewlabel._auto.hints.stand_ins import with_stand_ins
from fewlabel._auto.hints.supervision import Supervision
from fewlabel._auto.members.base import Member
from fewlabel._auto.members.registry import has_foreign, make_members, resolve_members
from fewlabel._auto.members.training import TrainingSet, training_set
from fewlabel._auto.space.batches import BatchCorrection, aligned_names
from fewlabel._auto.space.landmarks import Space, choose_landmarks
from fewlabel._auto.space.representation import Representation
from fewlabel._auto.stack.stacking import StackFit, fit_stack, score_table
from fewlabel._auto.trust.doubt import suspects_of
from fewlabel._auto.trust.neighborhoods import Neighborhoods
from fewlabel._auto.trust.row_limits import Scales, measure_scales
from fewlabel._auto.trust.training_support import TrainingSupport, measure_support
from fewlabel._auto.trust.verdict import Verdict, judge
from fewlabel._base.labels import Labels, tells_apart
from fewlabel._base.runtime import progress_bar
from fewlabel._base.threads import ONE_BLAS_THREAD
from fewlabel._base.types import Floats, Ints
from fewlabel._preprocessing.normalisation import Normalisation
from fewlabel._preprocessing.stage import Preprocessing

_STEPS = 5


@dataclass(frozen=True)
class Prepared:
    """The work that is done once for a table, and then serves any labels."""

    preprocessing: Preprocessing
    space: Space
    members: dict[str, Member]
    nearby: Neighborhoods
    scales: Scales

    def hints_of(self, given: Supervision) -> dict[str, Hints]:
        return given.hinted(self.space, self.nearby, self.preprocessing.encoding)


@dataclass(frozen=True)
class Analysis:
    prepared: Prepared
    labels: Labels  # As they were given.
    hints: dict[str, Hints]  # By their source.
    priors: Floats | None
    fit: StackFit
    scores: Floats  # Of every row.
    support: TrainingSupport
    verdict: Verdict


def with_aligned_batches(labels: Labels) -> Labels:
    return labels if labels.batch is None else replace(labels, batch=aligned_names(labels.batch))


def prepare(
    X: Any,
    labels: Labels,
    preprocessor: Any,
    members: Any,
    random: np.random.RandomState,
    threads: int,
    verbose: bool = False,
    step: Callable[[], object] = lambda: None,
    covariates: Ints | None = None,
) -> Prepared:
    """Take a table from ``as_table``. No class is learned here.

    The labels only show which columns leak, which batches must not be merged, and which rows of a
    long table should be landmarks.
    """
    is_lean = not has_foreign(resolve_members(members))
    preprocessing, table = Preprocessing.fit(
        X, preprocessor, labels, threads, is_lean, verbose, covariates
    )
    labels, seed = preprocessing.trusted(labels), random.randint(2**31 - 1)
    step()
    representation, rows = Representation.fit(table, seed, threads)
    assert table.order is not None
    batches = BatchCorrection.fit(rows, labels, table.order, threads)
    if batches.shifts:
        rows = batches.apply(rows, labels.batch, threads, in_place=True)
    points = rows.coordinates[batches.view]
    kinds = preprocessing.covariate_columns(), preprocessing.spectrum
    landmarks = choose_landmarks(points, labels, table.order, random, threads)
    space = Space(representation, batches, rows, landmarks, table.order, *kinds, seed, threads)
    step()
    scales = measure_scales(table, space, isinstance(preprocessing.normalisation, Normalisation))
    return Prepared(
        preprocessing, space, make_members(members, space), Neighborhoods.of(space), scales
    )


def with_hints(
    data: TrainingSet, members: dict[str, Member], hints: dict[str, Hints]
) -> tuple[TrainingSet, dict[str, Member]]:
    hinted = hinted_members(data.space, list(hints.values()))
    return with_stand_ins(data, hinted), members | hinted


def learn(
    prepared: Prepared,
    labels: Labels,
    priors: Floats | None = None,
    hints: dict[str, Hints] | None = None,
    verbose: bool = False,
    step: Callable[[], object] = lambda: None,
) -> Analysis:
    """Of a long table, only the labelled landmarks are tests. The other labels just teach."""
    data = training_set(prepared.space, prepared.preprocessing.trusted(labels))
    data, members = with_hints(data, prepared.members, hints := hints or {})
    if not tells_apart(data.labels.candidates):
        raise ValueError(
            "The hints or markers single out the rows of fewer than two classes. Add markers "
            "that set the classes apart, or label a row of each."
        )
    first = fit = fit_stack(data, members)
    if len(suspects := suspects_of(first)):
        fit = fit_stack(data, members, suspects)
    step()
    scores = score_table(fit, verbose)
    step()
    evidence = prepared.nearby, prepared.scales, priors
    support = measure_support(fit, scores, data.blank, *evidence)
    verdict = judge(labels, first, fit, scores, support.rows, priors)
    step()
    return Analysis(prepared, labels, hints, priors, fit, scores, support, verdict)


@contextmanager
def analysis_of(
    X: Any,
    given: Supervision,
    priors: Floats | None,
    covariates: Ints | None,
    preprocessor: Any,
    members: Any,
    random: np.random.RandomState,
    threads: int,
    verbose: bool,
) -> Iterator[Analysis]:
    """Run all stages. Inside the block, the threads are still those of the fit."""
    labels = with_aligned_batches(given.labels)
    with nullcontext() if has_foreign(resolve_members(members)) else ONE_BLAS_THREAD:
        with progress_bar(verbose, "Learning", _STEPS) as bar:
            prepared = prepare(
                X, labels, preprocessor, members, random, threads, verbose, bar.update, covariates
            )
            analysis = learn(
                prepared, labels, priors, prepared.hints_of(given), verbose, bar.update
            )
        yield analysis
