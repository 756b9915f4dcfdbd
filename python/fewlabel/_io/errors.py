"""What every reader says when a library fails or is missing."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib import import_module
from pathlib import Path
from typing import Any


class UnreadableError(ValueError):
    """It names the true cause, so it is never reported as damage."""


@contextmanager
def reported_as_damage(path: Path, kind: str, *, quiet: str = "") -> Iterator[None]:
    """Make one message of the many kinds of error that other libraries' readers raise.

    The modules that match ``quiet`` warn of things that are no concern of the user's. Filters are
    shared by all threads, so it must be narrow.
    """
    try:
        with warnings.catch_warnings() if quiet else nullcontext():
            if quiet:
                warnings.filterwarnings("ignore", module=quiet)
            yield
    except (UnreadableError, MemoryError, KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException as error:  # A library in Rust panics with no Exception.
        cause = " ".join(str(error).split())[:100].rstrip(".") or type(error).__name__
        raise ValueError(
            f"{path} is cut short, damaged or not {kind} ({cause}). Copy or save it again."
        ) from None


def from_extra(module: str, extra: str, path: Path) -> Any:
    """Import a library that only some formats need."""
    try:
        return import_module(module)
    except ImportError:
        raise UnreadableError(
            f'Reading {path} needs {module}. Run pip install ".[{extra}]" in the checkout of '
            "fewlabel."
        ) from None


def formula_error(what: str, place: str, cell: str) -> ValueError:
    return ValueError(f"The {what} on {place} is {cell}. Mend its formula.")


def warn(message: str) -> None:
    warnings.warn(message, stacklevel=3)
