"""``fewlabel label``."""

import sys
import warnings
from argparse import Namespace
from typing import Any

import numpy as np

from fewlabel._auto.classifier import AutoClassifier
from fewlabel._auto.findings.base import FindingWarning
from fewlabel._auto.joint_fit import fit_together
from fewlabel._auto.selector import StableSelector
from fewlabel._base.labels import Labels, parse_labels
from fewlabel._base.types import Flags
from fewlabel._base.wording import counted
from fewlabel._cli.labels_csv import decision_columns, labels_sheet, yes_or_no
from fewlabel._cli.messages import in_own_words, say, warnings_said, with_overruling
from fewlabel._cli.next_round import next_round
from fewlabel._cli.priors import read_priors
from fewlabel._cli.rankings import RANKINGS, ranking_of
from fewlabel._cli.reading import describe_batches, describe_cells, input_paths, read_input
from fewlabel._io.models.api import model_bytes
from fewlabel._io.output import Sheet, check_folder, csv_text, refuse_leftovers, write_files
from fewlabel._io.readers.table import Table
from fewlabel._io.workbook import check_workbook, workbook_bytes
from fewlabel._methods import METHODS
from fewlabel._report.page import Run, report_html

OUTPUTS = ["labels.csv", "features.csv", "model.npz", "report.html"]
_WORKBOOK = "fewlabel.xlsx"
_SUGGESTIONS, _SUGGESTIONS_IN_CSV = 30, 10
_TUNED = "The tuned variant takes logs where the values call for them, and then reads their ranks."


def run(options: Namespace) -> None:
    names = [_WORKBOOK, *OUTPUTS] if options.excel else OUTPUTS
    check_folder(options.out, names, input_paths(options))
    label_file(options)
    say(f"Wrote {', '.join(names[:-1])} and {names[-1]} in {options.out}.")


def check_method(options: Namespace) -> None:
    """Refuse the options that the method would pass over."""
    if options.variant is not None and not METHODS[options.method].has_variants:
        names = " or ".join(name for name, method in METHODS.items() if method.has_variants)
        raise ValueError(f"--variant needs --method {names}; {options.method} has only one form.")
    if options.variant == "tuned" and getattr(options, "preprocess", None) not in (None, "auto"):
        raise ValueError("--variant tuned does its own preprocessing. Omit --preprocess.")
    if getattr(options, "batch", None) is not None and options.method != "auto":
        raise ValueError(
            f"--method {options.method} cannot correct batches. Use --method auto, or leave the "
            "column out with --drop in place of --batch."
        )


def label_file(options: Namespace) -> AutoClassifier:
    with warnings_said() as warned:
        return _label(options, warned)


def _label(options: Namespace, warned: list[str]) -> AutoClassifier:
    check_method(options)
    absent = [] if options.excel else [_WORKBOOK]
    refuse_leftovers(options.out, absent)
    table = read_input(options, stays_on_disk=options.method == "auto")
    labels, method = parse_labels(table.y), METHODS[options.method]
    if options.excel:
        headings = [f"p_{name}" for name in labels.classes]
        cells = [*table.ids, *(table.given or ()), *table.X.columns, *headings]
        check_workbook(len(table.ids), len(headings), cells)
    priors = read_priors(options.priors, labels.classes.tolist()) if options.priors else None
    is_tuned = options.variant == "tuned"
    preprocessor = "none" if is_tuned else options.preprocess
    model = method.assessed(
        preprocessor, options.variant, priors=priors, verbose=sys.stderr.isatty()
    )
    selector = None if method.ranking else StableSelector(verbose=model.verbose)
    # The findings are said below, with the rows' ids.
    with warnings.catch_warnings(action="ignore", category=FindingWarning):
        design = table.groups, table.batch, table.targeted
        data = fit_together(model, selector, table.X, table.y, *design)
        ranking = ranking_of(selector) if selector else RANKINGS[str(method.ranking)](model, table)
    unsaid = []
    for finding in model.findings_:
        text = in_own_words(finding.describe(table.ids))
        if finding.warns:
            warnings.warn(text, stacklevel=1)
        else:
            unsaid.append(text)
    preprocessing = _TUNED if is_tuned else with_overruling(model.preprocessing_)
    accepted = model.accept(options.max_error)
    for message in (preprocessing, model.assessment_, *unsaid):
        say(message)
    if labels.blank.any():
        say(
            f"Allowing {options.max_error * 100:g}% to be wrong, {accepted[labels.blank].sum():,} "
            f"of the {counted(labels.blank.sum(), 'blank row')} can be taken unchecked."
        )
    suggestions = model.suggest(_SUGGESTIONS).tolist()
    report = Run(
        source=options.file.name,
        command=["fewlabel", *options.arguments],
        method=options.method,
        feature_names=list(table.X.columns),
        ids=table.ids,
        labels=labels,
        model=model,
        data=data,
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
    del report, data  # A large table's coordinates must go before its sheets are made.
    sheets: dict[str, Sheet] = {
        "labels": _labels_sheet(table, labels, model, suggestions, accepted),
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


def _labels_sheet(
    table: Table, labels: Labels, model: AutoClassifier, suggestions: list[int], accepted: Flags
) -> Sheet:
    """The columns of labels.csv, and of the workbook's first sheet."""
    places = {row: place for place, row in enumerate(suggestions[:_SUGGESTIONS_IN_CSV], 1)}
    notes: dict[str, Any] = {
        "kind": np.select([labels.exact, labels.blank], ["exact", "blank"], "ambiguous"),
        "unsupported": yes_or_no(model.unsupported_),
        "label_next": [places.get(row, "") for row in range(len(table.ids))],
    }
    given: dict[str, Any] = {"id": table.ids, "given": table.given}
    decisions = {
        **decision_columns(model.classes_, accepted, model.label_sets()),
        "doubt": model.label_doubt_.round(4),
        "new_group": ["" if group < 0 else group + 1 for group in model.new_groups_.tolist()],
    }
    return labels_sheet(given, model.classes_, model.label_distributions_, notes, decisions)
