"""Writes results so that nothing of the user's is lost and no cell becomes a formula."""

import csv
import io
import re
import shutil
import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

_FORMULA = re.compile(r"(?![+-]?\d+(\.\d+)?\Z|[+-]\Z)[=+\-@\t\r]")


def csv_text(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Return CSV. Text that a spreadsheet would run gets the apostrophe that marks it as text."""
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    for row in (header, *rows):
        writer.writerow(map(_as_text, row))
    return stream.getvalue()


def _as_text(cell: object) -> object:
    if not (isinstance(cell, str) and _FORMULA.match(cell)):
        return cell
    warnings.warn(
        "Text that begins with =, +, - or @ is written with a leading apostrophe, "
        "so that no spreadsheet runs it.",
        stacklevel=1,
    )
    return f"'{cell}"


def check_folder(folder: Path, names: Iterable[str], inputs: Sequence[Path]) -> None:
    """Fail before the work, rather than after it, if the results cannot go to ``folder``."""
    existing = next(path for path in (folder, *folder.resolve().parents) if path.exists())
    if not existing.is_dir():
        raise ValueError(f"{existing} is a file, but the results need a folder.")
    for name in names:
        if (folder / name).is_dir():
            raise ValueError(f"{folder / name} is a folder. Put the results elsewhere.")
        if (folder / name).exists() and any(map((folder / name).samefile, inputs)):
            raise ValueError(f"{folder / name} would replace the input. Put the results elsewhere.")


def write_files(folder: Path, contents: Mapping[str, str | bytes]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    replace_files(folder, contents)


def replace_files(folder: Path, contents: Mapping[str, str | bytes]) -> None:
    """Write all of the files or, after a failure, leave the earlier ones as they were."""
    name = next(iter(contents))
    try:
        with TemporaryDirectory(dir=folder, prefix=".fewlabel-") as staging, ExitStack() as undo:
            new = {name: Path(staging, f"new{at}") for at, name in enumerate(contents)}
            for name, content in contents.items():
                new[name].write_bytes(content.encode() if isinstance(content, str) else content)
            for name, staged in new.items():
                target, earlier = folder / name, staged.with_suffix(".earlier")
                if target.exists():
                    shutil.copy2(target, earlier)
                    shutil.copymode(target, staged)  # The user may have made it private.
                staged.replace(target)
                undo.callback(
                    partial(earlier.replace, target) if earlier.exists() else target.unlink
                )
            undo.pop_all()
    except OSError as error:  # It would name a temporary file, or none.
        raise OSError(error.errno, error.strerror, str(folder / name)) from None
