"""What the text of one cell means, and how a row of cells is kept."""

import re
from unicodedata import normalize

MISSING = frozenset(
    {"", "?", "\N{FULLWIDTH QUESTION MARK}", "na", "n/a", "#n/a", "nan", "null", "<na>"}
)
# A row is kept as one string, since a string for each cell would take several times the memory.
JOINT = "\x1f"  # Python counts it as white space, so stripping a row drops its empty cells.
Row = tuple[int, str]  # The line on which it ends, and its cells.

_WHOLE_NUMBER = re.compile(r"\+?(-?\d+)[.,]0+|\+(\d+)")
# Such as #DIV/0! and #SPILL!, in any language. #N/A marks a gap.
_SPREADSHEET_ERROR = re.compile(r"#[^\W\d_a-z][^\sa-z]+[!?]|#GETTING_DATA|Err:\d{3}")
_INVISIBLE = re.compile("[\u200b\u200e\u200f\u2060\ufeff]")
_NUMBER = re.compile(r"[+\-\N{MINUS SIGN}]?[.,]?\d[\d.,]*([eE][+-]?\d+)?")


def packed(cells: list[str]) -> str:
    if (row := JOINT.join(cells)).count(JOINT) < len(cells):
        return row
    return JOINT.join(cell.replace(JOINT, " ") for cell in cells)


def split(row: str) -> list[str]:
    return list(map(str.strip, row.split(JOINT)))


def extent(row: str) -> int:
    """Count the cells up to the last filled one."""
    return filled.count(JOINT) + 1 if (filled := row.rstrip()) else 0


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in MISSING


def is_error(cell: str) -> bool:
    return _SPREADSHEET_ERROR.fullmatch(cell) is not None


def formula_error(what: str, place: str, cell: str) -> ValueError:
    return ValueError(f"The {what} on {place} is {cell}. Mend its formula.")


def as_text(value: object) -> str:
    if isinstance(value, float):
        return "" if value != value else repr(value).removesuffix(".0")
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def cleaned(text: str) -> str:
    """Undo what editors do to a name: stray spaces, line breaks and decomposed accents."""
    return " ".join((text if text.isascii() else normalize("NFC", visible(text))).split())


def visible(text: str) -> str:
    return _INVISIBLE.sub("", text)


def tidied(text: str) -> str:
    """Clean a class, a category or an id, which a spreadsheet may also turn from 1 into 1.0."""
    number = _WHOLE_NUMBER.fullmatch(name := cleaned(text))
    return (number[1] or number[2]) if number else name


def folded(name: str) -> str:
    return cleaned(name).casefold()


def gist(name: str) -> str:
    """Return what two typings of one class or category have in common."""
    name = normalize("NFKC", name).casefold().removesuffix(".")
    return name.lstrip("0") if name.isdecimal() else name


def looks_numeric(cell: str) -> bool:
    """Tell whether the cell is a number under either decimal mark."""
    return _NUMBER.fullmatch(cell) is not None
