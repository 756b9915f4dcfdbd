"""The stages that the default classifier and the default selector share."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np

from fewlabel._auto.doubt import fit_doubting
from fewlabel._auto.members.base import Member
from fewlabel._auto.members.registry import has_foreign, make_members, resolve_members
from fewlabel._auto.stacking import StackFit, with_all_rows
from fewlabel._auto.training import TrainingSet, training_set
from fewlabel._base.labels import Labels
from fewlabel._base.runtime import progress_bar
from fewlabel._base.threads import ONE_BLAS_THREAD
from fewlabel._base.types import Floats
from fewlabel._preprocessing.stage import Preprocessed, Preprocessing


@dataclass(frozen=True)
class Learned:
    stage: Preprocessing
    table: Preprocessed
    data: TrainingSet
    members: dict[str, Member]
    fit: StackFit
    doubt: Floats


@contextmanager
def learning(
    X: Any,
    labels: Labels,
    preprocessor: Any,
    members: Any,
    random: np.random.RandomState,
    threads: int,
    verbose: bool,
) -> Iterator[Learned]:
    """Take a table from ``as_table``. Inside the block, the threads are still those of the fit."""
    is_lean = not has_foreign(resolve_members(members))
    with ONE_BLAS_THREAD if is_lean else nullcontext():
        with progress_bar(verbose, "Learning", 6) as bar:
            stage, table = Preprocessing.fit(X, preprocessor, labels, threads, is_lean, verbose)
            bar.update()
            trusted = stage.screening.wild.blanked(labels) if stage.screening else labels
            data = training_set(table, trusted, random, threads)
            bar.update()
            made = make_members(resolve_members(members, data), data)
            bar.update()
            fit, doubt = fit_doubting(data, made, bar.update)
            fit = with_all_rows(data, fit, verbose)
            bar.update()
        yield Learned(stage, table, data, made, fit, doubt)
