"""Names the features of a file that describes them in several ways, such as by symbol and by id."""

from dataclasses import replace

from fewlabel._base.wording import counted
from fewlabel._io.cells import cleaned, distinct, folded, is_missing
from fewlabel._io.errors import warn
from fewlabel._io.headings import heads_features
from fewlabel._io.raw.source import Source
from fewlabel._io.table.bookkeeping import other_kinds

_NO_NAME = "", "#N/A"  # Flies have genes named na and nan.
_IDS = "id", "channel"  # As 10x and FCS files have them.
_ENOUGH = 0.8


def with_feature_names(source: Source) -> Source:
    if (notes := source.column_notes) is None:
        return source
    others = other_kinds(source)
    header = _filled_in(_known_naming(source, notes), notes)
    if source.is_assay:  # Repeats are numbered as scanpy numbers them.
        kept = [at for at in range(len(header)) if at not in others]
        names = distinct([header[at] for at in kept], lambda name, n: f"{name}-{n - 1}")
        renamed = dict(zip(kept, names, strict=True))
        header = [renamed.get(at, name) for at, name in enumerate(header)]
    return replace(source, header=header, unused=source.unused | others)


def _known_naming(source: Source, notes: Source) -> list[str]:
    """A model may know the features by another of their names."""
    wanted = set(map(folded, source.request.features or ()))

    def n_known(names: list[str]) -> int:
        return len(wanted.intersection(map(folded, names)))

    if not wanted or n_known(source.header) >= _ENOUGH * len(wanted):
        return source.header
    best = max(map(notes.texts, range(len(notes.header))), key=n_known)
    return list(map(cleaned, best))


def _filled_in(header: list[str], notes: Source) -> list[str]:
    """A feature without a name takes its id."""
    if not (unnamed := [at for at, name in enumerate(header) if name in _NO_NAME]):
        return header
    usual = [at for at, name in enumerate(notes.header) if heads_features(name) or name in _IDS]
    namings, header, n_left = list(map(notes.texts, usual)), list(header), 0
    for at in unnamed:
        names = [cleaned(naming[at]) for naming in namings if not is_missing(naming[at])]
        header[at] = names[0] if names else f"unnamed {at + 1}"
        n_left += not names
    if n_left and notes.request.features is None:
        warn(
            f"{notes.request.path} has {counted(n_left, 'feature')} without a name, now called "
            "'unnamed' and numbered. Delete any such line that holds totals or notes."
        )
    return header
