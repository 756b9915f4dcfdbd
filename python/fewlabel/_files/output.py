"""Writes results so that nothing of the user's is lost and no cell becomes a formula."""

import csv
import io
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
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
        raise ValueError(f"{existing} is a file, but --out must name a folder.")
    for name in names:
        if (folder / name).is_dir():
            raise ValueError(f"{folder / name} is a folder. Choose another --out.")
        if (folder / name).exists() and any(map((folder / name).samefile, inputs)):
            raise ValueError(
                f"Writing {folder / name} would replace the input. Choose another --out."
            )


def write_files(folder: Path, contents: Mapping[str, str | bytes]) -> None:
    """Write all files under temporary names first, so that a failure leaves earlier ones whole."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder, prefix=".fewlabel-") as staging:
        for name, content in contents.items():
            Path(staging, name).write_bytes(
                content.encode() if isinstance(content, str) else content
            )
        for name in contents:
            Path(staging, name).replace(folder / name)
