"""What the page is made from."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from fewlabel._auto.classifier import AutoClassifier
from fewlabel._base.labels import Labels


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
    features: Sequence[tuple[str, float]]  # Best first.
    feature_column: str  # "frequency", "weight", "priority" or "explained_variance".
    stability: float | None
    suggestions: Sequence[int]  # The positions of the rows to label next.
    notes: Sequence[str] = ()  # Sentences on categorical columns and missing cells.
    warnings: Sequence[str] = ()
