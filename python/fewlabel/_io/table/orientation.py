"""Turns a raw table whose rows are features, so that its rows are samples."""

from dataclasses import replace

import pandas as pd

from fewlabel._base.messages import refusal
from fewlabel._io.cells import JOINT, cleaned, numbered
from fewlabel._io.limits import check_shape
from fewlabel._io.raw.frame import Frame
from fewlabel._io.raw.grid import Grid
from fewlabel._io.raw.matrix import Matrix
from fewlabel._io.raw.source import Source
from fewlabel._io.table.samples import sample_columns

_CELLS_AT_ONCE = 200_000


def upright(source: Source) -> Source:
    request, columns = source.request, list(range(len(source.header)))
    if source.rows_are == "features" or (source.rows_are is None and request.features_in_rows):
        if isinstance(source, Matrix):
            X = source.loaded(columns).T
            turned: Source = Matrix.of(X, request, source.column_notes, source.notes, is_assay=True)
        else:
            turned = _turned(source if isinstance(source, Grid) else Grid.copy_of(source, columns))
        turned.rows_are = None if source.rows_are is None else "samples"
        source = turned
    check_shape(request.path, len(source), len(source.header), 0)
    return source


def _turned(grid: Grid) -> Grid:
    """The header names the samples, and the other columns describe the features."""
    request = grid.request
    dropped = [name for name in request.drop if request.header and grid.find(name)]
    columns = grid.used_columns({at for name in dropped for at in grid.find(name)})
    described, samples = sample_columns(grid, columns) if columns else ([], [])
    if not samples:
        raise refusal(
            "{} has no columns of samples. If it holds the measures of one sample, join all "
            "samples into one table, with a column for each. If its rows are samples, omit "
            "{features_in_rows}.",
            request.path,
        )
    if unnamed := [at for at in samples if not grid.header[at]]:
        raise ValueError(f"Column number {unnamed[0] + 1} has no name. Name it or delete it.")
    rest = sorted(set(range(len(grid.header))) - {*described, *samples})
    names = Grid.copy_of(grid, [*described, *rest]) if described else None
    notes = _notes(grid, described, samples) if request.header else None
    return Grid(
        replace(request, drop=[name for name in request.drop if name not in dropped]),
        numbered(len(grid)) if names is None else list(map(cleaned, names.texts(0))),
        is_numbered=names is None,
        notes=notes,
        column_notes=names,
        rows=_columns_as_rows(grid.rows, samples),
        lines=grid.lines,
        unit=grid.unit,
        file_columns=samples,
    )


def _notes(grid: Grid, described: list[int], samples: list[int]) -> Frame:
    ids = pd.DataFrame({grid.header[described[0]] if described else "": grid.header})
    noted = grid.column_notes if isinstance(grid.column_notes, Frame) else None
    values = ids if noted is None else pd.concat([ids, noted.values], axis=1)
    kind = Frame if noted is None else type(noted)
    return kind.of(values.iloc[samples], grid.request, id_at=0)


def _columns_as_rows(rows: list[str], columns: list[int]) -> list[str]:
    """Empty ``rows`` on the way, so that the table is never held twice."""
    step, blocks = _CELLS_AT_ONCE // (columns[-1] + 1) + 1, []
    while rows:
        cells = [row.split(JOINT) for row in rows[:step]]
        blocks.append(list(map(JOINT.join, zip(*cells, strict=True))))
        del rows[:step]
    return [JOINT.join(block[at] for block in blocks) for at in columns]
