"""Brings the state of an object, from a file or a pickle, up to today's version."""

from fewlabel._auto.classifier import AutoClassifier
from fewlabel._base.versions import FORMAT_VERSION, State
from fewlabel._io.models import format2_default
from fewlabel._io.models.format1_default import as_format2
from fewlabel._io.models.format3_default import as_format4


def migrated(cls: type, state: State, version: int) -> State:
    """Only the default classifier's state has changed so far."""
    refuse_later(f"This {cls.__name__}", version)
    if issubclass(cls, AutoClassifier) and "classes_" in state:
        state = as_format2(state) if version < 2 else state
        state = format2_default.migrate_default(state) if version < 3 else state
        state = as_format4(state) if version == 3 else state
    if issubclass(cls, AutoClassifier):
        state = {"hierarchy": None, **state}
    return state


def refuse_later(subject: object, version: int) -> None:
    if version > FORMAT_VERSION:
        raise ValueError(
            f"{subject} has format version {version}, and this release of fewlabel reads "
            f"up to version {FORMAT_VERSION}. Upgrade fewlabel."
        )
