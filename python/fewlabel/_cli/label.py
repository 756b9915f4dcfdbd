"""``fewlabel label``."""

import sys
import warnings
from argparse import Namespace

from fewlabel._auto.classifier import AutoClassifier
from fewlabel._auto.findings.base import FindingWarning
from fewlabel._auto.hints.named_sets import NamedSets
from fewlabel._auto.hints.supervision import Supervision
from fewlabel._auto.internals import analyse
from fewlabel._base.labels import too_few_classes
from fewlabel._base.wording import listed
from fewlabel._cli.first_rows import write_first_rows
from fewlabel._cli.messages import acceptance, say, warnings_said, with_flags, with_overruling
from fewlabel._cli.next_round import next_round
from fewlabel._cli.priors import read_priors
from fewlabel._cli.reading import (
    describe_batches,
    describe_cells,
    input_paths,
    read_class_lists,
    read_covariates,
    read_input,
    source_of_labels,
)
from fewlabel._io.output import check_folder
from fewlabel._io.workbook import check_workbook
from fewlabel._methods import METHODS
from fewlabel._preprocessing.matrix import WIDE
from fewlabel._report.queues import N_QUEUED
from fewlabel._report.run import Run
from fewlabel._results.folder import (
    Outputs,
    describe_outputs,
    output_names,
    refuse_proven_results,
    refuse_stale_workbook,
)
from fewlabel._results.rankings import RANKINGS
from fewlabel._roughset.ranks import is_tuned

_TUNED = "The tuned variant takes logs where the values call for them, and then reads their ranks."


def run(options: Namespace) -> None:
    check_folder(options.out, output_names(options.excel), input_paths(options))
    if label_file(options) is not None:
        say(describe_outputs(options.out, options.excel))


def check_method(options: Namespace) -> None:
    """Refuse the options that the method would pass over."""
    if options.variant is not None and not METHODS[options.method].has_variants:
        names = " or ".join(name for name, method in METHODS.items() if method.has_variants)
        raise ValueError(f"--variant needs --method {names}; {options.method} has only one form.")
    if getattr(options, "batch", None) and options.method != "auto":
        raise ValueError(
            f"--method {options.method} cannot correct batches. Use --method auto, or leave the "
            "column out with --drop in place of --batch."
        )
    for name in "hints", "markers":
        if getattr(options, name, None) and options.method != "auto":
            raise ValueError(f"--method {options.method} cannot use --{name}. Use --method auto.")


def _variant(options: Namespace, n_features: int) -> str | None:
    """Settle it on the file's columns, since the preprocessing depends on it."""
    if is_tuned(options.variant, n_features):
        if options.preprocess not in (None, "auto"):
            raise ValueError("--variant tuned does its own preprocessing. Omit --preprocess.")
    elif options.variant == "tuned":
        say(f"With under {WIDE} features, the tuned variant is the paper's form.")
        return "paper"
    return options.variant


def label_file(options: Namespace) -> AutoClassifier | None:
    """Return the model, unless there was nothing to learn from."""
    with warnings_said() as warned:
        return _label(options, warned)


def _label(options: Namespace, warned: list[str]) -> AutoClassifier | None:
    check_method(options)
    refuse_stale_workbook(options.out, options.excel)
    refuse_proven_results(options.out)
    table = read_input(options, stays_on_disk=options.method == "auto", may_lack_labels=True)
    features, method = list(table.X.columns), METHODS[options.method]
    variant = _variant(options, len(features))
    markers, hierarchy = read_class_lists(options, table)
    named = NamedSets.read(table.y, None, "y")
    given = Supervision.read(named, table.hints, markers, hierarchy, features)
    labels = given.labels
    if parents := [name for name in named.names if name in given.hierarchy.leaves]:
        say(f"The hierarchy makes {listed(parents)} stand for finer classes.")
    if len(labels.classes) == 0:
        write_first_rows(options, table)
        return None
    if not given.can_teach:
        raise too_few_classes(labels, table.y, source_of_labels(options))
    if options.excel:
        headings = [f"p_{name}" for name in labels.classes]
        cells = [*table.ids, *(table.given or ()), *table.X.columns, *headings]
        check_workbook(len(table.ids), len(headings), cells)
    priors = read_priors(options.priors, labels.classes.tolist()) if options.priors else None
    covariates = read_covariates(options, table)
    model = method.assessed(
        "none" if variant == "tuned" else options.preprocess,
        variant,
        priors=priors,
        hierarchy=hierarchy,
        verbose=sys.stderr.isatty(),
    )
    # The findings are said below, with the rows' ids.
    with warnings.catch_warnings(action="ignore", category=FindingWarning):
        design = {"groups": table.groups, "batch": table.batch, "targeted": table.targeted}
        analysis = analyse(
            model,
            table.X,
            table.y,
            covariates=covariates,
            hints=table.hints,
            markers=markers,
            **design,
        )
    ranking = RANKINGS[method.ranking](analysis, features)
    unsaid = []
    for finding in model.findings_:
        text = with_flags(finding.describe(table.ids))
        if finding.warns:
            warnings.warn(text, stacklevel=1)
        else:
            unsaid.append(text)
    preprocessing = _TUNED if variant == "tuned" else with_overruling(model.preprocessing_)
    results = model.results(max_error=options.max_error)
    for message in (preprocessing, model.assessment_, *unsaid):
        say(message)
    if labels.blank.any():
        say(acceptance(results["accepted"][labels.blank], "blank row", options.max_error))
    report = Run(
        source=options.file.name,
        command=["fewlabel", *options.arguments],
        method=options.method,
        feature_names=features,
        ids=table.ids,
        model=model,
        analysis=analysis,
        results=results,
        next_round=next_round(options, table),
        features=ranking.features,
        feature_column=ranking.measure,
        stability=ranking.stability,
        beats_guessing=ranking.beats_guessing,
        suggestions=model.suggest(N_QUEUED).tolist(),
        notes=[*describe_cells(table.X), *describe_batches(table), preprocessing],
        warnings=warned,
        findings=unsaid,
        max_error=options.max_error,
    )
    outputs = Outputs.of(report, table.given)
    del report, analysis
    outputs.write(options.out, options.excel)
    return model
