"""What the commands print."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager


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
