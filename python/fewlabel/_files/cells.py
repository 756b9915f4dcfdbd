"""What the text of one cell means."""

import re
from unicodedata import normalize

MISSING = frozenset({"", "?", "na", "n/a", "#n/a", "nan", "null", "<na>"})

_WHOLE_NUMBER = re.compile(r"\+?(-?\d+)[.,]0+|\+(\d+)")
_INVISIBLE = re.compile("[\0\u200b\ufeff]")
_NUMBER = re.compile(r"[+\-\N{MINUS SIGN}]?[.,]?\d[\d.,]*([eE][+-]?\d+)?")


def tidied(text: str) -> str:
    """Undo what editors do to a name: stray spaces, decomposed accents, 1 saved as 1.0."""
    name = " ".join(normalize("NFC", _INVISIBLE.sub("", text)).split())
    number = _WHOLE_NUMBER.fullmatch(name)
    return (number[1] or number[2]) if number else name


def folded(name: str) -> str:
    return normalize("NFC", name).casefold()


def looks_numeric(cell: str) -> bool:
    """Tell whether the cell is a number under either decimal mark."""
    return _NUMBER.fullmatch(cell) is not None


def listed(names: list[str], most: int = 5) -> str:
    return ", ".join(repr(name[:40]) for name in names[:most]) + (", ..." if names[most:] else "")
