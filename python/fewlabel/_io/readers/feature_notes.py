"""With features in rows, finds the columns that describe the features, and are no samples."""

import re
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from fewlabel._base.wording import listed
from fewlabel._io.readers.cells import JOINT, folded, is_missing, looks_numeric, split
from fewlabel._io.readers.request import Request
from fewlabel._io.readers.suspects import warn

_SAMPLED_ROWS = 200
_SAMPLED_CELLS = 200_000
# What may hold numbers, with its words run together. Columns of text are told by their cells.
_NOTE = re.compile(
    r"(gene|transcript|tx|exon|exonic|cds|feature|probe|probeset|peak|region|protein|sequence|seq"
    r"|chr|chrom|chromosome|row|average|avg|mean|eff|effective|merged|total|percent|ncbi|taxon)*"
    r"(chr|chrom|chromosome|seqnames?|start|end|stop|strand|len|length|width|pos|position|gc|id"
    r"|entrez|taxonomy|tax|mz|rt|retentiontime|mass|mw|molweight|copies|basemean|aveexpr|logcpm"
    r"|log2?fc|log2foldchange|lfcse|[pq]val(ue)?|padj|adjpval|fdr)"
    r"(gene|id|name|pos|position|content|bp|kb|kda|min|med)*"
)


def without_notes(
    header: list[str], rows: Sequence[str], columns: list[int], request: Request
) -> list[int]:
    """Return the first of ``columns``, which names the features, and those that are samples."""
    first, *others = columns
    step = len(rows) // min(_SAMPLED_ROWS, _SAMPLED_CELLS // len(header) + 3) + 1
    cells = [split(row) for row in rows[::step]]
    target = folded(request.target or "") if request.labels is None else ""
    label_rows = (row for row in rows if folded(row.split(JOINT, first + 1)[first]) == target)
    labels = split(next(label_rows, JOINT * len(header)) if target else JOINT * len(header))
    in_sheet = max([set(), *(ids.intersection(header) for ids in request.sheet_columns)], key=len)
    unlabelled = {at for at in others if is_missing(labels[at]) and header[at] not in in_sheet}
    notes = {at for at in unlabelled if _NOTE.fullmatch(re.sub(r"[\W_]", "", header[at].lower()))}
    if rest := [at for at in others if at not in notes]:
        # Rows without any number are categories, in which a sample holds words too.
        is_number = np.array([[looks_numeric(row[at]) for at in rest] for row in cells])
        is_word = ~is_number & np.array([[not is_missing(row[at]) for at in rest] for row in cells])
        is_text = is_word[is_number.any(axis=1)].sum(axis=0) > 9 * is_number.sum(axis=0)
        notes |= unlabelled.intersection(np.compress(is_text, rest).tolist())
    # Numbers among the notes, before the samples begin, are notes as well.
    runs = [list(run) for is_note, run in groupby(others, notes.__contains__) if not is_note]
    for run in runs[: runs.index(max(runs, key=len))] if runs else ():
        notes |= set(run) if run[0] != others[0] and unlabelled.issuperset(run) else set()
    samples = [at for at in others if at not in notes]
    is_counted = all(row[first].isdecimal() for row in cells)
    if request.header and not header[first] and is_counted and others[0] in notes:
        notes.remove(first := others[0])  # R and pandas number the rows, before the real names.
    if notes and samples:
        names = [header[at] for at in sorted(notes)]
        warn(
            f"These columns of {request.path} describe the features, and are left out: "
            f"{listed(names, 12)}. To keep one as a sample, give it another name, and numbers."
        )
    odd = [at for at in samples if not re.search(r"\d", header[at])]
    if len(samples) > 4 and odd in (samples[:1], samples[-1:]) and odd[0] in unlabelled:
        warn(
            f"Column {header[odd[0]]!r} is not named like the others, but is used as a sample. If "
            "it describes the features, pass it to `drop`."
        )
    return [first, *samples]
