"""``fewlabel predict``."""

import warnings
from argparse import Namespace
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.base import BaseEstimator, is_classifier
from sklearn.pipeline import Pipeline

from fewlabel._auto.classifier import AutoClassifier
from fewlabel._auto.internals import new_rows, stages_of
from fewlabel._auto.model import KEPT_NO_TESTS
from fewlabel._auto.panel import Panel
from fewlabel._auto.results import label_columns, new_results, probability_columns
from fewlabel._base.wording import counted, listed
from fewlabel._cli.messages import acceptance, emit, say
from fewlabel._cli.reading import input_paths, read_input
from fewlabel._io.models.api import load
from fewlabel._io.output import check_folder, csv_text, write_files
from fewlabel._io.table.read import Table
from fewlabel._io.table.sparse_features import is_sparse
from fewlabel._io.workbook import check_workbook, workbook_bytes
from fewlabel._preprocessing.encoding import as_table, category_names
from fewlabel._preprocessing.matrix import dense
from fewlabel._results.labels_csv import labels_sheet


def run(options: Namespace) -> None:
    if options.file.suffix == ".npz" and options.model.suffix in (".csv", ".tsv", ".xlsx"):
        raise ValueError("Give the model first, and then the table.")
    path, out = _model_path(options.model), options.out
    if out is not None:
        _check_out(out, [path, *input_paths(options)])
    steps = _steps(load(path))
    if not is_classifier(model := steps[-1]):
        job = "chooses" if hasattr(model, "get_support") else "transforms"
        raise ValueError(
            f"{options.model} holds a {type(model).__name__}, which {job} features and gives no "
            "labels. Pass the model.npz that 'fewlabel label' wrote."
        )
    _check_batches(model, options)
    table, X = _read_for(steps[0], options)
    if is_workbook := out is not None and out.suffix.lower() == ".xlsx":
        check_workbook(len(table.ids), len(model.classes_), table.ids)
    for step in steps[:-1]:
        X = step.transform(X)
    sheet = labels_sheet(table.ids, _results(model, X, table.batch, options.max_error))
    if out is None:
        emit(csv_text(*sheet, options.excel))
        return
    content = workbook_bytes({"labels": sheet}) if is_workbook else csv_text(*sheet, options.excel)
    write_files(out.parent, {out.name: content})
    say(f"Wrote {out}.")


def _model_path(path: Path) -> Path:
    if not path.is_dir():
        return path
    model, panel = path / "model.npz", path / "panel.npz"
    if model.exists() and panel.exists():
        raise ValueError(f"{path} holds both {model.name} and {panel.name}. Name one of them.")
    return panel if panel.exists() else model


def _check_out(out: Path, inputs: list[Path]) -> None:
    inside = [path for folder in inputs if folder.is_dir() for path in folder.iterdir()]
    check_folder(out.parent, [out.name], [*inputs, *inside])
    if out.suffix.lower() not in (".csv", ".txt", ".xlsx", ""):
        raise ValueError(f"--out writes CSV or a workbook, so end {out.name} in .csv or .xlsx.")


def _results(model: Any, X: Any, batch: Any, max_error: float) -> pd.DataFrame:
    if isinstance(model, AutoClassifier):
        return _results_with_verdict(model, X, batch, max_error)
    if isinstance(model, Panel):
        found = model.classes_, model.predict_proba(X)
        say(model.assessment_)
        marks = {"unsupported": model.is_unsupported(X)}
        return pd.DataFrame(label_columns(*found) | marks | probability_columns(*found))
    if hasattr(model, "predict_proba"):
        found = model.classes_, model.predict_proba(X)
        return pd.DataFrame(label_columns(*found) | probability_columns(*found))
    say(f"A {type(model).__name__} gives no probabilities, so there is no confidence.")
    return pd.DataFrame({"label": model.predict(X)})


def _results_with_verdict(
    model: AutoClassifier, X: Any, batch: Any, max_error: float
) -> pd.DataFrame:
    rows = new_rows(model, X, batch)
    results = new_results(model.classes_, rows, max_error, stages_of(model).parents)
    if n_guesses := results["unsupported"].sum():
        warnings.warn(
            f"The labels of {counted(n_guesses, 'row')} of {len(results):,} are guesses, marked as "
            "unsupported: no labelled row is like them. Check their units, logs and gaps. "
            "They may also be of a class that you have not named.",
            stacklevel=1,
        )
    say(rows.assessment(model.assessment_, model.classes_))
    say(acceptance(results["accepted"], "new row", max_error))
    if stages_of(model).kept_no_tests:
        warnings.warn(KEPT_NO_TESTS, stacklevel=1)
    return results


def _steps(model: Any) -> list[Any]:
    if not isinstance(model, Pipeline):
        return [model] if isinstance(model, BaseEstimator) else []  # Or it is "passthrough".
    return [inner for _, step in model.steps for inner in _steps(step)] or [model]


def _check_batches(model: Any, options: Namespace) -> None:
    corrects = isinstance(model, AutoClassifier) and stages_of(model).stack.corrects_batches
    if options.batch and not corrects:
        raise ValueError(
            f"The model in {options.model} cannot correct batches, as only --method auto does. "
            "Omit --batch."
        )
    if not options.batch and corrects and len(stages_of(model).batches.shifts) > 1:
        say(
            "The model was fitted with batches. Without --batch, each row takes the correction of "
            "the known batch that fits it best."
        )


def _read_for(first: Any, options: Namespace) -> tuple[Table, Any]:
    """Return the table, and its features in the form that the model's first step takes."""
    has_names = hasattr(first, "feature_names_in_")
    if not (has_names or options.no_header):
        raise ValueError(
            f"The model in {options.model} was fitted without feature names. Fit it on a "
            "DataFrame, or give its columns in order, in a file that you read with --no-header."
        )
    if isinstance(first, Panel) and has_names:
        features = list(first.markers_["feature"])
        categorical = [name for name in features if name not in first.points_.index]
        table = read_input(options, features=features, categorical=categorical, keeps_sparse=False)
        return table, table.X
    numbers = [str(number + 1) for number in range(first.n_features_in_)]
    features = list(first.feature_names_in_) if has_names else numbers
    stage = stages_of(first).preprocessing if isinstance(first, AutoClassifier) else None
    is_own = stage is not None and stage.transformer is None
    known = stage.encoding.categories if stage and is_own else {}
    categorical = [features[at] for at in known]
    table = read_input(
        options,
        features=features,
        categorical=categorical,
        keeps_sparse=is_own,
        fills_absent=is_own,
        stays_on_disk=is_own and has_names and not known,
    )
    _warn_of_new_categories(table, known)
    if not is_sparse(table.X) or (has_names and is_own):
        return table, table.X if has_names else table.X.to_numpy()
    values = as_table(table.X, BaseEstimator(), reset=True)
    return table, values if is_own else dense(values)  # Which says that it is too large.


def _warn_of_new_categories(table: Table, known: dict[int, list[str]]) -> None:
    for position, names in known.items():
        if new := sorted(set(category_names(table.X.iloc[:, position]).dropna()) - set(names)):
            warnings.warn(
                f"Column {table.X.columns[position]!r} holds {listed(new, 3)}, which the model "
                "does not know and takes as missing. Check the spelling.",
                stacklevel=1,
            )
