"""Finds in a workbook's XML what calamine does not tell, and what would pass for 0 or a gap."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from io import BytesIO
from itertools import product
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from fewlabel._io.cells import is_error
from fewlabel._io.limits import MAX_WORKBOOK_CELLS

Place = tuple[int, int]  # A row and a column, from 0.
_OFFICE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "table", "text")
)


@dataclass
class Markup:
    uncalculated: list[str] = field(default_factory=list)  # Formulas without a result.
    merged: list[tuple[Place, Place]] = field(default_factory=list)
    # By row and column, what a cell shows where calamine gives another value, such as 7 for 007.
    shown: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))


def cell_name(row: int, column: int) -> str:
    """Return B3 for row 2 and column 1."""
    letters, column = "", column + 1
    while column:
        column, letter = divmod(column - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return f"{letters}{row + 1}"


def _place(name: str) -> Place:
    letters = name.rstrip("0123456789")
    column = sum((ord(letter) - 64) * 26**at for at, letter in enumerate(reversed(letters)))
    return int(name[len(letters) :]) - 1, column - 1


def excel_markup(archive: ZipFile, title: str) -> Markup:
    book, markup = fromstring(archive.read("xl/workbook.xml")), Markup()
    sheet = next(each for each in book.iterfind(".//{*}sheet") if each.get("name") == title)
    link = next(value for key, value in sheet.items() if key.endswith("}id"))
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    part = next(each.get("Target", "") for each in links if each.get("Id") == link)
    xml = archive.read(part[1:] if part.startswith("/") else f"xl/{part}")
    # Programs that cannot calculate, such as XlsxWriter, save 0 and ask for a recalculation.
    is_stale = any(each.get("fullCalcOnLoad") in ("1", "true") for each in book)
    widths = _padded_styles(archive)
    for _, node in iterparse(BytesIO(xml)) if widths or re.search(rb"[/:]f>", xml) else ():
        if node.tag.endswith("}c"):
            result, is_number = node.findtext("{*}v") or "", node.get("t", "n") == "n"
            is_unsaved = (is_number and not result) or (is_stale and result in ("", "0"))
            if is_unsaved and node.find("{*}f") is not None:
                markup.uncalculated.append(node.get("r", "?"))
            elif is_number and result.isdecimal() and node.get("s") in widths and node.get("r"):
                row, column = _place(node.attrib["r"])
                markup.shown[row][column] = result.zfill(widths[node.attrib["s"]])
        elif node.tag.endswith("}row"):
            node.clear()
    return markup


def _padded_styles(archive: ZipFile) -> dict[str, int]:
    """Return the styles that show 7 as 007, each with its width."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = fromstring(archive.read("xl/styles.xml"))
    codes = {
        each.get("numFmtId"): each.get("formatCode") for each in styles.iterfind(".//{*}numFmt")
    }
    used = (codes.get(each.get("numFmtId")) or "" for each in styles.iterfind("{*}cellXfs/*"))
    return {str(at): len(code) for at, code in enumerate(used) if re.fullmatch("00+", code)}


def open_markup(archive: ZipFile, title: str) -> Markup:
    markup, row = Markup(), 0
    for _, node in iterparse(BytesIO(archive.read("content.xml"))):
        if node.tag == f"{_TABLE}table-row":
            _note_row(node, range(row, row := row + _count(node, "rows-repeated")), markup)
            node.clear()
        elif node.tag == f"{_TABLE}table":
            if node.get(f"{_TABLE}name") == title:
                break
            markup, row = Markup(), 0
    return markup


def _paragraphs(cell: Element) -> list[str]:
    return ["".join(each.itertext()) for each in cell.findall(f"{_TEXT}p")]


def _count(node: Element, what: str) -> int:
    return max(int(node.get(f"{_TABLE}number-{what}", "1")), 1)


def _note_row(cells: Element, rows: range, markup: Markup) -> None:
    end = 0
    for cell in cells:
        columns = range(end, end := end + _count(cell, "columns-repeated"))
        first, shown = (rows[0], columns[0]), " ".join(_paragraphs(cell))
        if cell.get(f"{_TABLE}formula") and not len(cell) and not cell.get(f"{_OFFICE}value-type"):
            markup.uncalculated.append(cell_name(*first))
        height, width = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
        if height * width > 1:
            markup.merged.append((first, (rows[0] + height - 1, columns[0] + width - 1)))
        is_padded = re.fullmatch(r"0\d+", shown) and cell.get(f"{_OFFICE}value-type") == "float"
        is_untyped = shown and not cell.get(f"{_OFFICE}value-type")
        if is_padded or is_untyped or is_error(shown) or shown == "#N/A":
            if rows.stop * columns.stop > MAX_WORKBOOK_CELLS:
                raise ValueError("a cell lies beyond the limit")
            for row, column in product(rows, columns):
                markup.shown[row][column] = shown
