"""The largest input. Every reader checks before it builds a table."""

from pathlib import Path

from fewlabel._io.errors import UnreadableError

MAX_ROWS = 5_000_000
MAX_COLUMNS = 2_000_000
MAX_CELLS = 250_000_000  # 2 GB as float64.
MAX_BYTES = 2_000_000_000
MAX_WORKBOOK_BYTES = 500_000_000  # Its strings take many times their size in memory.
MAX_WORKBOOK_CELLS = 20_000_000  # Each becomes a Python object, filled or not.
MAX_LINE_CHARACTERS = 100_000_000
MAX_CLASSES = 10_000


def check_limit(path: Path, count: int, limit: int, unit: str) -> None:
    if count > limit:
        raise UnreadableError(
            f"{path} holds or declares more than {limit:,} {unit}, which is the limit. "
            "Use fewer rows or columns."
        )


def check_shape(path: Path, n_rows: int, n_columns: int, n_stored: int | None = None) -> None:
    """Of a sparse table, only the ``n_stored`` cells count."""
    check_limit(path, n_rows, MAX_ROWS, "rows")
    check_limit(path, n_columns, MAX_COLUMNS, "columns")
    check_limit(path, n_rows * n_columns if n_stored is None else n_stored, MAX_CELLS, "cells")


def check_bytes(path: Path, count: int) -> None:
    check_limit(path, count, MAX_BYTES, "bytes")
