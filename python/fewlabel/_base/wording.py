"""Lists and counts, as messages give them."""


def listed(names: list[str], most: int = 5) -> str:
    return ", ".join(repr(name[:40]) for name in names[:most]) + (", ..." if names[most:] else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
