"""Reads a sheet of an .ods workbook.

odfpy holds the whole document as objects. python-calamine gives error cells as empty, and spells
out repeated rows before any limit can be checked.
"""

from collections.abc import Iterator
from functools import partial
from itertools import chain, repeat
from xml.etree.ElementTree import Element, iterparse

from fewlabel._io.readers import limits
from fewlabel._io.readers.cells import is_error
from fewlabel._io.readers.grid import Grid
from fewlabel._io.readers.request import Request
from fewlabel._io.readers.streams import InputFile, reported_as_damage
from fewlabel._io.readers.workbook import (
    Gaps,
    Sheet,
    cell_name,
    cell_text,
    open_workbook,
    read_workbook,
)

_KIND = "an .ods workbook without a password"
_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "style", "table", "text")
)
_Runs = list[tuple[str, int]]  # A row's cells, each with the number of times that it is repeated.


def read(file: InputFile, request: Request) -> Grid:
    archive = open_workbook(file.content(), file.path, _KIND)
    parsing = partial(reported_as_damage, file.path, _KIND)
    sheets, hidden, gaps, line = [], set(), Gaps(), 1
    rows: list[tuple[_Runs, int]] = []
    with parsing(), archive.open("content.xml") as xml:
        for _, node in iterparse(xml):
            if node.tag == f"{_TABLE}table-row":
                count = _count(node, "rows-repeated")
                rows.append((_runs(node, line, gaps, request), count))
                line += count
                node.clear()
            elif node.tag == f"{_TABLE}table":
                is_visible = node.get(f"{_TABLE}style-name") not in hidden
                spelt, found = partial(_spelt_out, rows, request), partial(Gaps, **vars(gaps))
                sheets.append(Sheet(node.get(f"{_TABLE}name", ""), is_visible, spelt, found))
                rows, gaps, line = [], Gaps(), 1
            elif node.tag == f"{_STYLE}style" and any(
                part.get(f"{_TABLE}display") == "false" for part in node
            ):
                hidden.add(node.get(f"{_STYLE}name"))
    return read_workbook(sheets, request, parsing)


def _count(node: Element, what: str) -> int:
    return max(int(node.get(f"{_TABLE}number-{what}", "1")), 1)


def _runs(row: Element, line: int, gaps: Gaps, request: Request) -> _Runs:
    runs, column = [], 1
    for cell in row:
        runs.append((text := _text(cell, request), _count(cell, "columns-repeated")))
        if cell.get(f"{_TABLE}formula") and not text and not len(cell):
            gaps.formulas.append(cell_name(line, column))
        height, width = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
        if height * width > 1:
            corner = cell_name(last := line + height - 1, column + width - 1)
            gaps.merged.append((line, last, f"{cell_name(line, column)}:{corner}"))
        column += runs[-1][1]
    while runs and not runs[-1][0]:
        runs.pop()
    return runs


def _text(cell: Element, request: Request) -> str:
    shown = "\n".join(map(_paragraph, cell.findall(f"{_TEXT}p")))
    if is_error(shown) or shown == "#N/A":  # It may be saved with the value 0.
        return shown
    if (number := cell.get(f"{_OFFICE}value")) and cell.get(f"{_OFFICE}value-type") != "boolean":
        return cell_text(float(number), "0" * len(shown) * shown.isdecimal(), request)
    if date := cell.get(f"{_OFFICE}date-value"):
        return date.replace("T", " ").removesuffix(" 00:00:00")
    return cell.get(f"{_OFFICE}boolean-value", "").upper() or shown


def _paragraph(node: Element) -> str:
    if node.tag in (f"{_TEXT}s", f"{_TEXT}tab", f"{_TEXT}line-break"):
        return " "
    return (node.text or "") + "".join(_paragraph(part) + (part.tail or "") for part in node)


def _spelt_out(rows: list[tuple[_Runs, int]], request: Request) -> Iterator[list[str]]:
    end = max((at + 1 for at, (runs, _) in enumerate(rows) if runs), default=0)
    for runs, count in rows[:end]:  # A million empty rows may follow.
        limits.check_shape(request.path, count, sum(times for _, times in runs))
        yield from repeat(list(chain.from_iterable(repeat(*run) for run in runs)), count)
