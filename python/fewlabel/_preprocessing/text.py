"""Tells categories from other text, in a file and in a DataFrame alike."""

import re
from collections.abc import Sequence

FEW_LEVELS = 20
_FEWEST_IDS = 10
_AMOUNT = re.compile(r"[<>~≤≥(' ]*[-+$€£¥ ]*[.,]?\d[\d.,' ]*\)?([%‰$€£¥°].?| [^\d\s]{1,6})?\)?")
_WITH_UNIT = re.compile(r"[-+]?\d[\d.,]*([^\d\s]{1,6})")
_DATE = re.compile(
    r"\d{1,4}[-/.](\d\d?|[A-Za-z]{3})[-/.]\d{1,4}([ T].*)?"
    r"|(-?\d+ days? \+?)?\d\d?:\d\d(:[\d.]+)?|-?\d+ days"
)


def are_dates(levels: Sequence[str]) -> bool:
    return all(map(_DATE.fullmatch, levels))


def are_amounts(levels: Sequence[str]) -> bool:
    """Such as 5%, <0.1 or 7mg."""
    units = {match[1] if (match := _WITH_UNIT.fullmatch(level)) else None for level in levels}
    are_most = 2 * sum(map(bool, map(_AMOUNT.fullmatch, levels))) > len(levels)
    return are_most or (len(units) == 1 and None not in units)


def are_ids(n_levels: int, n_cells: int) -> bool:
    return n_levels == n_cells >= _FEWEST_IDS or n_levels > max(n_cells / 2, FEW_LEVELS)
