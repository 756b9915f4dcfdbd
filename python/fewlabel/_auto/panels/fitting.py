"""A panel's steps in order, after the default has labelled the table."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fewlabel._auto.panels.building import Builder, Built
from fewlabel._auto.panels.columns import PanelColumns
from fewlabel._auto.panels.formula import Formula
from fewlabel._auto.panels.methods import describe_methods
from fewlabel._auto.panels.outcomes import Outcomes
from fewlabel._auto.panels.search import SEARCHES
from fewlabel._auto.panels.validation import Trial, Validation
from fewlabel._auto.panels.verdict import PanelAssessment
from fewlabel._auto.pipeline import Analysis
from fewlabel._auto.select.evidence import describe_markers
from fewlabel._auto.select.markers import marked_classes
from fewlabel._auto.select.tempered import Tempered
from fewlabel._base.runtime import progress_bar
from fewlabel._base.types import Flags

_SIZES = 1, 2, 3, 5, 7, 10, 15, 20, 30


class Fitted(NamedTuple):
    formula: Formula
    columns: PanelColumns
    markers: pd.DataFrame
    assessment: PanelAssessment
    methods: str


def fit_panel(
    analysis: Analysis, table: Any, names: list[str], size: int | None, search: str, verbose: bool
) -> Fitted:
    """Without a ``size``, the least that suffices is taken."""
    tempered, encoding = Tempered.of(analysis), analysis.prepared.preprocessing.encoding
    builder = Builder.of(analysis, table, tempered, SEARCHES[search])
    validation, sizes = Validation.of(analysis, builder), _sizes(builder, size)
    fixed = None if size is None else sizes.index(min(size, builder.n_features))
    trials = _trials(validation, validation.subject_folds(), sizes, fixed, verbose)
    outcomes = Outcomes(validation, trials, sizes)
    place = outcomes.least_sufficient() if fixed is None else fixed
    offered, fixed = (sizes, None) if fixed is None else ([sizes[fixed]], 0)
    at_sites = _trials(validation, validation.site_folds(), offered, fixed, verbose)
    assessment = outcomes.assessment(at_sites)

    rows, shares = validation.learning_rows(analysis, np.zeros(table.shape[0], dtype=bool))
    (built,) = builder.build(rows, shares, [sizes[place]])
    if len(built.columns) == len(names):  # An array of all columns must then have only one reading.
        built = built.in_table_order(encoding.sources)
    others = [trial.panels[place] for trial in trials]
    markers = _markers(validation, tempered, names, built, others)
    covariates = [
        names[at] for at in np.unique(encoding.sources[analysis.prepared.space.covariates])
    ]
    facts = search, size is None, len(trials), covariates
    methods = describe_methods(validation, built, assessment, *facts)
    columns = PanelColumns.of(built.columns, encoding)
    return Fitted(built.formula, columns, markers, assessment, methods)


def _sizes(builder: Builder, size: int | None) -> list[int]:
    """Those of the curve."""
    least = min(1 + builder.takes_ratios, builder.n_features)
    if size is not None and size < least:
        raise ValueError(
            "A panel of counts needs a reference beside its marker, so its size must be 2 or more."
        )
    return np.unique(np.clip([*_SIZES, size or least], least, builder.n_features)).tolist()


def _trials(
    validation: Validation,
    folds: list[Flags],
    sizes: Sequence[int],
    place: int | None,
    verbose: bool,
) -> list[Trial]:
    trials = []
    with progress_bar(verbose and bool(folds), "Testing the panel", len(folds)) as bar:
        for is_hidden in folds:
            trials.append(validation.trial(is_hidden, sizes, place))
            bar.update()
    return [trial for trial in trials if trial is not None]


def _markers(
    validation: Validation, tempered: Tempered, names: list[str], built: Built, others: list[Built]
) -> pd.DataFrame:
    analysis, size = validation.analysis, len(built.columns)
    sources = analysis.prepared.preprocessing.encoding.sources
    links = tempered.links(analysis.verdict.chances[validation.landmarks])
    links = links[:, np.searchsorted(tempered.columns, built.columns)]
    codes = marked_classes(links)
    is_high = links[codes, np.arange(size)] > 0
    table = describe_markers(analysis, tempered, names, built.columns, codes, is_high)
    counts = sum(np.isin(sources[built.columns], sources[other.columns]) for other in others)
    table.insert(0, "feature", [names[at] for at in sources[built.columns]])
    table.insert(1, "frequency", counts / len(others) if others else np.nan)
    is_marker = np.arange(size) < size - built.n_references
    return table.assign(role=np.where(is_marker, "marker", "reference").astype(object))
