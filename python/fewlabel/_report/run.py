"""What the page is made from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from fewlabel._auto.classifier import AutoClassifier
from fewlabel._base.labels import Labels


class Feature(NamedTuple):
    name: str
    value: float  # By the ranking's measure.
    marked_class: str
    direction: str  # In that class: "high" or "low", and for a category "high: north".


@dataclass(frozen=True)
class Run:
    """What one run of ``fewlabel label`` read and found."""

    source: str  # The input file's name.
    command: Sequence[str]  # The arguments that reproduce the run, beginning with "fewlabel".
    method: str
    X: pd.DataFrame
    ids: Sequence[str]
    labels: Labels
    model: AutoClassifier  # Fitted to X and labels.
    features: Sequence[Feature]  # Best first.
    feature_column: str  # "frequency", "weight", "priority" or "explained_variance".
    stability: float | None
    suggestions: Sequence[int]  # The positions of the rows to label next.
    beats_guessing: bool = True  # Whether the labels that the features explain clearly do.
    has_batches: bool = False
    notes: Sequence[str] = ()  # Sentences on categories, missing cells, batches and preprocessing.
    warnings: Sequence[str] = ()
    findings: Sequence[str] = ()  # Those that are not among the warnings.
    max_error: float = 0.05
