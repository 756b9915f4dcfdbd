"""Checks the classes that a user types, so that the file of answers reads back the same."""

from collections.abc import Set

from fewlabel._auto.hints import named_sets
from fewlabel._io import cells
from fewlabel._report.run import NextRound


def checked_names(typed: list[str], known: Set[str], file: NextRound) -> list[str]:
    names: list[str] = []
    for name in (text if text in known else cells.tidied(text) for text in typed):
        if name not in known:
            _check_new(name, {*known, *names} - {name}, file)
        names.append(name)
    return names


def _check_new(name: str, others: Set[str], file: NextRound) -> None:
    if not name or name.lower() in file.blanks or cells.is_error(name):
        raise ValueError(f'"{name}" cannot name a class, since it reads as a blank.')
    if file.separator in name and not file.separator.isalpha():
        raise ValueError(f'A class cannot hold "{file.separator}", which parts candidates.')
    for other in others:
        if any(gist(name) == gist(other) for gist in (cells.gist, named_sets.gist)):
            raise ValueError(
                f'"{name}" differs from "{other}" only in how it is typed. Choose that class, or '
                "a name that differs more."
            )
