"""Holders for the parts that earlier releases stored, until a migration has read them."""

from functools import cache
from types import SimpleNamespace


@cache
def stand_in(name: str) -> type:
    """Return a class of that name that only holds fields."""
    return type(name, (SimpleNamespace,), {})
