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
from fewlabel._cli.labels_csv import labels_sheet
from fewlabel._cli.messages import acceptance, in_own_words, say, warnings_said, with_overruling
from fewlabel._cli.next_round import next_round
from fewlabel._cli.priors import read_priors
from fewlabel._cli.rankings import RANKINGS
from fewlabel._cli.reading import (
    describe_batches,
    describe_cells,
    input_paths,
    mends_as_flags,
    read_covariates,
    read_input,
    source_of_labels,
)
from fewlabel._io.models.api import model_bytes
from fewlabel._io.output import Sheet, check_folder, csv_text, refuse_leftovers, write_files
from fewlabel._io.readers.class_lists import read_hierarchy, read_markers
from fewlabel._io.workbook import check_workbook, workbook_bytes
from fewlabel._methods import METHODS
from fewlabel._report.page import report_html
from fewlabel._report.run import Run

OUTPUTS = ["labels.csv", "features.csv", "model.npz", "report.html"]
_WORKBOOK = "fewlabel.xlsx"
_SUGGESTIONS = 30
_TUNED = "The tuned variant takes logs where the values call for them, and then reads their ranks."


def run(options: Namespace) -> None:
    names = [_WORKBOOK, *OUTPUTS] if options.excel else OUTPUTS
    check_folder(options.out, names, input_paths(options))
    if label_file(options) is not None:
        say(f"Wrote {', '.join(names[:-1])} and {names[-1]} in {options.out}.")


def check_method(options: Namespace) -> None:
    """Refuse the options that the method would pass over."""
    if options.variant is not None and not METHODS[options.method].has_variants:
        names = " or ".join(name for name, method in METHODS.items() if method.has_variants)
        raise ValueError(f"--variant needs --method {names}; {options.method} has only one form.")
    if options.variant == "tuned" and getattr(options, "preprocess", None) not in (None, "auto"):
        raise ValueError("--variant tuned does its own preprocessing. Omit --preprocess.")
    if getattr(options, "batch", None) and options.method != "auto":
        raise ValueError(
            f"--method {options.method} cannot correct batches. Use --method auto, or leave the "
            "column out with --drop in place of --batch."
        )
    for name in "hints", "markers":
        if getattr(options, name, None) and options.method != "auto":
            raise ValueError(f"--method {options.method} cannot use --{name}. Use --method auto.")


def label_file(options: Namespace) -> AutoClassifier | None:
    """Return the model, unless there was nothing to learn from."""
    with warnings_said() as warned:
        return _label(options, warned)


def _label(options: Namespace, warned: list[str]) -> AutoClassifier | None:
    check_method(options)
    absent = [] if options.excel else [_WORKBOOK]
    refuse_leftovers(options.out, absent)
    table = read_input(options, stays_on_disk=options.method == "auto", may_lack_labels=True)
    features, method, markers, hierarchy = (
        list(table.X.columns),
        METHODS[options.method],
        None,
        None,
    )
    with mends_as_flags():
        if options.markers:
            markers = read_markers(options.markers, options.encoding, set(features))
        if options.hierarchy:
            hierarchy = read_hierarchy(options.hierarchy, options.encoding)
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
    is_tuned = options.variant == "tuned"
    preprocessor = "none" if is_tuned else options.preprocess
    model = method.assessed(
        preprocessor,
        options.variant,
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
    ranking = RANKINGS[method.ranking](analysis, table)
    unsaid = []
    for finding in model.findings_:
        text = in_own_words(finding.describe(table.ids))
        if finding.warns:
            warnings.warn(text, stacklevel=1)
        else:
            unsaid.append(text)
    preprocessing = _TUNED if is_tuned else with_overruling(model.preprocessing_)
    results = model.results(max_error=options.max_error)
    for message in (preprocessing, model.assessment_, *unsaid):
        say(message)
    if labels.blank.any():
        say(acceptance(results["accepted"][labels.blank], "blank row", options.max_error))
    suggestions = model.suggest(_SUGGESTIONS).tolist()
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
        suggestions=suggestions,
        notes=[*describe_cells(table.X), *describe_batches(table), preprocessing],
        warnings=warned,
        findings=unsaid,
        max_error=options.max_error,
    )
    verdict = [[str(line)] for line in (model.assessment_, *warned, *unsaid, *report.notes)]
    page = report_html(report)
    del report, analysis  # A large table's coordinates must go before its sheets are made.
    sheets: dict[str, Sheet] = {
        "labels": labels_sheet(table.ids, results.assign(given=table.given)),
        "features": ranking.sheet(),
    }
    contents: dict[str, str | bytes] = {
        **{f"{name}.csv": csv_text(*sheet, options.excel) for name, sheet in sheets.items()},
        "model.npz": model_bytes(model),
        "report.html": page,
    }
    if options.excel:
        contents[_WORKBOOK] = workbook_bytes({**sheets, "verdict": (["verdict"], verdict)})
    write_files(options.out, contents, absent)
    return model
