"""Reads Weka's ARFF, dense or sparse, through liac-arff."""

import re
from collections.abc import Iterator

import arff
import numpy as np

from fewlabel._io.readers.cells import cleaned, packed
from fewlabel._io.readers.grid import Grid
from fewlabel._io.readers.limits import TooLargeError, check_bytes, check_shape
from fewlabel._io.readers.request import Request
from fewlabel._io.readers.sparse_grid import SparseGrid
from fewlabel._io.readers.streams import InputFile

# These are read as text, as in a CSV file: liac-arff refuses dates and cuts 1.5 to an integer.
_PLAIN_ATTRIBUTE = re.compile(
    r"""\s*@attribute\s+('.*?'|".*?"|[^\s'"]+)\s+(?:integer|real|numeric|date)\b[^{}]*""",
    re.IGNORECASE,
)
_DECLARATION = re.compile(r"\s*(@\w+)\s+")


def read(file: InputFile, request: Request) -> Grid | SparseGrid:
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
    is_sparse = all(line.lstrip()[:1] in "{@%" for line in lines)
    check_shape(request.path, len(lines) - n_attributes, n_attributes, 0 if is_sparse else None)
    rows, positions, ends = [], [], []
    size = n_stored = 0
    try:
        content = arff.load(followed(), return_type=arff.LOD_GEN if is_sparse else arff.DENSE_GEN)
        # A cell that a sparse row omits holds its attribute's first value, or 0.
        firsts = [kind[0] if isinstance(kind, list) else None for _, kind in content["attributes"]]
        defaults = ["0" if first is None else first for first in firsts]
        implied = sum(len(first) for first in firsts if first) if is_sparse else 0
        for values in content["data"]:
            if is_sparse:
                positions.append(np.fromiter(values, np.int32))
                check_shape(request.path, 0, 0, n_stored := n_stored + len(values))
            cells = values.values() if is_sparse else values
            rows.append(packed([cell or "" for cell in cells]))
            ends.append(number)
            check_bytes(request.path, size := size + len(rows[-1]) + implied)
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
    if not rows:
        raise ValueError(f"{request.path} has a header but no rows.")
    names, kinds = zip(*content["attributes"], strict=True)
    header = list(map(cleaned, names))
    grid = (
        SparseGrid(request, header, rows=rows, positions=positions, lines=ends, defaults=defaults)
        if is_sparse
        else Grid(request, header, rows=rows, lines=ends)
    )
    grid.categorical = {at for at, kind in enumerate(kinds) if isinstance(kind, list)}
    if request.features is None:  # Beside labels from a second file, it would give them away.
        last = len(names) - 1
        grid.target_at = next(iter(grid.find("class")), last if last in grid.categorical else None)
    return grid
