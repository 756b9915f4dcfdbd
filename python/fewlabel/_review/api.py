"""``review``."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fewlabel._auto.labelling.policy import Policy
from fewlabel._auto.loop import LabellingLoop, policy_of
from fewlabel._base.labels import LIKE_BLANK, SEPARATOR
from fewlabel._io.cells import as_text, numbered
from fewlabel._io.output import check_folder
from fewlabel._io.table.extras import Embedding
from fewlabel._io.table.labels import blank_markers
from fewlabel._io.table.report_labels import CHOSEN, ROW
from fewlabel._report.run import NextRound
from fewlabel._results.folder import output_names, refuse_stale_workbook
from fewlabel._review.answers_file import spelt
from fewlabel._review.job import Job
from fewlabel._review.pictures import ImageFiles, read_shape
from fewlabel._review.running import reserved, run_review
from fewlabel._review.store import ANSWERS


def review(
    loop: LabellingLoop,
    out: str | os.PathLike[str] = "review",
    *,
    show: Any = None,
    images: Any = None,
    image_shape: Any = None,
    embedding: Any = None,
    port: int = 0,
    browser: bool = True,
) -> None:
    """Answer a loop's questions in a page of your browser, with the evidence and a map.

    It prints the page's address, and returns when you press Finish there or interrupt it. The loop
    then has your answers and hints. The page is served to this machine alone.

    Parameters
    ----------
    loop : LabellingLoop
    out : str or path, default="review"
        The folder for your answers and the results. If it holds a review of the same table, that
        one goes on, even with a new loop.
    show : DataFrame, Series or dict of columns, optional
        Notes to show beside each row, in the order of the rows. They can also colour the map.
    images : list of paths, optional
        Each row's picture.
    image_shape : tuple of int, optional
        The height and width of a picture whose pixels are the features. Add 3 for colours.
    embedding : array-like of shape (n_rows, 2), optional
        Each row's place on the map, such as ``adata.obsm["X_umap"]``. The default is t-SNE.
    port : int, default=0
        With 0, a free one is taken.
    browser : bool, default=True
        Whether to open the page.

    Examples
    --------
    >>> import fewlabel as fl
    >>> from sklearn.datasets import load_digits
    >>> loop = fl.LabellingLoop(load_digits().data)
    >>> fl.review(loop, "digits", image_shape=(8, 8))  # doctest: +SKIP
    """
    job = job_of(loop, Path(out), show, images, image_shape, embedding)
    with reserved(job.folder, port) as server:
        run_review(loop, job, server, browser, print)


def job_of(
    loop: LabellingLoop, folder: Path, show: Any, images: Any, image_shape: Any, embedding: Any
) -> Job:
    if not isinstance(loop, LabellingLoop):
        raise ValueError(f"review takes LabellingLoop(X), and got a {type(loop).__name__}.")
    if images is not None and image_shape is not None:
        raise ValueError("Give images or image_shape, and not both.")
    check_folder(folder, [*output_names(), ANSWERS], [])
    refuse_stale_workbook(folder, excel=False)
    policy = policy_of(loop)
    index, n_rows = policy.setup.index, len(policy.setup.subjects)
    index = pd.RangeIndex(n_rows) if index is None else index
    has_ids = not index.equals(pd.RangeIndex(n_rows))
    shown = {str(name): _cells(column, index, "show") for name, column in _columns(show).items()}
    batch = policy.setup.given.labels.batch
    # Files count their rows from 1, as the command line does.
    positions = {} if has_ids else {"Position in X": list(map(str, range(n_rows)))}
    return Job(
        folder=folder,
        source="a table in Python",
        command=[],
        ids=list(map(str, index)) if has_ids else numbered(n_rows),
        labels=_labels_of(policy, str(index.name or "id")),
        shown=shown | positions,
        mapped=shown | ({} if batch is None else {"Batch": batch.tolist()}),
        embedding=None if embedding is None else _embedding(embedding, n_rows),
        images=None if images is None else ImageFiles.of(_cells(images, index, "images"), Path()),
        image_shape=None if image_shape is None else read_shape(image_shape),
    )


def _labels_of(policy: Policy, id_name: str) -> NextRound:
    given = spelt(policy.progress.answers, SEPARATOR)
    ways = np.where(policy.progress.targeted, "suggested", "given")
    return NextRound(
        header=[ROW, id_name, "fewlabel_label", CHOSEN],
        separator=SEPARATOR,
        given=given,
        chosen=np.where(policy.progress.answers.held.any(axis=1), ways, "").tolist(),
        carried=[],
        arguments=[],
        blanks=sorted({*blank_markers(None), *LIKE_BLANK}),
    )


def _columns(show: Any) -> Any:
    if isinstance(show, pd.Series):
        return {show.name or "Note": show}
    if not isinstance(show, pd.DataFrame | Mapping | None):
        raise ValueError("show takes the columns themselves, as in show=obs[['age', 'notes']].")
    return {} if show is None else show


def _cells(column: Any, index: pd.Index, name: str) -> list[str]:
    """Evidence beside the wrong row would make a wrong answer."""
    if np.ndim(column) != 1 or len(column) != len(index):
        raise ValueError(f"{name} needs a value for each of the {len(index):,} rows.")
    if isinstance(column, pd.Series):
        own, plain = column.index.map(str), pd.RangeIndex(len(index))
        if not (own.equals(index.map(str)) or column.index.equals(plain)) and (
            not index.equals(plain) or column.index.sort_values().equals(plain)
        ):
            raise ValueError(
                f"The index of {name} names other rows than that of X, or these in another order. "
                "Take .loc[X.index] of it. If the order is right, pass its values."
            )
    return ["" if pd.isna(cell) is True else as_text(cell) for cell in pd.Series(column).tolist()]


def _embedding(embedding: Any, n_rows: int) -> Embedding:
    places = np.asarray(embedding, dtype=float)
    is_whole = places.ndim == 2 and len(places) == n_rows and np.isfinite(places[:, :2]).all()
    if not is_whole or places.shape[1] < 2:
        raise ValueError(f"embedding needs two numbers for each of the {n_rows:,} rows.")
    return Embedding("the embedding that you gave", places[:, :2])
