"""What the commands print."""

import shlex
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from fewlabel._base.messages import Message
from fewlabel._base.wording import counted

# The options whose flag is not spelt like their name in Python.
_FLAGS = {"id_column": "id", "groups": "group", "preprocessor": "preprocess"}


def as_flag(option: str, value: str) -> str:
    flag = "--" + _FLAGS.get(option, option).replace("_", "-")
    if not value:
        return flag
    return flag + ("=" if value.startswith("-") else " ") + shlex.quote(value)


def with_flags(said: object) -> str:
    """Return the text of a message, or of the error or warning that holds one."""
    message = said.args[0] if isinstance(said, Exception) and len(said.args) == 1 else said
    return message.spelt(as_flag) if isinstance(message, Message) else str(said)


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
        if (text := with_flags(message)) not in said:
            said.append(text)
            say(f"fewlabel: warning: {text}")

    with warnings.catch_warnings():
        warnings.simplefilter("always", UserWarning)
        # What a new pyparsing says of an old Matplotlib is a UserWarning too.
        warnings.filterwarnings("ignore", "", DeprecationWarning, "matplotlib|pyparsing")
        warnings.showwarning = show
        yield said
