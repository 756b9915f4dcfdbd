"""``fewlabel label``."""

import sys
from argparse import Namespace
from pathlib import Path

import numpy as np

from fewlabel._base import CandidateClassifier
from fewlabel._cli.main import say
from fewlabel._cli.methods import METHODS
from fewlabel._cli.reading import input_paths, read_input
from fewlabel._files.output import check_folder, csv_text, write_files
from fewlabel._files.table import Table
from fewlabel._labels import Labels, parse_labels
from fewlabel._types import Floats


def run(options: Namespace) -> None:
    check_folder(options.out, ["labels.csv", "features.csv"], input_paths(options))
    label_table(read_input(options), options.method, options.out)
    say(f"Wrote {options.out / 'labels.csv'} and {options.out / 'features.csv'}.")


def label_table(table: Table, method_name: str, folder: Path) -> CandidateClassifier:
    labels, X = parse_labels(table.y), _finite_numbers(table)
    method = METHODS[method_name]
    model = method.classifier(verbose=sys.stderr.isatty()).fit(X, table.y)
    features = [
        (table.X.columns[column], float(f"{value:.4g}"))
        for column, value in method.features(model, X)
    ]
    texts = {
        "labels.csv": _labels_csv(table, labels, model),
        "features.csv": csv_text(["feature", method.feature_column], features),
    }
    write_files(folder, texts)
    return model


def _finite_numbers(table: Table) -> Floats:
    if names := list(table.X.select_dtypes("category").columns):
        raise ValueError(
            f"Column {names[0]!r} is categorical, but the methods take only numbers. "
            "Write it as numbers, or pass it to --drop."
        )
    X = table.X.to_numpy()
    if len(gaps := np.argwhere(np.isnan(X))):
        row, column = gaps[0]
        raise ValueError(
            f"Column {table.X.columns[column]!r} has a missing value for id {table.ids[row]!r} "
            f"({len(gaps):,} cells in all lack a number). Fill them in, or --drop such columns."
        )
    return X


def _labels_csv(table: Table, labels: Labels, model: CandidateClassifier) -> str:
    shares = model.label_distributions_.round(4)
    kinds = np.select([labels.exact, labels.blank], ["exact", "blank"], "ambiguous")
    columns = [table.ids, table.given, model.transduction_, shares.max(axis=1), kinds, *shares.T]
    header = ["id", "given", "label", "confidence", "kind", *(f"p_{k}" for k in model.classes_)]
    if hasattr(model, "unsupported_"):
        header.insert(5, "unsupported")
        columns.insert(5, np.where(model.unsupported_, "yes", "no"))
    return csv_text(header, zip(*columns, strict=True))
