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
    unit = "subject" if validation.subjects is validation.labels.groups else "sample"
    sentences = [
        _data(validation),
        _preprocessing(validation),
        _teacher(validation),
        *_choice(built, search, is_sized),
        *_testing(assessment, n_folds, is_sized, covariates, unit),
        _evidence(validation, assessment, covariates),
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


def _preprocessing(validation: Validation) -> str:
    stage = validation.analysis.prepared.preprocessing
    treatment = str(stage.normalisation or "The values were taken as they are.")
    sentences = [f"For the search and for the effects, {treatment[0].lower()}{treatment[1:]}"]
    if stage.screening and len(columns := stage.screening.columns):
        sentences.append(
            f"We left out {counted(len(columns), 'column')} of ids or of leaked labels."
        )
    if stage.screening and len(rows := stage.screening.wild.rows):
        sentences.append(f"We left out {counted(len(rows), 'sample')} with extreme values.")
    return " ".join(sentences)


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
        levels = "The formula reads the measured values as they are."
    elif logs.weights.any():
        levels = (
            f"{references * bool(built.n_references)}Each count was divided by a weighted sum of "
            "the panel's counts, fitted to follow a sample's depth, and logged."
        )
    else:
        levels = "The formula reads the logs of the measured values."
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
    assessment: PanelAssessment, n_folds: int, is_sized: bool, covariates: Sequence[str], unit: str
) -> list[str]:
    if assessment.n_labelled == 0:
        return ["The panel was not tested, since too few labels were exact and chosen at random."]
    size, whole = " and of the size" * is_sized, " of whole subjects" * (unit == "subject")
    return [
        f"Performance was estimated on {counted(assessment.n_labelled, unit)}, each counted once, "
        f"by cross-validation in {counted(n_folds, 'fold')}{whole}. Each fold repeated "
        f"the labelling, the choice of markers{size}, and the regression. The screening, "
        "preprocessing and scaling of the table were done once.",
        "It was also estimated with each batch left out in turn." * (assessment.sites is not None),
        f"The covariates ({', '.join(covariates)}) are not in the panel, and were compared with it "
        "in the same folds." * (assessment.covariates is not None),
        "Intervals are at 90%: Wilson's for shares and Newcombe's for the AUC.",
        f"Their variance was taken {DEPENDENCE:g} times, since the folds depend on each other.",
    ]


def _evidence(
    validation: Validation, assessment: PanelAssessment, covariates: Sequence[str]
) -> str:
    if Contrasts.of(validation.analysis) is None or assessment.is_confounded:
        return (
            "The exact labels were too few, or too confounded with the batch, to test the markers."
        )
    has_batches = validation.labels.batch is not None
    allowed = ", ".join(["batch"] * has_batches + list(covariates))
    return (
        "Effects are standardised mean differences between a class and the others, from exact "
        f"labels alone and averaged by subject{f', adjusted for {allowed}' * bool(allowed)}. They "
        "were not corrected for the choice of markers. Permutation p-values were turned into "
        "q-values by Benjamini and Hochberg's method, over all features and classes."
    )
