"""Refuses a table whose rows are plainly not samples."""

import re
from collections.abc import Collection
from itertools import compress, product

import numpy as np
import pandas as pd

from fewlabel._base.messages import refusal
from fewlabel._base.types import Ints
from fewlabel._io.cells import is_missing, looks_numeric
from fewlabel._io.headings import heads_features, heads_samples
from fewlabel._io.raw.source import Column, Source

_ENSEMBL = re.compile(r"ENS[A-Z]*[GT]\d{11}.*")
_ACCESSION = re.compile(r"(.*[_:])?[ACGT]{12,}([-._].*)?|(GSM|[SED]RR)\d+.*|TCGA.\w\w.\w{4}.*")
_TIME = re.compile("visit|time|session|day|week|month|year|stage|phase", re.IGNORECASE)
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


def refuse_long_form(source: Source, known: list[Column], taken: Collection[int]) -> None:
    """There, one column names the sample and another the feature. ``known`` may be the first."""
    request, header = source.request, source.header
    is_wide = len(header) > _MOST_COLUMNS or source.is_assay or request.features_in_rows
    if is_wide or len(source) < _FEWEST_LINES:
        return
    declared = {at for name in (*request.categorical, *request.drop) for at in source.find(name)}
    free = source.used_columns({*taken, *declared})
    first_cells = map(str.strip, next(source.cells(free)))
    is_numeric = [is_missing(cell) or looks_numeric(cell) for cell in first_cells]
    numeric = list(compress(free, is_numeric))
    # In a narrow table any column of words may be either, unless the user has named the subjects.
    is_plain = len(header) <= _MOST_UNNAMED_COLUMNS and (not request.group or source.find("value"))
    words = [at for at in free if is_plain and at not in numeric and not _TIME.search(header[at])]
    features = [at for at in free if at in words or heads_features(header[at])]
    samples = [at for at in free if at in words or (header[at] and heads_samples(header[at]))]
    if not (numeric and features):
        return
    for sample, at in product([*known, *(Column(source, at) for at in samples)], features):
        if _are_crossed(sample, Column(source, at), [each for each in numeric if each != at]):
            raise refusal(
                "{0} is in the long form, with a line for each {1!r} and {2!r}. Pivot it, so that "
                "each sample has one row and each feature one column. If each line really is a "
                "sample, pass {1!r} to {group} and {2!r} to {categorical}.",
                *(request.path, sample.name, header[at]),
            )


def _codes(column: Column) -> Ints:
    return pd.factorize(np.array(column.source.texts(column.at), dtype=object))[0]


def _are_crossed(sample: Column, feature: Column, numeric: list[int]) -> bool:
    if 2 * ((rows := _codes(sample)).max() + 1) > len(rows):
        return False
    n_columns = (columns := _codes(feature)).max() + 1
    n_pairs = len(np.unique(rows * n_columns + columns))
    is_named, is_once = heads_features(feature.name), n_pairs >= 0.9 * len(rows)
    if n_pairs < 1.5 * max(rows.max() + 1, n_columns) or not (is_named or is_once):
        return False
    # Visits are crossed with patients too, but have several measurements each.
    values = pd.DataFrame(feature.source.numbers(numeric))
    by_row, by_column = (values.groupby(codes).nunique().max() > 1 for codes in (rows, columns))
    has_one_value, are_many = (by_row & by_column).sum() == 1, n_columns >= _FEWEST_FEATURES
    return sum(map(bool, [is_named, has_one_value, are_many and is_once])) >= 2
