"""What the page is made from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from fewlabel._auto.classifier import AutoClassifier
from fewlabel._auto.internals import training_rows_of
from fewlabel._auto.model import TrainingRows
from fewlabel._auto.pipeline import Analysis
from fewlabel._auto.space.landmarks import Space
from fewlabel._base.labels import Labels
from fewlabel._base.types import Floats


class Feature(NamedTuple):
    name: str
    value: float  # By the ranking's measure.
    marked_class: str
    direction: str  # In that class: "high" or "low", and for a category "high: north".
    # See ``describe_markers``.
    effect: float = np.nan
    effect_low: float = np.nan
    effect_high: float = np.nan
    q_value: float = np.nan
    stand_ins: str = ""


@dataclass(frozen=True)
class NextRound:
    """The file of labels that the page offers for download, and the command that takes it."""

    header: Sequence[str]  # For a row's number, id, label and way of choosing, then ``carried``.
    separator: str
    given: Sequence[str]  # Each row's label so far.
    chosen: Sequence[str]  # How each came to be labelled.
    carried: Sequence[Sequence[str]]  # Batches and subjects, which the table itself may lack.
    arguments: Sequence[str]  # Those of ``fewlabel label`` that the page does not set, if known.
    priors: Sequence[str] = ()  # More arguments, which hold only while no class is added.
    blanks: Sequence[str] = ()  # What a new class must not be called, in lower case.
    replaces: str | None = None  # The sample sheet that the labels came from.
    table_key: str = ""  # It differs between tables with the same ids.


@dataclass(frozen=True)
class Run:
    """What one run of ``fewlabel label`` read and found."""

    source: str  # The input file's name.
    command: Sequence[str]  # The arguments that reproduce the run, beginning with "fewlabel".
    method: str
    feature_names: Sequence[str]
    ids: Sequence[str]
    model: AutoClassifier
    analysis: Analysis  # Of its fit.
    results: pd.DataFrame  # Its ``results`` at ``max_error``.
    next_round: NextRound
    features: Sequence[Feature]  # Best first.
    feature_column: str  # "frequency", "weight", "priority" or "explained_variance".
    stability: float | None
    suggestions: Sequence[int]  # The positions of the rows to label next.
    beats_guessing: bool = True  # Whether the labels that the features explain clearly do.
    notes: Sequence[str] = ()  # Sentences on categories, missing cells, batches and preprocessing.
    warnings: Sequence[str] = ()
    findings: Sequence[str] = ()  # Those that are not among the warnings.
    max_error: float = 0.05
    # A review gives these.
    proof: str | None = None  # What the loop has proven of ``results["accepted"]``, in words.
    places: Floats | None = None  # Of every row on the map, from 0 to 1.
    embedding_name: str | None = None  # If those are the user's own.

    @property
    def labels(self) -> Labels:
        return self.analysis.labels

    @property
    def space(self) -> Space:
        return self.analysis.prepared.space

    @property
    def least_errors(self) -> Floats:
        """The least error at which each row is accepted."""
        if self.proof is None:
            return self.training.least_errors
        return np.where(self.results["accepted"], self.max_error, np.inf)

    @property
    def training(self) -> TrainingRows:
        return training_rows_of(self.model)
