"""With features in rows, tells the columns of samples from those that describe the features."""

import re
from itertools import groupby

import numpy as np

from fewlabel._base.messages import Message
from fewlabel._base.wording import listed
from fewlabel._io.cells import JOINT, folded, is_missing, looks_numeric, split
from fewlabel._io.errors import warn
from fewlabel._io.headings import heads_features, run_together
from fewlabel._io.raw.grid import Grid
from fewlabel._io.table.measures import measures_among

_SAMPLED_ROWS = 200
_SAMPLED_CELLS = 200_000
# What may hold numbers, with its words run together. Columns of text are told by their cells.
_NOTE = re.compile(
    r"(gene|transcript|tx|exon|exonic|cds|feature|probe|probeset|peak|region|protein|sequence|seq"
    r"|chr|chrom|chromosome|row|average|avg|mean|eff|effective|merged|total|percent|ncbi|taxon"
    r"|clade)*"
    r"(chr|chrom|chromosome|seqnames?|start|end|stop|strand|len|length|width|pos|position|gc|id"
    r"|entrez|taxonomy|tax|mz|rt|retentiontime|mass|mw|molweight|copies|basemean|aveexpr|logcpm"
    r"|log2?fc|log2foldchange|lfcse|[pq]val(ue)?|padj|adjpval|fdr|confidence|total|sum)"
    r"(gene|id|name|pos|position|content|bp|kb|kda|min|med)*"
    # Of proteins.
    r"|n(proteotypic)?sequences|(razor)?(unique)?peptides|score|reverse|(potential)?contaminant"
    r"|onlyidentifiedbysite|numberpsm|maxpepprob|referenceintensity|(peptide|evidence|msms)ids"
    # Of each sample on a microarray.
    r"|.*(detection(pval|pvalue)|nbeads|beadstderr|abscall)\d*"
    # The measures in the file of a single sample.
    r"|tpm|fpkm|numreads|estcounts|expectedcount|isopct|(tpm|fpkm|fpkmuq)?unstranded"
    r"|stranded(first|second)|(krakenassigned|added|newest|fractiontotal)reads"
)


def sample_columns(grid: Grid, columns: list[int]) -> tuple[list[int], list[int]]:
    """Return the columns that describe the features, with their names first, and the samples."""
    header, request = grid.header, grid.request
    if grid.rows_are is not None:
        return columns[:1], columns[1:]
    named = grid.find(request.id_column)[:1] if request.id_column and request.header else []
    first, *others = columns = list(dict.fromkeys([*named, *columns]))
    step = len(grid) // min(_SAMPLED_ROWS, _SAMPLED_CELLS // len(header) + 3) + 1
    cells = [split(row) for row in grid.rows[::step]]
    labelled = _labelled(grid, columns)
    are_numbers = all(looks_numeric(row[first]) for row in cells)
    if not request.header and any(looks_numeric(row[first]) for row in cells):
        return [], columns
    if are_numbers and first in labelled and not heads_features(header[first]):
        return [], columns
    measured = _columns_of_one_measure(header, others, labelled)
    notes = set(others) - measured if measured else _notes(header, cells, others, labelled)
    notes |= {at for at in others if named and at == grid.id_at}
    samples = [at for at in others if at not in notes]
    # R and pandas number the rows, before the real names.
    is_counter = not header[first] and are_numbers and cells[0][first] in ("0", "1")
    if is_counter and notes.intersection(others[:1]):
        second = header[others[0]]
        if heads_features(second) or not looks_numeric(cells[0][others[0]]):
            notes.remove(first := others[0])
    if notes and samples:
        names = listed([header[at] for at in sorted(notes)], 12)
        warn(
            f"These columns of {request.path} are no samples, and are left out: {names}. The "
            f"samples are those like {header[samples[0]]!r}, and any other that has a label."
        )
    odd = [at for at in samples if not re.search(r"\d", header[at])]
    if len(samples) > 4 and odd in (samples[:1], samples[-1:]) and odd[0] not in labelled:
        warn(
            Message(
                "Column {!r} is not named like the others, but is used as a sample. If it "
                "describes the features, pass it to {drop}.",
                header[odd[0]],
            )
        )
    return [first, *sorted(notes)], samples


def _labelled(grid: Grid, columns: list[int]) -> set[int]:
    """Return the columns that have a label in the table, or that the sample sheet lists."""
    request, first = grid.request, columns[0]
    if request.labels is None and request.target:
        target = folded(request.target)
        rows = (row for row in grid.rows if folded(row.split(JOINT, first + 1)[first]) == target)
        labels = split(next(rows, JOINT * len(grid.header)))
        return {at for at in columns[1:] if not is_missing(labels[at])}
    listed_in = [{at for at in columns if grid.header[at] in ids} for ids in request.sheet_columns]
    return max(listed_in, key=len, default=set())


def _columns_of_one_measure(header: list[str], columns: list[int], labelled: set[int]) -> set[int]:
    """Take the measure that the labels name, or else the best. Or none."""
    if not (measures := measures_among(header, columns)):
        return set()
    chosen = max(measures, key=lambda measure: len(measure & labelled))
    if labelled and chosen.isdisjoint(labelled):
        return set()
    if chosen is not measures[0]:
        warn(
            f"The labels are for columns like {header[min(chosen)]!r}. A file without labels, as "
            f"for a prediction, would be read by {header[min(measures[0])]!r}. Delete such columns "
            "there."
        )
    return chosen | labelled.intersection(columns)


def _notes(
    header: list[str], cells: list[list[str]], columns: list[int], labelled: set[int]
) -> set[int]:
    unlabelled = set(columns) - labelled
    notes = {at for at in unlabelled if _NOTE.fullmatch(run_together(header[at]))}
    if rest := [at for at in columns if at not in notes]:
        # Rows without any number are categories, in which a sample holds words too.
        is_number = np.array([[looks_numeric(row[at]) for at in rest] for row in cells])
        is_word = ~is_number & np.array([[not is_missing(row[at]) for at in rest] for row in cells])
        has_numbers = np.array(is_number.any(axis=1))
        if len(notes) > 1 and not has_numbers.any():  # All numbers are in the notes.
            has_numbers[:] = True
        is_text = is_word[has_numbers].sum(axis=0) > 9 * is_number.sum(axis=0)
        notes |= unlabelled.intersection(np.compress(is_text, rest).tolist())
    # Numbers among the notes, before the samples begin, are notes as well.
    runs = [list(run) for is_note, run in groupby(columns, notes.__contains__) if not is_note]
    for run in runs[: runs.index(max(runs, key=len))] if runs else ():
        notes |= set(run) if run[0] != columns[0] and unlabelled.issuperset(run) else set()
    return notes
