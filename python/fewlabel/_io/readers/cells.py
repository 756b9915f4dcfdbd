"""What the text of one cell means."""

import re
from unicodedata import normalize

MISSING = frozenset(
    {"", "?", "\N{FULLWIDTH QUESTION MARK}", "na", "n/a", "#n/a", "nan", "null", "<na>"}
)

_WHOLE_NUMBER = re.compile(r"\+?(-?\d+)[.,]0+|\+(\d+)")
_INVISIBLE = re.compile("[\u200b\u200e\u200f\u2060\ufeff]")
_NUMBER = re.compile(r"[+\-\N{MINUS SIGN}]?[.,]?\d[\d.,]*([eE][+-]?\d+)?")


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
