"""Writes results so that nothing of the user's is lost and no cell becomes a formula."""

import csv
import fcntl
import io
import os
import re
import shutil
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

Sheet = tuple[Sequence[str], Sequence[Sequence[object]]]  # A header, and rows.

BYTE_ORDER_MARK = "\ufeff"  # Without it, Excel does not take a CSV file for UTF-8.
UNFINISHED = "FEWLABEL-UNFINISHED.txt"
_NOTICE = (
    "fewlabel was stopped while it replaced the results in this folder, so they may come from\n"
    "different runs. Do not use them. Run the command again, which also removes this note.\n"
)
_STAGING = "fewlabel-unfinished-"  # Not hidden, since a killed run leaves table data there.
_FORMULA = re.compile(r"(?![+-]?\d+(\.\d+)?\Z|[+-]\Z)('*[=+\-@]|[\t\r])")


def csv_text(header: Sequence[str], rows: Iterable[Sequence[object]], excel: bool = False) -> str:
    """Return CSV. Text that a spreadsheet would run gets the apostrophe that marks it as text."""
    stream = io.StringIO()
    stream.write(BYTE_ORDER_MARK * excel)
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
        if (folder / name).exists() and not (folder / name).is_file():
            kind = "folder" if (folder / name).is_dir() else "pipe or device"
            raise ValueError(f"{folder / name} is a {kind}. Put the results elsewhere.")
        if (folder / name).exists() and any(map((folder / name).samefile, inputs)):
            raise ValueError(f"{folder / name} would replace the input. Put the results elsewhere.")


def refuse_leftovers(folder: Path, names: Iterable[str]) -> None:
    """These are results that this run would not replace. The user may have worked in them."""
    for name in names:
        if (folder / name).exists():
            raise ValueError(
                f"{folder / name} is from another run, and would not match this one's results. "
                "Move or delete it, or put the results elsewhere."
            )


def write_files(
    folder: Path, contents: Mapping[str, str | bytes], absent: Iterable[str] = ()
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    replace_files(folder, contents, absent)


def replace_files(
    folder: Path, contents: Mapping[str, str | bytes], absent: Iterable[str] = ()
) -> None:
    """Write all of the files or, after a failure, leave the earlier ones as they were.

    Several files cannot be renamed at once, so a notice comes before them and goes after them.
    """
    name, is_set = next(iter(contents)), len(contents) > 1
    contents = {UNFINISHED: _NOTICE, **contents} if is_set else contents
    try:
        with _turn_in(folder), TemporaryDirectory(dir=folder, prefix=_STAGING) as staging:
            refuse_leftovers(folder, absent)
            new = {name: Path(staging, f"new{at}") for at, name in enumerate(contents)}
            for name, content in contents.items():
                new[name].write_bytes(content.encode() if isinstance(content, str) else content)
                if (folder / name).exists():
                    shutil.copy2(folder / name, new[name].with_suffix(".earlier"))
                    shutil.copymode(folder / name, new[name])  # The user may have made it private.
            try:
                for name, staged in new.items():
                    staged.replace(folder / name)
            except BaseException:
                _undo(folder, new)
                raise
            if is_set:
                (folder / UNFINISHED).unlink()
    except OSError as error:  # It would name a temporary file, or none.
        path = folder if name == UNFINISHED else folder / name
        raise OSError(error.errno, error.strerror, str(path)) from None


def write_durably(path: Path, content: bytes) -> None:
    """Replace a file that has no other writer. On return, it would survive a loss of power."""
    staged = path.with_name(f"{path.name}.unfinished")
    with staged.open("wb") as file:
        if path.exists():
            shutil.copymode(path, staged)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    staged.replace(path)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def _undo(folder: Path, new: Mapping[str, Path]) -> None:
    """Go backwards, so that the notice stays if this fails too."""
    for name, staged in reversed(list(new.items())):
        if staged.exists():
            continue
        if (earlier := staged.with_suffix(".earlier")).exists():
            earlier.replace(folder / name)
        else:
            (folder / name).unlink()


@contextmanager
def _turn_in(folder: Path) -> Iterator[None]:
    """Wait for other writers, and clear up after killed ones. A lock ends with its process."""
    path = folder / ".fewlabel.lock"  # A file, since NFS does not share the lock of a folder.
    while True:
        with path.open("ab") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX)
            except OSError:
                leftovers = []  # This file system has no locks, so their writers may be alive.
            else:
                if not _is_at(lock.fileno(), path):
                    continue  # The writer before us has removed it.
                leftovers = list(folder.glob(_STAGING + "?" * 8))
            try:
                for leftover in leftovers:
                    shutil.rmtree(leftover, ignore_errors=True)
                yield
            finally:
                path.unlink(missing_ok=True)
            return


def _is_at(descriptor: int, path: Path) -> bool:
    with suppress(FileNotFoundError):
        return os.path.samestat(os.fstat(descriptor), path.stat())
    return False
