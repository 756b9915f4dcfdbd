"""The paragraph of methods that states what one fit of a panel did."""

from collections.abc import Sequence
from importlib import metadata

import numpy as np

from fewlabel._auto.panels.building import Built
from fewlabel._auto.panels.intervals import DEPENDENCE
from fewlabel._auto.panels.validation import Validation
from fewlabel._auto.panels.verdict import PanelAssessment
from fewlabel._auto.select.contrasts import Contrasts
from fewlabel._base.wording import counted

_SEARCHES = {
    "ridge": "forward selection in a ridge regression",
    "pearson": "the constraint score, penalised for Pearson redundancy",
    "reduct": "neighbourhood rough-set reducts",
}


def describe_methods(
    validation: Validation,
    built: Built,
    assessment: PanelAssessment,
    search: str,
    is_sized: bool,
    n_folds: int,
    covariates: Sequence[str],
) -> str:
    """``is_sized`` says whether the fit chose the size itself."""
    sentences = [
        _data(validation),
        _teacher(validation),
        *_choice(built, search, is_sized),
        *_testing(assessment, n_folds, is_sized, covariates),
        _evidence(validation, covariates),
        f"The analysis used fewlabel {metadata.version('fewlabel')}.",
    ]
    return " ".join(filter(None, sentences))


def _data(validation: Validation) -> str:
    labels, space = validation.analysis.labels, validation.analysis.prepared.space
    n_rows, n_subjects = len(labels.blank), len(np.unique(validation.subjects))
    n_sites = 1 if labels.batch is None else len(np.unique(labels.batch))
    design = f" from {n_subjects:,} subjects" * (n_subjects < n_rows)
    design += f" in {n_sites:,} batches" * (n_sites > 1)
    sample = f" The panel was made from {len(space.landmarks):,} of the samples."
    return (
        f"The table held {n_rows:,} samples{design}, and "
        f"{counted(validation.builder.n_features, 'candidate feature')}. Of the samples, "
        f"{labels.exact.sum():,} had an exact label, {labels.ambiguous.sum():,} an ambiguous one "
        f"and {labels.blank.sum():,} none.{sample * (len(space.landmarks) < n_rows)}"
    )


def _teacher(validation: Validation) -> str:
    if validation.analysis.labels.exact.all():
        return ""
    return (
        "A semi-supervised stack of classifiers on all features gave each sample without an exact "
        "label its class probabilities, which then served as its label."
    )


def _choice(built: Built, search: str, is_sized: bool) -> list[str]:
    logs, n_markers = built.formula.logs, len(built.columns) - built.n_references
    references = f"{counted(built.n_references, 'reference feature')} completed the panel. "
    if logs is None:
        levels = "Values were used as they were."
    elif logs.weights.any():
        levels = (
            f"{references * bool(built.n_references)}Each count was divided by a weighted sum of "
            "the panel's counts, fitted to follow a sample's depth, and logged."
        )
    else:
        levels = "Values were logged."
    return [
        f"We chose {counted(n_markers, 'marker')} by {_SEARCHES[search]}, with a vote over "
        "random subsamples.",
        "The size was the least whose expected accuracy in cross-validation was within one "
        "standard error, or one point, of the best." * is_sized,
        levels,
        "A ridge-penalised logistic regression was fitted to the panel's features, each limited to "
        "three standard deviations from its mean.",
    ]


def _testing(
    assessment: PanelAssessment, n_folds: int, is_sized: bool, covariates: Sequence[str]
) -> list[str]:
    if assessment.n_labelled == 0:
        return ["The panel was not tested, since no label was exact and chosen at random."]
    size = " and of the size" * is_sized
    return [
        f"Performance was estimated on {counted(assessment.n_labelled, 'subject')} by "
        f"{n_folds}-fold cross-validation by subject. Each fold repeated all steps that use "
        f"labels, the choice of markers{size} included. Only the screening for leaking "
        "columns and the alignment of any batches were done once.",
        "It was also estimated with each batch left out in turn." * (assessment.sites is not None),
        f"The covariates ({', '.join(covariates)}) are not in the panel, and were compared with it "
        "in the same folds." * (assessment.covariates is not None),
        "Intervals are at 90%: Wilson's for shares and Newcombe's for the AUC, by subject.",
        f"Their variance was taken {DEPENDENCE:g} times, since the folds depend on each other.",
    ]


def _evidence(validation: Validation, covariates: Sequence[str]) -> str:
    if Contrasts.of(validation.analysis) is None:
        return "There were too few exact labels to test the markers."
    has_batches = validation.labels.batch is not None
    allowed = ", ".join(["batch"] * has_batches + list(covariates))
    return (
        "Effects are standardised mean differences between a class and the others, from exact "
        f"labels alone and averaged by subject{f', adjusted for {allowed}' * bool(allowed)}. They "
        "were not corrected for the choice of markers. Permutation p-values were turned into "
        "q-values by Benjamini and Hochberg's method, over all features and classes."
    )
