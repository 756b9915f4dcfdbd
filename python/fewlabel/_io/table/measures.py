"""Many tools give each sample several columns, such as its intensity and its count of spectra."""

import re

# The best measure comes first. A space also stands for what R and others make of it.
_MEASURES = [
    re.compile(pattern.replace(" ", "[ ._]"), re.IGNORECASE)
    for pattern in [
        r"LFQ intensity (.+)",
        r"Reporter intensity corrected (.+)",
        r"(.+) MaxLFQ Intensity",
        r"Abundances \(Normalized\): (.+)",
        r"Abundance: (.+)",
        r"(?:\[\d+\] )?(.+)\.PG\.Quantity",
        r"(.+) Peak area",
        # These could be part of a sample's own name, so a second measure must confirm them.
        r"Intensity (.+)",
        r"(.+)(?<!MaxLFQ)(?<!Unique)(?<!Total) Intensity",
        r"iBAQ (?!peptides)(.+)",
        r"(.+) (?:num|(?:read)?counts?)",
        r"(?:read)?counts? (.+)",
        r"(.+) TPM",
        r"(.+) [FR]PKM",
        r"(.+) frac",
        r"MS.MS count (.+)",
    ]
]
_N_CERTAIN = 7
# Tools that count reads name each sample by its file.
_FILE = re.compile(
    r"(?:.*[/\\])?(.+?)(?:[._]?Aligned\..*|[._]sorted)?\.(?:bam|sam|cram|raw|mzML|wiff|d)"
)


def columns_of_one_measure(header: list[str], columns: list[int], labelled: set[int]) -> set[int]:
    """Return those of the measure that the labels name, or else of the best. Or none."""
    names, families = set(header), []
    for rank, measure in enumerate(_MEASURES):
        found = {at: match[1] for at in columns if (match := measure.fullmatch(header[at]))}
        if len(found) > 1 and (rank < _N_CERTAIN or _have_another(list(found.values()), names)):
            families.append(set(found))
    if not families:
        return set()
    best = max(families, key=lambda family: len(family & labelled))
    return best | labelled.intersection(columns) if best & labelled or not labelled else set()


def _have_another(samples: list[str], names: set[str]) -> bool:
    forms = (name.rpartition(samples[0]) for name in names if samples[0] in name)
    return sum(all(start + each + end in names for each in samples) for start, _, end in forms) > 1


def sample_name(column: str) -> str:
    """Return S1 for 'LFQ intensity S1', and for bam/S1.sorted.bam."""
    for pattern in (*_MEASURES, _FILE):
        column = match[1] if (match := pattern.fullmatch(column)) else column
    return column
