"""Checks the columns that sort rows into batches and subjects."""

from functools import cache

from fewlabel._base.messages import Message, refusal
from fewlabel._io.cells import cleaned, gist, is_error, is_missing
from fewlabel._io.errors import formula_error, warn
from fewlabel._io.raw.source import Column, LabelCells

# By argument: the noun, its plural, what the column gives, and what stands in where it is unknown.
WORDS = {
    "batch": ("batch", "batches", "run, site or protocol", "a name such as 'other'"),
    "group": ("subject", "subjects", "patient, animal or donor", "a name of its own"),
    "hints": ("hint", "hints", "guessed class", "a blank"),
    "show": ("note", "notes", "note", "a blank"),
}


def check_role(role: str, column: Column, target: Column | None, ids: Column | None) -> None:
    """A subject's name may serve as the id of all its rows."""
    if role != "show" and (column == target or (column == ids and role != "group")):
        raise refusal(
            "Column {!r} holds the {}, so it cannot also be {}. Name the column that gives each "
            "row's {}.",
            column.name,
            Message("labels ({target})") if column == target else Message("ids ({id_column})"),
            Message.of_option(role),
            WORDS[role][2],
        )


def read_grouping(role: str, column: LabelCells) -> list[str]:
    noun, plural, _, stand_in = WORDS[role]
    cells = list(map(cache(cleaned), column.cells))  # An unseen space must not split a batch.
    names = dict.fromkeys(cells)
    if gaps := {name for name in names if (not name if column.unlabeled else is_missing(name))}:
        first, *more = (row for row, cell in enumerate(cells) if cell in gaps)
        marker = f" ({cells[first]!r} marks a gap)" if cells[first] else ""
        others = f", and in {len(more):,} more" if more else ""
        raise ValueError(
            f"The {noun} is missing on {column.place(first)}{marker}{others}. Fill it in, with "
            f"{stand_in} if it is unknown, or delete the row if it is no sample."
        )
    if error := next(filter(is_error, names), None):
        raise formula_error(noun, column.place(cells.index(error)), error)
    spellings: dict[str, str] = {}
    for name in names:
        if (earlier := spellings.setdefault(gist(name), name)) != name:
            warn(f"{earlier!r} and {name!r} are two {plural}. If they are one, spell them alike.")
            break
    return cells
