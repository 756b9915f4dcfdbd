"""``fewlabel predict``."""

import warnings
from argparse import Namespace

from fewlabel._base.estimators import CandidateClassifier
from fewlabel._base.wording import counted, listed
from fewlabel._cli.labels_csv import labels_csv, yes_or_no
from fewlabel._cli.messages import emit
from fewlabel._cli.reading import read_input
from fewlabel._io.models.api import load
from fewlabel._io.readers.table import Table
from fewlabel._preprocessing.encoding import category_names


def run(options: Namespace) -> None:
    if options.file.suffix == ".npz" and options.model.suffix in (".csv", ".tsv", ".xlsx"):
        raise ValueError("Give the model first, and then the table.")
    model = load(options.model / "model.npz" if options.model.is_dir() else options.model)
    if not isinstance(model, CandidateClassifier):
        raise ValueError(
            f"{options.model} holds a {type(model).__name__}, which chooses features and gives no "
            "labels. Pass the model.npz that 'fewlabel label' wrote."
        )
    has_names = hasattr(model, "feature_names_in_")
    if not (has_names or options.no_header):
        raise ValueError(
            f"The model in {options.model} was fitted without feature names. Fit it on a "
            "DataFrame, or give its columns in order, in a file that you read with --no-header."
        )
    numbers = [str(number + 1) for number in range(model.n_features_in_)]
    features = list(model.feature_names_in_) if has_names else numbers
    known = _categories(model)
    table = read_input(options, features=features, categorical=[features[at] for at in known])
    _warn_of_new_categories(table, known)
    X = table.X if has_names else table.X.to_numpy()
    shares, notes = model.predict_proba(X), {}
    if hasattr(model, "is_unsupported"):
        notes["unsupported"] = yes_or_no(far := model.is_unsupported(X))
        if far.any():
            warnings.warn(
                f"The labels of {counted(far.sum(), 'row')} of {len(far):,} are guesses, marked as "
                "unsupported: no labelled row is like them. Check their units and missing cells.",
                stacklevel=1,
            )
    emit(labels_csv({"id": table.ids}, model.classes_, shares, notes))


def _categories(model: CandidateClassifier) -> dict[int, list[str]]:
    """Return the categories that the model knows, by the position of their column."""
    stage = getattr(model, "_preprocessing", None)
    return stage.encoding.categories if stage and stage.transformer is None else {}


def _warn_of_new_categories(table: Table, known: dict[int, list[str]]) -> None:
    for position, names in known.items():
        if new := sorted(set(category_names(table.X.iloc[:, position]).dropna()) - set(names)):
            warnings.warn(
                f"Column {table.X.columns[position]!r} holds {listed(new, 3)}, which the model "
                "does not know and takes as missing. Check the spelling.",
                stacklevel=1,
            )
