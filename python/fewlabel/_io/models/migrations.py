"""Brings the state of an object, from a file or a pickle, up to today's version."""

from collections.abc import Callable
from typing import Any

from fewlabel._base.estimators import FORMAT_VERSION
from fewlabel._io.models.format1.default import migrate_default

State = dict[str, Any]


def _from_format1(cls: type, state: State) -> State:
    return migrate_default(state) if "_committee" in state else state


# Each step takes a class and its state in that version, and returns the state in the next.
_STEPS: dict[int, Callable[[type, State], State]] = {1: _from_format1}


def migrated(cls: type, state: State, version: int) -> State:
    refuse_later(f"This {cls.__name__}", version)
    for step in range(version, FORMAT_VERSION):
        state = _STEPS[step](cls, state)
    return state


def refuse_later(subject: object, version: int) -> None:
    if version > FORMAT_VERSION:
        raise ValueError(
            f"{subject} has format version {version}, and this release of fewlabel reads "
            f"up to version {FORMAT_VERSION}. Upgrade fewlabel."
        )
