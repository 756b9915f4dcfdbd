"""Refuses a table whose rows are plainly not samples."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from fewlabel._base.messages import refusal
from fewlabel._base.types import Ints
from fewlabel._io.cells import is_missing, looks_numeric
from fewlabel._io.headings import heads_features, heads_samples
from fewlabel._io.raw.source import Column, Source

_ENSEMBL = re.compile(r"ENS[A-Z]*[GT]\d{11}.*")
_ACCESSION = re.compile(r"(.*[_:])?[ACGT]{12,}([-._].*)?|(GSM|[SED]RR)\d+.*|TCGA.\w\w.\w{4}.*")
_FIRST_NAMES = 20
_FEWEST_LINES, _FEWEST_FEATURES = 12, 5
_MOST_COLUMNS, _MOST_UNNAMED_COLUMNS = 200, 12


def refuse_features_as_rows(source: Source) -> None:
    """Only for a table without labels, which would otherwise show which way it lies."""
    request, first = source.request, source.own_ids or Column(source, 0)
    if source.rows_are or request.features_in_rows or request.id_column or source.is_numbered:
        return
    rows, columns = first.read().cells[:_FIRST_NAMES], source.header[-_FIRST_NAMES:]
    are_names = len(set(rows)) == len(rows) and not all(map(looks_numeric, rows))
    if (
        (are_names and heads_features(first.name) and not source.is_assay)
        or all(map(_ENSEMBL.fullmatch, rows))
        or (len(columns[-1]) < 60 and all(map(_ACCESSION.fullmatch, columns[1:] or columns)))
    ):
        raise refusal(
            "The rows of {} seem to be features, such as {!r}. {} If the rows are samples, give "
            "their names a heading, and pass that to {id_column}.",
            *(request.path, rows[0][:40], source.advice_to_turn()),
        )


def refuse_long_form(source: Source, ids: Column | None, taken: Collection[int]) -> None:
    """There, one column names the sample and another the feature, and each pair comes once."""
    request, header = source.request, source.header
    is_wide = len(header) > _MOST_COLUMNS or source.is_assay or request.features_in_rows
    if is_wide or len(source) < _FEWEST_LINES:
        return
    declared = {at for name in (*request.categorical, *request.drop) for at in source.find(name)}
    free = source.used_columns({*taken, *declared})
    cells = dict(zip(free, next(source.cells(free)), strict=True)) if free else {}
    numeric = [at for at, cell in cells.items() if is_missing(cell) or looks_numeric(cell.strip())]
    features = [at for at in free if heads_features(header[at])]
    samples = [Column(source, at) for at in free if header[at] and heads_samples(header[at])]
    if len(header) <= _MOST_UNNAMED_COLUMNS and request.group is None:
        words = [at for at in free if at not in numeric]
        features, samples = features + words, samples + [Column(source, at) for at in words]
    for sample in ([ids] if ids else samples) if numeric and features else ():
        rows = _codes(sample)
        for at in features if 2 * (rows.max() + 1) <= len(rows) else ():
            if _are_crossed(rows, Column(source, at), [each for each in numeric if each != at]):
                raise refusal(
                    "{} is in the long form, with a line for each {!r} and {!r}. Pivot it, so that "
                    "each sample has one row and each feature one column. If each line really is "
                    "a sample, pass {!r} to {group} and {!r} to {categorical}.",
                    *(request.path, sample.name, header[at], sample.name, header[at]),
                )


def _codes(column: Column) -> Ints:
    return pd.factorize(np.array(column.source.texts(column.at), dtype=object))[0]


def _are_crossed(rows: Ints, feature: Column, numeric: list[int]) -> bool:
    columns = _codes(feature)
    n_columns = columns.max() + 1
    is_once = len(np.unique(rows * n_columns + columns)) >= 0.9 * len(rows)
    if not (is_once and 1 < n_columns <= len(rows) / 1.5):
        return False
    if heads_features(feature.name):
        return True
    # Visits are crossed with patients too, but have several measurements each.
    values = pd.DataFrame(feature.source.numbers(numeric))
    varies = [values.groupby(codes).nunique().max() > 1 for codes in (rows, columns)]
    return n_columns >= _FEWEST_FEATURES and (varies[0] & varies[1]).sum() == 1
