"""Reads the table that the options describe, and says what it holds."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fewlabel._base.file_matrix import FileMatrix
from fewlabel._base.labels import parse_labels, read_sets
from fewlabel._base.wording import counted, listed
from fewlabel._cli.messages import say
from fewlabel._io.cells import folded
from fewlabel._io.request import Request
from fewlabel._io.table.class_lists import read_hierarchy, read_markers
from fewlabel._io.table.groupings import WORDS
from fewlabel._io.table.read import Table, read_request
from fewlabel._io.table.sample_sheet import label_path
from fewlabel._io.table.sparse_features import is_sparse

_MOST_LOADED = 20_000_000  # Stored values.


def input_paths(options: Namespace) -> list[Path]:
    """Return every file that ``read_input`` reads, so that no output replaces one."""
    lists = (getattr(options, name, None) for name in ("markers", "hierarchy"))
    paths = options.file, label_path(_request(options)), *lists
    return [path for path in paths if path is not None]


def read_input(
    options: Namespace,
    *,
    features: Sequence[str] | None = None,
    categorical: Sequence[str] = (),
    keeps_sparse: bool = True,
    fills_absent: bool = False,
    stays_on_disk: bool = False,
    may_lack_labels: bool = False,
) -> Table:
    """Read a table with labels to learn from or, given a model's ``features``, rows to predict.

    With ``fills_absent``, for a model that takes gaps, the file may lack a few of the features.
    With ``stays_on_disk``, for the default, the X of a large .h5ad file is a ``FileMatrix``.
    With ``may_lack_labels``, a table without any gets blank ones, and the caller judges them.
    """
    request = replace(_request(options), keeps_sparse=keeps_sparse, fills_absent=fills_absent)
    if stays_on_disk:  # A cluster's workers read even a small file themselves.
        on_cluster = getattr(options, "scheduler", None) is not None
        request = replace(request, most_loaded=0 if on_cluster else _MOST_LOADED)
    if features is not None:
        request = replace(request, features=list(features), categorical=list(categorical))
    table = read_request(request, needs_labels=features is None and not may_lack_labels)
    sentences = [_describe_features(table.X)]
    if features is None:
        if not may_lack_labels:
            parse_labels(table.y, name=source_of_labels(options))
        sentences.append(_describe_labels(table, request))
    if may_lack_labels and table.y is None:
        table = replace(table, y=np.full(len(table.ids), None), given=[""] * len(table.ids))
    say(" ".join([*sentences, *describe_cells(table.X), *describe_batches(table)]))
    return table


def source_of_labels(options: Namespace) -> str:
    path = label_path(_request(options)) or options.file
    return f"Column {options.target!r}" if options.target else str(path)


def read_class_lists(options: Namespace, table: Table) -> tuple[Any, Any]:
    """Return the markers and the hierarchy."""
    labels = (label for cells in (table.y, table.hints) if cells is not None for label in cells)
    encoding, classes = options.encoding, set().union(*filter(None, set(labels)))
    features = list(table.X.columns)
    markers = options.markers and read_markers(options.markers, encoding, features, classes)
    return markers, options.hierarchy and read_hierarchy(options.hierarchy, encoding, classes)


def read_covariates(options: Namespace, table: Table) -> list[str] | None:
    """Return the features that were named, or None if they are to be guessed."""
    if (names := getattr(options, "covariate", None)) is None:
        return None
    spellings = {folded(name): name for name in table.X.columns}
    found = [name if name in table.X.columns else spellings.get(folded(name)) for name in names]
    if unknown := [name for name, match in zip(names, found, strict=True) if name and not match]:
        raise ValueError(
            f"--covariate names {listed(unknown)}, which is not among the features of "
            f"{options.file}. It must stand beside them, and not in a sample sheet or in obs."
        )
    return [name for name in found if name]


def _request(options: Namespace) -> Request:
    """Hand on each option that is named like one of the request's fields, and the three others."""
    names = {field.name for field in fields(Request)}
    alike = {name: value for name, value in vars(options).items() if name in names}
    return Request(options.file, id_column=options.id, header=not options.no_header, **alike)


def _describe_features(X: pd.DataFrame) -> str:
    return f"Read {counted(X.shape[0], 'row')} and {counted(X.shape[1], 'feature')}."


def _describe_labels(table: Table, request: Request) -> str:
    if table.y is None:
        return "It has no labels, unless you name their column with --target."
    path, (names, held, blank) = label_path(request), read_sets(table.y)
    n_exact = np.sum(held.sum(axis=1) == 1)
    n_blank = np.sum(blank | (held.all(axis=1) & (len(names) > 1)))
    classes = ", ".join(names[:8]) + (", ..." if len(names) > 8 else "")
    if blank.all():
        return "Every label is blank."
    return (
        f"Labels{f' from {path}' if path else ''}: {n_exact:,} exact, "
        f"{len(held) - n_exact - n_blank:,} ambiguous, {n_blank:,} blank, "
        f"in {len(names):,} classes ({classes}).{_describe_targeted(table)}"
    )


def _describe_targeted(table: Table) -> str:
    if table.targeted is None or not table.targeted.any():
        return ""
    return (
        f" {counted(table.targeted.sum(), 'label')} came from suggested or picked rows: fewlabel "
        "learns from those, but does not use them to estimate its accuracy."
    )


def describe_cells(X: pd.DataFrame) -> list[str]:
    sentences: list[str] = []
    if isinstance(X, FileMatrix):  # Counting its gaps would take a pass of its own.
        return sentences
    if names := [name for name, dtype in X.dtypes.items() if dtype.name == "category"]:
        sentences.append(f"{counted(len(names), 'categorical column')} ({listed(names, 3)}).")
    if is_sparse(X):
        gaps = np.array([np.isnan(column.array.sp_values).sum() for _, column in X.items()])
    else:
        gaps = X.isna().to_numpy().sum(axis=0)
    if gaps.any():
        names = list(X.columns[gaps > 0])
        columns = f"{counted(len(names), 'column')} ({listed(names, 3)})"
        sentences.append(f"{counted(gaps.sum(), 'missing cell')}, in {columns}.")
    return sentences


def describe_batches(table: Table) -> list[str]:
    """Count the batches and the subjects."""
    sentences = []
    for role, cells in (("batch", table.batch), ("group", table.groups)):
        if names := list(dict.fromkeys(cells or ())):
            sentences.append(f"{len(names):,} {WORDS[role][len(names) > 1]} ({listed(names, 3)}).")
    return sentences
