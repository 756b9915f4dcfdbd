"""What a file holds for the eye, and not for the model: notes, clusters and an embedding."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from fewlabel._base.types import Floats
from fewlabel._base.wording import listed
from fewlabel._io.cells import folded
from fewlabel._io.errors import warn
from fewlabel._io.raw.source import Column, Source

_USUAL_EMBEDDINGS = "umap", "tsne"
_AXIS = re.compile(r"(.+?)[ _.-]?([012xy])", re.IGNORECASE)
_PAIRS = "01", "12", "xy"
_CLUSTERS = re.compile(r"(leiden|louvain).*|(seurat_)?clusters?", re.IGNORECASE)


class Embedding(NamedTuple):
    name: str
    places: Floats


@dataclass(frozen=True)
class Extras:
    shown: dict[str, list[str]]
    clusters: dict[str, list[str]]
    embedding: Embedding | None
    left_out: dict[int, str]  # The table's columns that are therefore no features.

    @classmethod
    def read(cls, source: Source, shown: dict[str, list[str]], taken: Collection[int]) -> Self:
        request, notes = source.request, source.notes
        pairs = _pairs_of_axes(source, taken) | (_pairs_of_axes(notes, ()) if notes else {})
        wanted = [*filter(None, [request.embedding]), *_USUAL_EMBEDDINGS]
        axes = [axis for name in wanted for axis in pairs.get(_key(name), ())]
        unused = {axis.at for axis in axes if axis.source is source}
        if unused.issuperset(source.used_columns(taken)):  # The table holds nothing else.
            unused = set()
        unused.update(*(source.find(name) for name in shown if not (notes and notes.find(name))))
        for name in (*request.categorical, *(request.covariate or ())):
            unused.difference_update(source.find(name))
        columns = enumerate(notes.header) if notes else ()
        return cls(
            shown=shown,
            clusters={
                name: notes.texts(at) for at, name in columns if notes and _CLUSTERS.fullmatch(name)
            },
            embedding=_embedding(source, pairs),
            left_out={at: source.header[at] for at in sorted(unused.difference(taken))},
        )


def _key(name: str) -> str:
    return folded(name).removeprefix("x_").replace("-", "")


def _pairs_of_axes(source: Source, taken: Collection[int]) -> dict[str, list[Column]]:
    """Return the pairs of columns such as UMAP_1 and UMAP_2, by what their names share."""
    if source.is_assay:
        return {}
    axes: dict[str, dict[str, Column]] = defaultdict(dict)
    for at in source.used_columns(taken):
        if match := _AXIS.fullmatch(source.header[at]):
            axes[_key(match[1])][match[2].lower()] = Column(source, at)
    return {
        name: [found[axis] for axis in pair]
        for name, found in axes.items()
        for pair in reversed(_PAIRS)
        if set(pair) <= set(found)
    }


def _embedding(source: Source, pairs: dict[str, list[Column]]) -> Embedding | None:
    named = source.request.embedding
    stored = {_key(name): Embedding(name, places) for name, places in source.embeddings.items()}
    for key in _USUAL_EMBEDDINGS if named is None else [_key(named)]:
        if (found := stored.get(key)) is None and key in pairs:
            first, second = pairs[key]
            places = first.source.numbers([first.at, second.at])
            found = Embedding(f"{first.name} and {second.name}", places)
        if found is not None and np.isfinite(found.places).all():
            return found
        if found is not None:
            warn(f"Some rows have no place in {found.name}, so the map does not use that.")
            return None
    if named:
        known = f" It has {listed(list(source.embeddings))}." * bool(source.embeddings)
        raise ValueError(
            f"{source.request.path} has no embedding {named!r}, and no columns such as "
            f"'{named}_1' and '{named}_2'.{known} Name another, or none."
        )
    return None
