"""Finds the header among a file's first rows, below any title."""

from collections.abc import Iterator
from itertools import chain, islice, pairwise

from fewlabel._base.messages import refusal
from fewlabel._io.cells import JOINT, Row, extent, folded, is_missing, looks_numeric, split
from fewlabel._io.formats.streams import SEARCHED_ROWS
from fewlabel._io.headings import heads_features
from fewlabel._io.request import Request


def below_title(rows: Iterator[Row], request: Request, unit: str) -> Iterator[Row]:
    """Return the rows from the first that belongs to the table."""
    if not (head := list(islice((row for row in rows if extent(row[1])), SEARCHED_ROWS))):
        return rows
    first = _header(head, request, unit) if request.header else _first_sample(head)
    return chain(head[first:], rows)


def count_names(row: str, request: Request) -> int:
    """Count the user's names among a row's cells. Numbers may be data, so none counts."""
    names = {folded(name) for name in request.known_names if not looks_numeric(name)}
    whole = row.casefold() if row.isascii() else folded(row)
    if not any(name.partition(" ")[0] in whole for name in names):  # Spares splitting most rows.
        return 0
    return len(names.intersection(map(folded, split(row))))


def _holds_numbers(row: str) -> bool:
    return any(map(looks_numeric, split(row)))


def _first_sample(head: list[Row]) -> int:
    """Go by width, since a first sample with many gaps must not pass for a title."""
    widths = [row.count(JOINT) + 1 for _, row in head]
    wide = next(at for at, width in enumerate(widths) if 2 * width > max(widths))
    return next((at for at in range(wide) if _holds_numbers(head[at][1])), wide)


def _header(head: list[Row], request: Request, unit: str) -> int:
    """Return the longest row with a known name, or else the first that is too full for a title."""
    rows = [row for _, row in head]
    filled = [sum(map(bool, split(row))) for row in rows]
    n_comments = next((at for at, row in enumerate(rows) if not row.startswith("#")), 0)
    # As cBioPortal writes them, each with a cell for every column.
    if n_comments > 1 and filled[0] == filled[n_comments] and not _holds_numbers(rows[n_comments]):
        return n_comments
    first_full = next(at for at, count in enumerate(filled) if 2 * count > max(filled))
    eligible = [at for at, count in enumerate(filled) if count > 1 or max(filled) == 1]
    eligible.sort(key=lambda at: -extent(rows[at]))
    named = (at for at in eligible if count_names(rows[at], request))
    if (at := next(named, None)) is not None:
        if at <= first_full:
            return at
        # Neither a class given as the target by mistake, nor a row of ids or labels, is the header.
        repeats = 2 * len(set(split(rows[at]))) < len(set(split(rows[first_full])))
        if not (
            request.features_in_rows or repeats or _holds_numbers(rows[at]) or next(named, 0) > at
        ):
            return at
    if first_full and max(filled) == 2:  # There may be one named column, beside row names.
        name, value, *_ = split(rows[first_full])
        if name and (looks_numeric(value) or rows[first_full - 1].startswith(JOINT)):
            return first_full - 1
    cells = split(rows[first_full])
    is_listed = any(len(ids.intersection(cells)) > 1 for ids in request.sheet_columns)
    are_samples = is_listed or heads_features(cells[0])
    if _is_data(cells) and not (are_samples or request.is_for_labels):
        raise refusal(
            "{} {} of {} holds numbers where names should be. If the file has no header, pass "
            "{no_header}, and count the columns from 1. If it has one, name one of its columns "
            "with {id_column} or {target}.",
            *(unit.title(), head[first_full][0], request.path),
        )
    return first_full


def _is_data(cells: list[str]) -> bool:
    """Numbers that run in order, such as wavelengths or sample numbers, are names."""
    numbers = list(filter(looks_numeric, cells))
    n_values = len(cells) - sum(map(is_missing, cells))
    if len(numbers) < 2 or 2 * len(numbers) < n_values or not cells[0]:
        return False
    try:
        values = [float(number.replace(",", ".")) for number in numbers]
    except ValueError:
        return True
    steps = {after - before for before, after in pairwise(values)}
    counts = steps == {1} and len(values) > 2
    return not (counts or (len(values) >= 10 and (min(steps) > 0 or max(steps) < 0)))
