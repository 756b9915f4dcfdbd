"""Finds and checks the name of each row's batch."""

from functools import cache

from fewlabel._io.readers.cells import cleaned, gist, is_missing
from fewlabel._io.readers.source import LabelCells, Source
from fewlabel._io.readers.suspects import warn


def batch_column(source: Source, target_at: int | None, id_at: int | None) -> int | None:
    """Return None if no batch was asked for, or it is not among the table's columns."""
    name = source.request.batch
    if name is None or source.batch is not None:
        return None
    if source.request.labels is not None and not source.find(name):
        return None  # The file of labels may hold it.
    return check_role(source, source.column(name), target_at, id_at)


def check_role(source: Source, at: int, target_at: int | None, id_at: int | None) -> int:
    for other, role in ((target_at, "labels (`target`)"), (id_at, "ids (`id_column`)")):
        if at == other:
            raise ValueError(
                f"Column {source.header[at]!r} holds the {role}, so it cannot also be `batch`. "
                "Name the column that gives each row's run, site or protocol."
            )
    return at


def read_batches(batch: LabelCells) -> list[str]:
    cells = list(map(cache(cleaned), batch.cells))  # An unseen space must not split a batch.
    names = dict.fromkeys(cells)
    if gaps := set(filter(is_missing, names)):
        first, *more = (row for row, cell in enumerate(cells) if cell in gaps)
        marker = f" ({cells[first]!r} marks a gap)" if cells[first] else ""
        others = f", and in {len(more):,} more" if more else ""
        raise ValueError(
            f"The batch is missing on {batch.place(first)}{marker}{others}. Fill it in, with a "
            "name such as 'other' if it is unknown, or delete the row if it is no sample."
        )
    spellings: dict[str, str] = {}
    for name in names:
        if (earlier := spellings.setdefault(gist(name), name)) != name:
            warn(f"{earlier!r} and {name!r} are two batches. If they are one, spell them alike.")
            break
    return cells
