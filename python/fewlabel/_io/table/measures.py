"""Many tools give each sample several columns, such as its intensity and its count of spectra."""

import re


def _compiled(*patterns: str) -> list[re.Pattern[str]]:
    """A space also stands for what R and others make of it."""
    return [re.compile(pattern.replace(" ", "[ ._]"), re.IGNORECASE) for pattern in patterns]


# The best measure comes first.
_CERTAIN = _compiled(
    r"LFQ intensity (.+)",
    r"Reporter intensity corrected (.+)",
    r"Ratio H.L normalized (.+)",
    r"(.+) MaxLFQ Intensity",
    r"Abundances \(Normalized\): (.+)",
    r"Abundance: (.+)",
    r"(?:\[\d+\] )?(.+)\.PG\.Quantity",
    r"(.+) Peak area",
    r"(.+) AVG Signal",
)
# These could be part of a sample's own name, so a second one must confirm them.
_LIKELY = _compiled(
    r"Intensity (.+)",
    r"(.+)(?<!MaxLFQ)(?<!Unique)(?<!Total) Intensity",
    r"iBAQ (?!peptides)(.+)",
    r"(.+)(?<!Spectral) (?:num|(?:read)?counts?)",
    r"(?:read)?counts? (.+)",
    r"(.+) TPM",
    r"TPM (.+)",
    r"(.+) [FR]PKM",
    r"[FR]PKM (.+)",
    r"(.+) (?:frac|Spectral Count)",
    r"(?:MS.MS count|Peptides|Sequence coverage|cov) (.+?)(?: \[%\])?",
)
# Tools that read a file for each sample name the sample after it.
_FILES = _compiled(
    r"(?:.*[/\\])?(.+?)(?:[._]?Aligned\..*|(?: (?:sorted|markdup|dedup))*)"
    r"\.(?:bam|sam|cram|raw|mzML|wiff|d|genes\.results)",
    r"(.+)_(?:profile|Abundance(?:-RPKs)?)",
)


def measures_among(header: list[str], columns: list[int]) -> list[set[int]]:
    """Return the columns of each measure, the best first."""
    certain, likely = (
        [_columns_by_sample(measure, header, columns) for measure in measures]
        for measures in (_CERTAIN, _LIKELY)
    )

    def is_confirmed(own: dict[str, int]) -> bool:
        return len(own) > 1 and sum(own.keys() <= each.keys() for each in certain + likely) > 1

    return [set(own.values()) for own in (*certain, *filter(is_confirmed, likely)) if own]


def _columns_by_sample(
    measure: re.Pattern[str], header: list[str], columns: list[int]
) -> dict[str, int]:
    found = {match[1]: at for at in columns if (match := measure.fullmatch(header[at]))}
    # MaxQuant also adds up each channel over its experiments, as "1" beside "1 A" and "1 B".
    sums = {name.partition(" ")[0] for name in found if " " in name}
    return {name: at for name, at in found.items() if not (name.isdecimal() and name in sums)}


def sample_name(column: str) -> str:
    """Return S1 for 'LFQ intensity S1', and for bam/S1.sorted.bam."""
    for pattern in (*_CERTAIN, *_LIKELY, *_FILES):
        column = match[1] if (match := pattern.fullmatch(column)) else column
    return column
