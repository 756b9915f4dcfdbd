"""What the commands print."""

import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from fewlabel._base.wording import counted

# What the library says to a programmer, and what that is on the command line.
_RESPELLINGS = {
    r"^X holds": "The table holds",
    r"^Every column of X": "Every column",
    r"^This method makes a sparse X": "This method makes a sparse table",
    r"choose the preprocessing 'none'\.$": "pass --preprocess none.",
    r"pass them as groups\.$": "name their column with --group.",
    r"pass them as batch\.$": "name their column with --batch.",
    r"pass them as hints\.": "pass their column to --hints.",
    r" LabellingLoop chooses the first rows\.": "",
    r"with the same max_error\.": "with the same --max-error.",
}


def in_own_words(message: str) -> str:
    for theirs, ours in _RESPELLINGS.items():
        message = re.sub(theirs, ours, message)
    return message


def with_overruling(preprocessing: str) -> str:
    return f"{preprocessing} To choose another treatment, pass --preprocess."


def acceptance(accepted: Any, noun: str, max_error: float) -> str:
    return (
        f"Allowing {max_error * 100:g}% to be wrong, {accepted.sum():,} of the "
        f"{counted(len(accepted), noun)} can be taken unchecked."
    )


def say(message: object) -> None:
    print(message, file=sys.stderr)


def emit(text: str) -> None:
    """Write a result to stdout in UTF-8, like the files, whatever the locale."""
    sys.stdout.buffer.write(text.encode())
    sys.stdout.flush()


@contextmanager
def warnings_said() -> Iterator[list[str]]:
    """Print each warning on one line as it comes, and yield the growing list of them."""
    said: list[str] = []

    def show(message: Warning | str, *_: object, **__: object) -> None:
        if str(message) not in said:
            said.append(str(message))
            say(f"fewlabel: warning: {message}")

    with warnings.catch_warnings():
        warnings.simplefilter("always", UserWarning)
        # What a new pyparsing says of an old Matplotlib is a UserWarning too.
        warnings.filterwarnings("ignore", "", DeprecationWarning, "matplotlib|pyparsing")
        warnings.showwarning = show
        yield said
