"""Finds the features that are a tool's own tallies and controls, and no measurements."""

import re

import numpy as np

from fewlabel._base.wording import listed
from fewlabel._io.errors import warn
from fewlabel._io.headings import run_together
from fewlabel._io.raw.source import Source
from fewlabel._io.request import extension

_GENES = "Gene Expression"
_TALLY = (
    # HTSeq, STAR and featureCounts.
    r"X?[_-]*(no.feature|too.low.aQual|not.aligned|alignment.not.unique)|X?[_-]+ambiguous"
    r"|N.(unmapped|multimapping|noFeature|ambiguous)"
    r"|Unassigned_(Ambiguity|Chimera|Duplicate|FragmentLength|MappingQuality|MultiMapping"
    r"|NoFeatures|NonSplit|Overlapping_Length|Read_Type|Secondary|Singleton|Unmapped)"
    # HUMAnN and mothur.
    r"|(UNMAPPED|READS_UNMAPPED|UNINTEGRATED|UNGROUPED|UniRef\d+_unknown)(\|.*)?|num(Otus|ASVs)"
    # The decoys and contaminants of MaxQuant, FragPipe and others.
    r"|(REV__|CON__|DECOY_|rev_(sp|tr)\||contam_|Cont_|cRAP-).*"
)
_OF_EVENTS = r"time( \(.*\))?|HDR-T|(file|event).?(num|number|#)"
_OF_PULSES = r"(event|cell).length|center|offset|width|residual|beadDist|\w+_dist"
_TAXON = r"(.*[|;] ?)?[kdps]__.*|.*_mOTU_.*"
# These names could be anyone's, so another must show the tool.
_BESIDE = {
    r"no_feature": r"ambiguous",
    r"num(Otus|ASVs)": r"label",
    _TAXON: r"unknown|unclassified|unassigned|-1",
    r"[FS]SC.[AHW]": _OF_EVENTS,
    r"[A-Z][a-z]?\d{2,3}Di": f"{_OF_EVENTS}|{_OF_PULSES}",
}
_FLAGS = "reverse", "contaminant", "potentialcontaminant", "onlyidentifiedbysite", "decoy"


def other_kinds(source: Source) -> set[int]:
    """Return the antibodies, peaks and others that 10x lists beside the genes."""
    if (notes := source.column_notes) is None or not notes.find("feature_type"):
        return set()
    kinds = np.array(notes.texts(notes.find("feature_type")[0]))
    if _GENES not in kinds or not (others := sorted(set(kinds.tolist()) - {_GENES})):
        return set()
    warn(f"Only the genes of {source.request.path} are read, not its {listed(others)}.")
    return set(np.flatnonzero(kinds != _GENES).tolist())


def bookkeeping(source: Source, columns: list[int]) -> set[int]:
    header, path = source.header, source.request.path
    patterns = [f"(?i:{_OF_EVENTS}|{_OF_PULSES})"] if extension(path) == ".fcs" else []
    for sign, names in _BESIDE.items():
        patterns += [f"(?i:{names})"] if any(map(re.compile(sign).fullmatch, header)) else []
    is_tally = re.compile("|".join([_TALLY, *patterns])).fullmatch
    found = {at for at in columns if is_tally(header[at])} | _flagged(source) | _subtotals(header)
    if not (found := found.intersection(columns)) or len(found) == len(columns):
        return set()
    warn(
        f"{len(found):,} of the features of {path} are a tool's tallies, decoys or subtotals, and "
        f"are left out: {listed([header[at] for at in sorted(found)], 8)}."
    )
    return found


def _flagged(source: Source) -> set[int]:
    if (notes := source.column_notes) is None:
        return set()
    flags = [at for at, name in enumerate(notes.header) if run_together(name) in _FLAGS]
    cells = (enumerate(notes.texts(at)) for at in flags)
    return {at for column in cells for at, cell in column if cell.lower() in ("+", "true")}


def _subtotals(header: list[str]) -> set[int]:
    """MetaPhlAn lists every rank above a species. HUMAnN lists each species below a total."""
    nested = {at: name.rpartition("|") for at, name in enumerate(header) if "|" in name}
    parents = {
        above for above, _, own in nested.values() if own[1:3] == "__" or own == "unclassified"
    }
    ranks = {name for name in parents if name[1:3] == "__"}
    totals = (parents - ranks).intersection(header)
    strata = {at for at, (above, _, _) in nested.items() if above in totals}
    return strata | {at for at, name in enumerate(header) if name in ranks}
