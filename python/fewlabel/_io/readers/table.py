"""Gives a file's columns their roles: ids, labels and features."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fewlabel._base.wording import listed
from fewlabel._io.readers.batches import batch_column, read_batches
from fewlabel._io.readers.cells import folded
from fewlabel._io.readers.features import read_features
from fewlabel._io.readers.formats import read_source
from fewlabel._io.readers.label_file import label_path, read_label_file
from fewlabel._io.readers.labels import read_labels
from fewlabel._io.readers.request import Request
from fewlabel._io.readers.source import LabelCells, numbered
from fewlabel._io.readers.suspects import warn


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """What ``read_table`` returns, and describes."""

    X: pd.DataFrame
    y: NDArray[np.object_] | None
    ids: list[str]
    given: list[str] | None
    batch: list[str] | None = None

    def __repr__(self) -> str:
        labels = "no labels" if self.y is None else "labels"
        return f"<Table of {len(self.X):,} rows and {self.X.shape[1]:,} features, with {labels}>"


def read_table(
    path: str | PathLike[str],
    target: str | None = None,
    *,
    id_column: str | None = None,
    batch: str | None = None,
    drop: Sequence[str] = (),
    categorical: Sequence[str] = (),
    features: Sequence[str] | None = None,
    labels: str | PathLike[str] | None = None,
    header: bool = True,
    features_in_rows: bool = False,
    sheet: str | None = None,
    encoding: str = "utf-8",
    decimal: str | None = None,
    unlabeled: str | None = None,
    separator: str = "|",
) -> Table:
    """Read features, labels and ids from a file.

    Parameters
    ----------
    path : str or path
        CSV, TSV, Excel (``.xlsx``), ARFF, libsvm, GCT, MATLAB (``.mat``) or ``.npz``. Text
        formats may be gzipped.
    target : str, optional
        The column of labels, or their array in a ``.mat`` or ``.npz`` file. Formats that mark
        their own labels need none.
    id_column : str, optional
        The column that names the rows. A first column without a name is the default.
    batch : str, optional
        The column or array that names each row's batch. It may be in the file of ``labels``.
    drop : list of str, default=()
        Columns to ignore.
    categorical : list of str, default=()
        Columns to take as categories whatever they hold. Other text columns are found unaided.
    features : list of str, optional
        Read only these columns, in this order, as a fitted model needs them. Those that are not
        in ``categorical`` must hold numbers. Labels are then read only if asked for.
    labels : str or path, optional
        A second file with the labels: a table matched by id, or a CLS file matched by order.
        The default for a GCT file is the ``.cls`` file of the same name.
    header : bool, default=True
        If false, the columns are named "1", "2" and so on.
    features_in_rows : bool, default=False
        Each row is a feature, named in the first column, and the header holds the ids.
    sheet : str, optional
        The Excel sheet. The default is the first that holds the named columns.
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
            A sparse file that is too large for those gives columns of ``SparseDtype``.
        y : ndarray of shape (n_rows,) and dtype object, or None
            For each row a frozen set of strings, or ``None`` where it is blank. Every estimator
            takes it. ``None`` in place of the array if no labels were marked or asked for.
        ids : list of str
            The ids as the file spells them, or the rows' numbers from 1.
        given : list of str, or None
            The labels as the file spells them.
        batch : list of str, or None
            The batches as the file spells them, for ``fit(batch=)``.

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
        batch=_text(batch),
        drop=_names(drop),
        categorical=_names(categorical),
        features=None if features is None else _names(features),
        labels=None if labels is None else Path(labels),
        header=header,
        features_in_rows=features_in_rows,
        sheet=_text(sheet),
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
    source = read_source(request)
    target_at = source.target_at
    if request.target is not None and request.labels is None and source.labels is None:
        target_at = source.column(request.target)
    id_at = source.id_at if request.id_column is None else source.column(request.id_column)
    if id_at is not None and id_at == target_at:
        if request.id_column is not None:
            raise ValueError(f"{source.header[id_at]!r} cannot be both `target` and `id_column`.")
        id_at = None
    ids = source.ids if id_at is None else source.texts(id_at)
    batch_at = batch_column(source, target_at, id_at)
    labels, batch = (
        source.labels,
        source.batch if batch_at is None else source.placed_texts(batch_at),
    )
    if (path := label_path(request)) is not None:
        labels, listed_batch = read_label_file(path, ids, len(source), request)
        batch = batch or listed_batch
    elif target_at is not None:
        unlabeled = "?" if target_at in source.categorical else None  # A declared -1 is a class.
        labels = LabelCells(
            source.texts(target_at), lambda row: source.place(row, target_at), unlabeled
        )
    if request.batch is not None and batch is None:
        raise ValueError(
            f"No column of {request.path} or {path} is named {request.batch!r}. "
            f"{source.advice_on(request.batch)}"
        )
    if labels is None and needs_labels:
        raise ValueError(
            f"Name the column of labels with `target`, or their file with `labels`. The columns "
            f"of {request.path} are {listed([name for name in source.header if name], 12)}."
        )
    y = None if labels is None else read_labels(labels, request)
    ids = ids or numbered(len(source))
    taken = {at for at in (target_at, id_at, batch_at, source.id_at) if at is not None}
    # A column named like a second file's labels would give the answers away.
    if labels is not None and labels.name and not source.is_numbered and source.find(labels.name):
        taken.update(source.find(labels.name))
        if folded(labels.name) not in map(folded, request.drop):
            warn(f"Column {labels.name!r} of {request.path} is ignored: the labels are in {path}.")
    batches = None if batch is None else read_batches(batch)
    X = read_features(source, taken, ids)
    return Table(X, y, ids, None if labels is None else labels.cells, batches)
