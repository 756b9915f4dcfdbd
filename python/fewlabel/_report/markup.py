"""Builds HTML in which every plain string is escaped, so that no caller can forget to."""

from collections.abc import Iterable, Sequence
from html import escape


class Html(str):
    """Text that is already markup."""


def tag(name: str, *children: str, **attributes: str) -> Html:
    """Return an element. Write ``class_`` for ``class`` and ``aria_label`` for ``aria-label``."""
    opening = name + "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escape(value)}"'
        for key, value in attributes.items()
    )
    content = "".join(child if isinstance(child, Html) else escape(child) for child in children)
    return Html(f"<{opening}>{content}</{name}>")


def table(header: Sequence[str], rows: Iterable[Sequence[str]], class_: str) -> Html:
    head = tag("tr", *(tag("th", cell) for cell in header))
    body = (tag("tr", *(tag("td", cell) for cell in row)) for row in rows)
    return tag("table", tag("thead", head), tag("tbody", *body), class_=class_)
