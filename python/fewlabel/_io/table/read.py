"""Gives a file's columns their roles: ids, labels and features."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fewlabel._base.messages import refusal
from fewlabel._base.types import Flags
from fewlabel._base.wording import listed
from fewlabel._io.cells import folded, is_error, numbered
from fewlabel._io.errors import formula_error, warn
from fewlabel._io.formats.registry import read_source
from fewlabel._io.raw.source import Column, Source
from fewlabel._io.request import Request, Role
from fewlabel._io.table.extras import Extras
from fewlabel._io.table.feature_names import with_feature_names
from fewlabel._io.table.features import read_features
from fewlabel._io.table.groupings import check_role, read_grouping
from fewlabel._io.table.labels import read_labels
from fewlabel._io.table.orientation import upright
from fewlabel._io.table.report_labels import TARGETED, check_order, warn_of_unused_labels
from fewlabel._io.table.sample_sheet import label_path, read_label_file, with_sheet_columns
from fewlabel._io.table.shape import refuse_features_as_rows, refuse_long_form
from fewlabel._io.table.suspects import warn_of_repeated_ids
from fewlabel._preprocessing.encoding import crossed_batches


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """What ``read_table`` returns, and describes."""

    X: pd.DataFrame
    y: NDArray[np.object_] | None
    ids: list[str]
    given: list[str] | None
    batch: list[str] | None = None
    groups: list[str] | None = None
    chosen: list[str] | None = None
    label_column: str | None = None
    design: dict[str, list[str]] | None = None  # The columns of batches, subjects and hints.
    hints: NDArray[np.object_] | None = None
    extras: Extras | None = None

    @property
    def targeted(self) -> Flags | None:
        return None if self.chosen is None else np.isin(self.chosen, TARGETED)

    def __repr__(self) -> str:
        labels = "no labels" if self.y is None else "labels"
        return (
            f"<Table of {self.X.shape[0]:,} rows and {self.X.shape[1]:,} features, with {labels}>"
        )


def read_request(request: Request, *, needs_labels: bool) -> Table:
    if not request.separator:
        raise refusal("{separator} must not be empty.")
    if request.decimal not in (None, ".", ","):
        raise refusal("{decimal} must be '.', ',' or None, got {!r}.", request.decimal)
    source = with_feature_names(upright(read_source(with_sheet_columns(request))))
    path, subjects = label_path(request), Role("group", request.group or "")
    target, id_column, groupings = _roles(source, has_label_file=request.labels is not None)
    names_samples = list(filter(None, [id_column, groupings.get(subjects)]))
    refuse_long_form(source, names_samples, _own(source, target, id_column, *groupings.values()))
    ids = None if id_column is None else _read_ids(id_column)
    cells = {role: column.read() for role, column in groupings.items()}
    labels = None if target is None else target.read()
    chosen = fingerprints = None
    if path is not None:
        file = read_label_file(path, ids, source, cells.get(subjects))
        labels, chosen, fingerprints = file.labels, file.chosen, file.fingerprints
        cells = file.groupings | cells
    for role in request.groupings:
        if role not in cells:
            absent, advice = "No column of {} or {} is named {!r}. {}", source.advice_on(role.name)
            raise refusal(absent, request.path, path, role.name, advice)
    hinted = cells.pop(Role("hints", request.hints or ""), None)
    if labels is None and hinted is None and request.features is None:
        refuse_features_as_rows(source)
    if labels is None and needs_labels:
        raise _no_labels(source)
    spellings = [cell for column in (labels, hinted) if column for cell in set(column.cells)]
    y = None if labels is None else read_labels(labels, request, spellings)
    hints = None if hinted is None else read_labels(hinted, request, spellings)
    ids = ids or numbered(len(source))
    # A report names its column of labels after the table's, which must not become a feature.
    if chosen and labels and labels.name and source.has(labels.name):
        target = source.locate(labels.name)
        warn_of_unused_labels(target.read(), labels, chosen, ids, request)
    shown = {
        name: cells.pop(Role("show", name)).cells for name in dict.fromkeys(request.show or ())
    }
    roles = [groupings.get(role) for role in request.groupings if role.argument != "show"]
    taken = _own(source, target, id_column, source.own_ids, *roles)
    # A column named like a second file's labels would give the answers away.
    label_name = (target.name or None) if target else labels.name if labels else None
    if target is None and label_name and not source.is_numbered and source.find(label_name):
        taken.update(source.find(label_name))
        if folded(label_name) not in map(folded, request.drop):
            warn(f"Column {label_name!r} of {request.path} is ignored: the labels are in {path}.")
    names = {role: read_grouping(role.argument, column) for role, column in cells.items()}
    batches = {role.name: cells for role, cells in names.items() if role != subjects}
    extras = None if request.show is None else Extras.read(source, shown, taken)
    X = read_features(source, taken.union(extras.left_out if extras else ()), ids)
    if fingerprints and isinstance(X, pd.DataFrame):
        check_order(fingerprints, X, request)
    if id_column is None or id_column != groupings.get(subjects):
        warn_of_repeated_ids(ids, request)
    given = None if labels is None else labels.cells
    batch = crossed_batches(batches) if batches else None
    design = {role.name: cells for role, cells in names.items()}
    design |= {str(request.hints): hinted.cells} if hinted else {}
    groups = names.get(subjects)
    return Table(X, y, ids, given, batch, groups, chosen, label_name, design, hints, extras)


def _own(source: Source, *columns: Column | None) -> set[int]:
    """Return those that are among the table's own columns, and not among its notes."""
    return {column.at for column in columns if column and column.source is source}


def _roles(
    source: Source, *, has_label_file: bool
) -> tuple[Column | None, Column | None, dict[Role, Column]]:
    """Return the table's columns of labels, of ids, and of batches and subjects."""
    request = source.request
    target, ids = source.own_target, source.own_ids
    if request.target is not None and not has_label_file:
        target = source.locate(request.target)
    if (name := request.id_column) is not None:
        # Where the table names its own rows, the id column may be that of the file of labels.
        if source.has(name) or not (has_label_file and ids):
            ids = source.locate(name)
        if ids is not None and ids == target:
            raise refusal("{!r} cannot be both {target} and {id_column}.", ids.name)
    ids = None if ids == target else ids
    groupings = {}
    for role in request.groupings:
        if source.has(role.name) or not has_label_file:
            groupings[role] = source.locate(role.name)
            check_role(role.argument, groupings[role], target, ids)
    return target, ids, groupings


def _read_ids(column: Column) -> list[str]:
    ids = column.read()
    for row, name in enumerate(ids.cells):
        if name == "#N/A" or is_error(name):
            raise formula_error("id", ids.place(row), name)
    return ids.cells


def _no_labels(source: Source) -> ValueError:
    path, notes = source.request.path, [] if source.notes is None else source.notes.header
    if source.is_assay and len(notes) < 2:
        return refusal("{} holds no labels. Pass a table of ids and labels to {labels}.", path)
    return refusal(
        "Name the column of labels with {target}, or their file with {labels}. The columns of {} "
        "are {}.",
        path,
        listed(list(filter(None, notes if len(notes) > 1 else source.header)), 12),
    )
