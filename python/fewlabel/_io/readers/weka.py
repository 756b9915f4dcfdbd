"""Reads Weka's ARFF, dense or sparse, through liac-arff."""

import re
from collections.abc import Iterator

import arff

from fewlabel._io.readers.cells import cleaned, packed
from fewlabel._io.readers.grid import Grid
from fewlabel._io.readers.limits import TooLargeError, check_bytes, check_shape
from fewlabel._io.readers.request import Request
from fewlabel._io.readers.streams import InputFile

# These are read as text, as in a CSV file: liac-arff refuses dates and cuts 1.5 to an integer.
_PLAIN_ATTRIBUTE = re.compile(
    r"""\s*@attribute\s+('.*?'|".*?"|[^\s'"]+)\s+(?:integer|real|numeric|date)\b[^{}]*""",
    re.IGNORECASE,
)
_DECLARATION = re.compile(r"\s*(@\w+)\s+")


def read(file: InputFile, request: Request) -> Grid:
    lines, number = list(file.lines), 0

    def followed() -> Iterator[str]:
        nonlocal number
        for line in lines:
            number += 1
            if plain := _PLAIN_ATTRIBUTE.fullmatch(line):
                yield f"@attribute {plain[1]} string"
            elif keyword := _DECLARATION.match(line):  # liac-arff wants a space here, not a tab.
                yield f"{keyword[1]} {line[keyword.end() :]}".strip()
            else:
                yield line

    n_attributes = sum(line.lstrip()[:10].lower() == "@attribute" for line in lines)
    check_shape(request.path, len(lines) - n_attributes, n_attributes)
    grid = Grid(request, [], rows=[], lines=[])
    size = 0
    try:
        content = arff.load(followed(), return_type=arff.DENSE_GEN)
        for values in content["data"]:
            grid.rows.append(packed([value or "" for value in values]))
            grid.lines.append(number)
            size += len(grid.rows[-1])  # A sparse row repeats each attribute's first value.
            check_bytes(request.path, size)
    except TooLargeError:
        raise
    except (arff.ArffException, ValueError, IndexError, TypeError) as error:
        causes = {
            arff.BadNominalValue: "holds a value that its @attribute does not list",
            arff.BadDataFormat: "does not have one value for each @attribute",
            arff.BadAttributeName: "repeats the name of an @attribute",
        }
        cause = causes.get(type(error), "is not valid ARFF, or the file ends too soon")
        raise ValueError(f"Line {number} of {request.path} {cause}. Mend it.") from None
    if not grid.rows:
        raise ValueError(f"{request.path} has a header but no rows.")
    names, kinds = zip(*content["attributes"], strict=True)
    grid.header = list(map(cleaned, names))
    grid.categorical = {at for at, kind in enumerate(kinds) if isinstance(kind, list)}
    if request.features is None:  # Beside labels from a second file, it would give them away.
        last = len(names) - 1
        grid.target_at = next(iter(grid.find("class")), last if last in grid.categorical else None)
    return grid
