"""What the text of one cell means, and how a row of cells is kept."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from unicodedata import normalize

MISSING = frozenset(
    {"", "?", "\N{FULLWIDTH QUESTION MARK}", "na", "n/a", "#n/a", "nan", "-nan", "null", "<na>"}
    # From SAS and Stata, databases, MATLAB, R's whole numbers, and the tables of TCGA.
    | {".", "\\n", "<undefined>", "<missing>", "-2147483648", "'--"}
    | {"[not available]", "[not applicable]", "[not evaluated]", "[unknown]"}
)
# A row is kept as one string, since a string for each cell would take several times the memory.
JOINT = "\x1f"  # Python counts it as white space, so stripping a row drops its empty cells.
Row = tuple[int, str]  # The line on which it ends, and its cells.
INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff"))

_WHOLE_NUMBER = re.compile(r"\+?(-?\d+)[.,]0+|\+(\d+)")
# Such as #DIV/0! and #SPILL!, in any language. #N/A marks a gap.
_SPREADSHEET_ERROR = re.compile(r"#[^\W\d_a-z][^\sa-z]+[!?]|#GETTING_DATA|Err:\d{3}")
_FRACTION = re.compile(r"[+-]?\d+[.,]\d*[1-9]\d*")
_ENSEMBL_VERSION = re.compile(r"(?<=\d{11})\.\d+")
_ESCAPE = re.compile(r"\A'(?='*[=+\-@])")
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


def as_text(value: object) -> str:
    if isinstance(value, float):
        return "" if value != value else repr(value).removesuffix(".0")
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def cleaned(text: str) -> str:
    """Undo what editors do to a name: stray spaces, line breaks and decomposed accents."""
    return " ".join(
        (text if text.isascii() else normalize("NFC", text.translate(INVISIBLE))).split()
    )


def unescaped(cell: str) -> str:
    """Take off the apostrophe that keeps a spreadsheet from running a text."""
    return _ESCAPE.sub("", cell) if cell[:1] == "'" else cell


def tidied(text: str) -> str:
    """Clean a class, a category or an id, which a spreadsheet may also turn from 1 into 1.0."""
    number = _WHOLE_NUMBER.fullmatch(name := cleaned(text))
    return (number[1] or number[2]) if number else name


def spelling_of(texts: Iterable[str]) -> Callable[[str], str]:
    """Return how to clean these classes or ids. Beside 3.1, 3.0 is a name and not the number 3."""
    names = set(map(cleaned, texts))
    # A spreadsheet that writes 3,0 does not write 4 beside it.
    is_mixed = any(map(str.isdecimal, names)) and any(name.endswith(",0") for name in names)
    return cleaned if is_mixed or any(map(_FRACTION.fullmatch, names)) else tidied


def folded(name: str) -> str:
    """Return what two names of one column share: no case, and no version of an Ensembl id."""
    name = cleaned(name).casefold()
    return _ENSEMBL_VERSION.sub("", name) if name.startswith("ens") else name


def gist(name: str) -> str:
    """Return what two typings of one class or category have in common."""
    name = normalize("NFKC", name).casefold().removesuffix(".")
    return name.lstrip("0") if name.isdecimal() else name


def looks_numeric(cell: str) -> bool:
    """Tell whether the cell is a number under either decimal mark."""
    return _NUMBER.fullmatch(cell) is not None


def numbered(count: int) -> list[str]:
    return list(map(str, range(1, count + 1)))


def distinct(
    names: Sequence[str], repeat: Callable[[str, int], str] = "{} ({})".format
) -> list[str]:
    """Number the repeats, which are common among gene symbols."""
    taken = set(names)
    seen: Counter[str] = Counter()
    result = []
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and repeat(name, seen[name]) in taken:
            seen[name] += 1
        result.append(name if seen[name] == 1 else repeat(name, seen[name]))
    return result
