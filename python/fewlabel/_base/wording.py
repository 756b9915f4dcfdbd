"""Lists and counts, as messages give them."""

from unicodedata import east_asian_width


def listed(names: list[str], most: int = 5) -> str:
    return ", ".join(repr(name[:40]) for name in names[:most]) + (", ..." if names[most:] else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def printable(name: object) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in str(name))


def shortened(name: object, width: int = 24) -> str:
    """Return one line about ``width`` letters wide. Its end stays, as names often differ there."""
    text = printable(name)
    if any(east_asian_width(letter) in "WF" for letter in text):
        width = width * 3 // 5
    if len(text) <= width:
        return text
    tail = width // 3
    return f"{text[: width - tail - 1]}…{text[-tail:]}"
