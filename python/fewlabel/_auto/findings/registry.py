"""Every kind of finding, in the order in which users read them."""

from fewlabel._auto.findings.base import Finding
from fewlabel._auto.findings.batch_design import ConfoundedBatches, OneClassBatches, SmallBatches
from fewlabel._auto.findings.contradicted_priors import ContradictedPriors
from fewlabel._auto.findings.doubtful_labels import DoubtfulLabels
from fewlabel._auto.findings.failed_folds import FailedFolds
from fewlabel._auto.findings.hints import (
    AbsentClasses,
    HintAgreement,
    HintedClasses,
    InseparableClasses,
    MissingMarkers,
)
from fewlabel._auto.findings.ignored_columns import (
    IdColumns,
    IgnoredColumns,
    LeakingColumns,
    ScreeningFinding,
)
from fewlabel._auto.findings.new_groups import NewGroups
from fewlabel._auto.findings.unfair_labels import (
    BiasedLabels,
    FewExactLabels,
    Replicates,
    UntestedRows,
)
from fewlabel._auto.findings.unsupported_rows import UnsupportedRows
from fewlabel._auto.findings.wild_values import WildValues

OF_SCREENING: list[type[ScreeningFinding]] = [LeakingColumns, IdColumns, IgnoredColumns, WildValues]
FINDINGS: list[type[Finding]] = [
    ConfoundedBatches,
    OneClassBatches,
    SmallBatches,
    ContradictedPriors,
    *OF_SCREENING,
    FailedFolds,
    Replicates,
    MissingMarkers,
    InseparableClasses,
    AbsentClasses,
    HintedClasses,
    HintAgreement,
    NewGroups,
    DoubtfulLabels,
    UntestedRows,
    BiasedLabels,
    FewExactLabels,
    UnsupportedRows,
]
