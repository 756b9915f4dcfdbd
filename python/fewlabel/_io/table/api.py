"""``read_table``."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import numpy as np

from fewlabel._io.request import Request
from fewlabel._io.table.read import Table, read_request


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
    encoding: str | None = None,
    decimal: str | None = None,
    unlabeled: str | None = None,
    separator: str = "|",
) -> Table:
    """Read features, labels and ids from a file.

    Parameters
    ----------
    path : str or path
        CSV, TSV, a workbook, Parquet, Feather, ``.h5ad``, ``.zarr``, a 10x folder or ``.h5``,
        ``.mtx``, a GEO series matrix, GCT, BIOM, FCS, ARFF, libsvm, ``.mat`` or ``.npz``. A file
        may be gzipped.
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
        Each row is a feature, named in the first column, and the header holds the ids. In an
        AnnData, the features are in ``obs``.
    sheet : str, optional
        The workbook's sheet. The default is the first that holds the named columns.
    layer : str, optional
        The layer of an ``.h5ad`` file, or "raw", to read in place of its ``X``.
    encoding : str, optional
        The encoding of the text files. The default is UTF-8, or UTF-16 after its byte-order mark.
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
            A sparse ``.h5ad``, BIOM, 10x or ``.mtx`` file gives columns of ``SparseDtype``, as
            does any sparse file that is too large to be dense.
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
