"""``fewlabel label``."""

import sys
from argparse import Namespace
from pathlib import Path

import numpy as np

from fewlabel._base import CandidateClassifier
from fewlabel._cli.main import say
from fewlabel._cli.methods import METHODS
from fewlabel._files.output import check_folder, csv_text, write_files
from fewlabel._files.table import Table, read_labelled_csv
from fewlabel._labels import Labels, parse_labels


def run(options: Namespace) -> None:
    check_folder(options.out, ["labels.csv", "features.csv"], options.file)
    table = read_labelled_csv(
        options.file,
        options.target,
        id_column=options.id,
        drop=options.drop,
        encoding=options.encoding,
        decimal=options.decimal,
        unlabeled=options.unlabeled,
        separator=options.separator,
    )
    label_table(table, options.target, options.method, options.out)
    say(f"Wrote {options.out / 'labels.csv'} and {options.out / 'features.csv'}.")


def label_table(table: Table, target: str, method_name: str, folder: Path) -> CandidateClassifier:
    labels = parse_labels(table.y, name=f"Column {target!r}")
    say(_summary(table, labels))
    _refuse_gaps(table)
    method = METHODS[method_name]
    model = method.classifier(verbose=sys.stderr.isatty()).fit(table.X, table.y)
    features = [
        (table.feature_names[column], float(f"{value:.4g}"))
        for column, value in method.features(model, table.X)
    ]
    texts = {
        "labels.csv": _labels_csv(table, labels, model),
        "features.csv": csv_text(["feature", method.feature_column], features),
    }
    write_files(folder, texts)
    return model


def _summary(table: Table, labels: Labels) -> str:
    classes = ", ".join(labels.classes[:8]) + (", ..." if len(labels.classes) > 8 else "")
    return (
        f"Read {len(table.X):,} rows and {table.X.shape[1]:,} features. Labels: "
        f"{labels.exact.sum():,} exact, {labels.ambiguous.sum():,} ambiguous, "
        f"{labels.blank.sum():,} blank, in {len(labels.classes):,} classes ({classes})."
    )


def _refuse_gaps(table: Table) -> None:
    bad = np.argwhere(~np.isfinite(table.X))
    if len(bad):
        row, column = bad[0]
        kind = "a missing value" if np.isnan(table.X[row, column]) else "infinity"
        raise ValueError(
            f"Column {table.feature_names[column]!r} has {kind} on line {table.lines[row]} "
            f"({len(bad):,} cells in all lack a number). Fill them in, or --drop such columns."
        )


def _labels_csv(table: Table, labels: Labels, model: CandidateClassifier) -> str:
    shares = model.label_distributions_.round(4)
    kinds = np.select([labels.exact, labels.blank], ["exact", "blank"], "ambiguous")
    columns = [table.ids, table.given, model.transduction_, shares.max(axis=1), kinds, *shares.T]
    header = ["id", "given", "label", "confidence", "kind", *(f"p_{k}" for k in model.classes_)]
    if hasattr(model, "unsupported_"):
        header.insert(5, "unsupported")
        columns.insert(5, np.where(model.unsupported_, "yes", "no"))
    return csv_text(header, zip(*columns, strict=True))
