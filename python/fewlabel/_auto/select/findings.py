"""Warns of what would mislead a choice of features."""

from sklearn.base import BaseEstimator

from fewlabel._auto.findings.base import FindingWarning
from fewlabel._auto.findings.batch_design import ConfoundedBatches
from fewlabel._auto.findings.registry import OF_SCREENING
from fewlabel._auto.pipeline import Analysis
from fewlabel._auto.space.batches import coinciding
from fewlabel._base.runtime import warn_of_fit


def warn_of_table(analysis: Analysis, estimator: BaseEstimator, stacklevel: int = 3) -> None:
    stage, sets = analysis.prepared.preprocessing, coinciding(analysis.labels)
    assert stage.screening is not None
    found = [kind.of(stage.screening, stage.feature_names(estimator)) for kind in OF_SCREENING]
    for finding in filter(None, [*found, ConfoundedBatches(sets) if sets else None]):
        warn_of_fit(str(finding), FindingWarning, stacklevel=stacklevel)
