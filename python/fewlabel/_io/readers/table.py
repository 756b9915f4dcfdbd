"""Gives a file's columns their roles: ids, labels and features."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fewlabel._base.types import Flags
from fewlabel._base.wording import listed
from fewlabel._io.readers.cells import folded, formula_error, is_error
from fewlabel._io.readers.extras import Extras
from fewlabel._io.readers.features import read_features
from fewlabel._io.readers.formats import read_source
from fewlabel._io.readers.groupings import check_role, read_grouping
from fewlabel._io.readers.label_file import label_path, read_label_file, with_sheet_columns
from fewlabel._io.readers.labels import read_labels
from fewlabel._io.readers.report_labels import TARGETED, check_order, warn_of_unused_labels
from fewlabel._io.readers.request import Request, Role
from fewlabel._io.readers.source import Column, Source, numbered
from fewlabel._io.readers.suspects import warn, warn_of_repeated_ids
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


def read_table(
    path: str | PathLike[str],
    target: str | None = None,
    *,
    id_column: str | None = None,
    batch: str | Sequence[str] | None = None,
    group: str | None = None,
    hints: str | None = None,
    drop: Sequence[str] = (),
    categorical: Sequence[str] = (),
    features: Sequence[str] | None = None,
    labels: str | PathLike[str] | None = None,
    header: bool = True,
    features_in_rows: bool = False,
    sheet: str | None = None,
    layer: str | None = None,
    encoding: str = "utf-8",
    decimal: str | None = None,
    unlabeled: str | None = None,
    separator: str = "|",
) -> Table:
    """Read features, labels and ids from a file.

    Parameters
    ----------
    path : str or path
        CSV, TSV, a workbook, Parquet, Feather, ``.h5ad``, a 10x folder or ``.h5``, ``.mtx``, a GEO
        series matrix, GCT, ARFF, libsvm, ``.mat`` or ``.npz``. A file may be gzipped.
    target : str, optional
        The column of labels, or their array in a ``.mat`` or ``.npz`` file. Formats that mark
        their own labels need none.
    id_column : str, optional
        The column that names the rows. A first column without a name is the default.
    batch : str or list of str, optional
        The column or array that names each row's batch, or several, such as donor and kit. It may
        be in the file of ``labels``.
    group : str, optional
        The same for each row's subject, such as its patient. It may also be ``id_column``.
    hints : str, optional
        The same for each row's guessed class, which is written like a label.
    drop : list of str, default=()
        Columns to ignore.
    categorical : list of str, default=()
        Columns to take as categories whatever they hold. Other text columns are found unaided.
    features : list of str, optional
        Read only these columns, in this order, as a fitted model needs them. Those that are not
        in ``categorical`` must hold numbers. Of ten or more, up to a fifth may be absent, and
        become missing values, with a warning. Labels are then read only if asked for.
    labels : str or path, optional
        A second file with the labels: a table matched by id, or a CLS file matched by order.
        The default for a GCT file is the ``.cls`` file of the same name.
    header : bool, default=True
        If false, the columns are named "1", "2" and so on.
    features_in_rows : bool, default=False
        Each row is a feature, named in the first column, and the header holds the ids.
    sheet : str, optional
        The workbook's sheet. The default is the first that holds the named columns.
    layer : str, optional
        The layer of an ``.h5ad`` file, or "raw", to read in place of its ``X``.
    encoding : str, default="utf-8"
        The encoding of a text file that has no byte-order mark.
    decimal : {".", ","}, optional
        The decimal mark, where the cells leave it open.
    unlabeled : str, optional
        What marks a blank label besides an empty cell, in place of ``?``, ``NA`` and ``-1``.
    separator : str, default="|"
        What stands between the candidates in a label.

    Returns
    -------
    Table
        With these attributes:

        X : DataFrame
            ``float64`` columns with NaN for missing cells, and ``category`` columns of strings.
            A sparse ``.h5ad``, 10x or ``.mtx`` file gives columns of ``SparseDtype``, as does any
            sparse file that is too large to be dense.
        y : ndarray of shape (n_rows,) and dtype object, or None
            For each row a frozen set of strings, or ``None`` where it is blank. Every estimator
            takes it. ``None`` in place of the array if no labels were marked or asked for.
        ids : list of str
            The ids as the file spells them, or the rows' numbers from 1.
        given : list of str, or None
            The labels as the file spells them.
        batch : list of str, or None
            The batches as the file spells them, for ``fit(batch=)``. Several columns are joined.
        groups : list of str, or None
            The subjects as the file spells them, for ``fit(groups=)``.
        hints : ndarray, or None
            The hints in the form of ``y``, for ``fit(hints=)``.
        chosen : list of str, or None
            How each row came to be labelled, if ``labels`` was downloaded from a report.
        targeted : ndarray of bool, or None
            The rows among those that are no fair test, for ``fit(targeted=)``.

    Raises
    ------
    OSError
        If the file cannot be opened.
    ValueError
        If the file is damaged, too large, or open to two readings. The message names the
        argument that mends it.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from fewlabel import read_table
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "patients.csv")
    ...     _ = path.write_text("id;dx;age;sex\\n007;ALL;4,5;f\\n008;ALL|AML;NA;m\\n009;;61;f\\n")
    ...     table = read_table(path, "dx", id_column="id")
    >>> table.X
        age sex
    0   4.5   f
    1   NaN   m
    2  61.0   f
    >>> table.y.tolist(), table.ids
    ([{'ALL'}, {'ALL', 'AML'}, None], ['007', '008', '009'])
    """
    request = Request(
        path=Path(path),
        target=_text(target),
        id_column=_text(id_column),
        batch=_names([] if batch is None else batch if np.iterable(batch) else str(batch)),
        group=_text(group),
        hints=_text(hints),
        drop=_names(drop),
        categorical=_names(categorical),
        features=None if features is None else _names(features),
        labels=None if labels is None else Path(labels),
        header=header,
        features_in_rows=features_in_rows,
        sheet=_text(sheet),
        layer=_text(layer),
        encoding=encoding,
        decimal=decimal,
        unlabeled=_text(unlabeled),
        separator=separator,
    )
    return read_request(request, needs_labels=False)


def _text(value: object) -> str | None:
    return None if value is None else str(value)


def _names(names: Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(map(str, names))


def read_request(request: Request, *, needs_labels: bool) -> Table:
    if not request.separator:
        raise ValueError("`separator` must not be empty.")
    if request.decimal not in (None, ".", ","):
        raise ValueError(f"`decimal` must be '.', ',' or None, got {request.decimal!r}.")
    source = read_source(with_sheet_columns(request))
    path = label_path(request)
    target, id_column, groupings = _roles(source, has_label_file=request.labels is not None)
    ids = source.ids if id_column is None else _read_ids(id_column)
    cells = {role: column.read() for role, column in groupings.items()}
    labels = source.labels if target is None else target.read()
    chosen = fingerprints = None
    if path is not None:
        file = read_label_file(path, ids, source)
        labels, chosen, fingerprints = file.labels, file.chosen, file.fingerprints
        cells = file.groupings | cells
    for role in request.groupings:
        if role not in cells:
            name = role.name
            raise ValueError(
                f"No column of {request.path} or {path} is named {name!r}. "
                f"{(source.notes or source).advice_on(name)}"
            )
    if labels is None and needs_labels:
        raise _no_labels(source)
    y = None if labels is None else read_labels(labels, request)
    ids = ids or numbered(len(source))
    # A report names its column of labels after the table's, which must not become a feature.
    if chosen and labels and labels.name and source.has(labels.name):
        target = source.locate(labels.name)
        warn_of_unused_labels(target.read(), labels, chosen, ids, request)
    shown = {
        name: cells.pop(Role("show", name)).cells for name in dict.fromkeys(request.show or ())
    }
    columns = filter(None, (target, id_column, *map(groupings.get, cells)))
    taken = {column.at for column in columns if column.source is source}
    taken.update(() if source.id_at is None else [source.id_at])
    # A column named like a second file's labels would give the answers away.
    label_name = target.name if target else labels.name if labels else None
    if target is None and label_name and not source.is_numbered and source.find(label_name):
        taken.update(source.find(label_name))
        if folded(label_name) not in map(folded, request.drop):
            warn(f"Column {label_name!r} of {request.path} is ignored: the labels are in {path}.")
    hinted = cells.pop(Role("hints", request.hints or ""), None)
    hints = None if hinted is None else read_labels(hinted, request)
    names = {role: read_grouping(role.argument, column) for role, column in cells.items()}
    subjects = Role("group", request.group or "")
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


def _roles(
    source: Source, *, has_label_file: bool
) -> tuple[Column | None, Column | None, dict[Role, Column]]:
    """Return the table's columns of labels, of ids, and of batches and subjects."""
    request = source.request
    target, ids = (
        None if at is None else Column(source, at) for at in (source.target_at, source.id_at)
    )
    if request.target is not None and not has_label_file and source.labels is None:
        target = source.locate(request.target)
    if (name := request.id_column) is not None:
        # Where the table names its own rows, the id column may be that of the file of labels.
        if source.has(name) or not (has_label_file and (ids or source.ids)):
            ids = source.locate(name)
        if ids is not None and ids == target:
            raise ValueError(f"{ids.name!r} cannot be both `target` and `id_column`.")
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
    path = source.request.path
    if source.is_assay and source.notes is None:
        return ValueError(f"{path} holds no labels. Pass a table of ids and labels to `labels`.")
    names = [name for name in (source.notes or source).header if name]
    return ValueError(
        f"Name the column of labels with `target`, or their file with `labels`. The columns "
        f"of {path} are {listed(names, 12)}."
    )
