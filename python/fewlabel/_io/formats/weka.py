"""Reads Weka's ARFF, dense or sparse, and cuts its lines into words as Weka does.

liac-arff and SciPy refuse much that Weka reads, such as tabs, comments after a row, and weights.
"""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np

from fewlabel._io.cells import cleaned, packed
from fewlabel._io.errors import warn
from fewlabel._io.formats.streams import InputFile
from fewlabel._io.limits import check_bytes, check_shape
from fewlabel._io.raw.grid import Grid
from fewlabel._io.raw.sparse_grid import SparseGrid
from fewlabel._io.request import Request

# A comment, quoted text, a bare word, a brace or a stray quote, or nothing between commas.
_WORD = re.compile(
    r"""%.*|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^\s,{}%'"]+|[{}'"]|(?:^|(?<=,))\s*(?=,|$)""",
    re.ASCII,
)
_NOT_PLAIN = re.compile(r"""[\s{}%'"]""")
_ESCAPE = re.compile(r"\\([0-7]{3}|.)")
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r"}
_TYPES = ("numeric", "integer", "real", "string", "date")
_Attributes = dict[str, dict[str, None]]  # By name, the values in order if it is nominal.


class _LineError(Exception):
    pass


def read(file: InputFile, request: Request) -> Grid | SparseGrid:
    path, lines, number = request.path, list(file.lines), 0
    n_attributes = sum(line.lstrip()[:10].lower() == "@attribute" for line in lines)
    is_sparse = all(line.lstrip()[:1] in "{@%" for line in lines)
    check_shape(path, len(lines) - n_attributes, n_attributes, 0 if is_sparse else None)

    def filled_lines() -> Iterator[list[str]]:
        nonlocal number
        for line in lines:
            number += 1
            if any(words := _words(line.strip())):
                yield words

    rows, positions, ends, weights = [], [], [], set()
    size = n_stored = 0
    try:
        attributes = _attributes(remaining := filled_lines())
        nominal = {at: values for at, values in enumerate(attributes.values()) if values}
        # A cell that a sparse row omits holds its attribute's first value, or 0.
        defaults = [next(iter(values), "0") for values in attributes.values()]
        implied = sum(len(defaults[at]) for at in nominal) if is_sparse else 0
        for words in remaining:
            if len(words) > 3 and (words[-3], words[-1]) == ("{", "}"):
                weights.add(words[-2])
                del words[-3:]
            cells = _cells(words, len(defaults))
            if any(cells[at] and cells[at] not in nominal[at] for at in nominal.keys() & cells):
                raise _LineError("holds a value that its @attribute does not list")
            if is_sparse:
                positions.append(np.fromiter(cells, np.int32))
                check_shape(path, 0, 0, n_stored := n_stored + len(cells))
            elif words[0] == "{":
                cells = dict(enumerate(defaults)) | cells
            rows.append(packed(list(cells.values())))
            ends.append(number)
            check_bytes(path, size := size + len(rows[-1]) + implied)
    except _LineError as cause:
        raise ValueError(f"Line {number} of {path} {cause}. Mend it.") from None
    if not rows:
        raise ValueError(f"{path} has a header but no rows.")
    if weights - {"1", "1.0"}:
        warn(f"The rows of {path} have weights, which are not used. Every row counts alike.")
    header = list(map(cleaned, attributes))
    grid = (
        SparseGrid(request, header, rows=rows, positions=positions, lines=ends, defaults=defaults)
        if is_sparse
        else Grid(request, header, rows=rows, lines=ends)
    )
    grid.categorical, grid.literal, grid.rows_are = set(nominal), set(nominal), "samples"
    if request.features is None:  # Beside labels from a second file, it would give them away.
        last = len(header) - 1
        grid.target_at = next(iter(grid.find("class")), last if last in nominal else None)
    return grid


def _words(line: str) -> list[str]:
    if not _NOT_PLAIN.search(line):
        return line.split(",")
    words = [word.strip() for word in _WORD.findall(line) if word[:1] != "%"]
    if "'" in words or '"' in words:
        raise _LineError("has a quote that is not closed")
    return words


def _value(word: str) -> str:
    def character(match: re.Match[str]) -> str:
        return chr(int(match[1], 8)) if match[1][1:] else _CONTROLS.get(match[1], match[1])

    if word[:1] in ("'", '"'):
        return _ESCAPE.sub(character, word[1:-1])
    return "" if word == "?" else word


def _attributes(lines: Iterator[list[str]]) -> _Attributes:
    """Read the lines up to @data."""
    attributes: _Attributes = {}
    for keyword, *words in lines:
        if keyword.lower() == "@data" and attributes:
            return attributes
        if keyword.lower() != "@attribute":
            continue
        match words:
            case [name, "{", *values, "}"] if any(values):
                listed = dict.fromkeys(map(_value, filter(None, values)))
            case [name, kind, *_] if kind.lower().startswith(_TYPES):
                listed = {}
            case _:
                raise _LineError("needs a name, and then numeric, string, date or values in braces")
        if attributes.setdefault(_value(name), listed) is not listed:
            raise _LineError("repeats the name of an @attribute")
    raise _LineError("is not valid ARFF, or the file ends too soon")


def _cells(words: list[str], width: int) -> dict[int, str]:
    if words[0] != "{":
        if len(words) < width or any(words[width:]) or "{" in words or "}" in words:
            raise _LineError("does not have one value for each @attribute")
        return dict(enumerate(map(_value, islice(words, width))))
    indices, values = words[1:-1:2], words[2:-1:2]
    places = [int(index) for index in indices if index.isdecimal() and len(index) < 10]
    cells = dict(zip(places, map(_value, values), strict=False))
    if words[-1] != "}" or 2 * len(cells) != len(words) - 2 or max(cells, default=0) >= width:
        raise _LineError("is not a list of attributes' numbers and values, such as {0 1.5, 3 a}")
    return cells
