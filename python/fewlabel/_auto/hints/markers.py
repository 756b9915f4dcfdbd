"""Turns lists of marker genes into hints for the rows that clearly show them."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np

from fewlabel._auto.hints.named_sets import NamedSets
from fewlabel._auto.space.landmarks import Space
from fewlabel._auto.trust.neighborhoods import Neighborhoods, after_steps
from fewlabel._base.types import Floats, Ints
from fewlabel._base.wording import listed
from fewlabel._preprocessing.encoding import Encoding
from fewlabel._preprocessing.matrix import dense, take_columns
from fewlabel._preprocessing.scaling import unit_variance

_FORM = "markers must map each class to a list of its features, as in {'B': ['CD79A', 'CD3E-']}"
_SIGNS = {"+": 1, "-": -1, "\N{MINUS SIGN}": -1}
_STEPS = 2  # Of averaging over neighbours, since one cell's count of one gene is mostly noise.
_FEWEST_ROWS = 5  # A peak is what so many reach.
_LEAST_WEIGHT = 0.2  # Of a marker that goes with none of its list.
_SURER_PART, _FEWEST_HINTED = 0.6, 3
_ABOVE_CHANCE = 1.25


@dataclass(frozen=True)
class Markers:
    classes: NamedSets  # A row for each list.
    columns: Ints  # In the user's table, ascending.
    signs: Floats  # By column and list: 1 for high, -1 for low, or 0.
    missing: list[str]  # Those that the table lacks.

    @classmethod
    def read(cls, markers: Any, features: list[str]) -> Self:
        if not (isinstance(markers, Mapping) and markers):
            raise ValueError(f"{_FORM}; got {type(markers).__name__} {str(markers)[:40]}.")
        classes = NamedSets.read(list(markers), None, "markers")
        if not classes.held.any(axis=1).all():
            raise ValueError(f"{_FORM}; one of its classes is blank.")
        places, signs, missing = _places(features), np.zeros((len(features), len(markers))), []
        for at, (name, genes) in enumerate(markers.items()):
            for gene in _genes(genes):
                column, sign = _find(gene, places)
                if column is None:
                    missing.append(gene)
                elif signs[column, at] == -sign:
                    raise ValueError(
                        f"The markers of {name!r} give {features[column]!r} as both high and low. "
                        "Keep one."
                    )
                else:
                    signs[column, at] = sign
        if len(columns := np.flatnonzero(signs.any(axis=1))) == 0:
            raise ValueError(
                f"The table has none of the markers ({listed(missing, 3)}). Name them as its "
                f"features are named ({listed(features, 3)})."
            )
        return cls(classes, columns, signs[columns], list(dict.fromkeys(missing)))

    def lists_shown(self, space: Space, nearby: Neighborhoods, encoding: Encoding) -> Ints:
        """Return the list that each row clearly shows, or the number of lists if it shows none."""
        numeric = np.flatnonzero(~np.isin(encoding.sources, list(encoding.categories)))
        columns = numeric[np.isin(encoding.sources[numeric], self.columns)]
        signs = self.signs[np.isin(self.columns, encoding.sources[columns])]
        values = dense(take_columns(space.landmark_values, columns, space.threads))
        values = values[space.places[space.node_rows]].astype(float)
        shown = _lists_of_nodes(unit_variance(values)(values), signs, nearby)
        votes = nearby.near @ (shown[:, None] == np.arange(signs.shape[1] + 1))
        return np.asarray(votes.argmax(axis=1))


def _places(features: list[str]) -> dict[str, int]:
    """A name in another case counts too, as mice and people spell their genes differently."""
    folded = {name.casefold(): at for at, name in reversed(list(enumerate(features)))}
    return folded | {name: at for at, name in enumerate(features)}


def _genes(genes: Any) -> list[str]:
    names = list(genes) if np.iterable(genes) and not isinstance(genes, str) else [genes]
    if isinstance(genes, Mapping) or not all(isinstance(one, str | Integral) for one in names):
        raise ValueError(f"{_FORM}; got {str(genes)[:60]}.")
    return [str(name).strip() for name in names]


def _find(gene: str, places: dict[str, int]) -> tuple[int | None, int]:
    signed = [(gene[:-1].rstrip(), _SIGNS[gene[-1]])] if gene[-1:] in _SIGNS else []
    for name, sign in [(gene, 1), *signed]:
        if (column := places.get(name, places.get(name.casefold()))) is not None:
            return column, sign
    return None, 0


def _lists_of_nodes(values: Floats, signs: Floats, nearby: Neighborhoods) -> Ints:
    smooth = after_steps(nearby.walk, values, _STEPS)
    shuffled = after_steps(nearby.walk, np.random.default_rng(0).permutation(values), _STEPS)
    scores = np.full((len(values), signs.shape[1] + 1), -np.inf)
    for at, own in enumerate(signs.T):
        if not own.any():
            continue
        genes, by_chance = (one[:, own != 0] * own[own != 0] for one in (smooth, shuffled))
        weights = _weights(genes)
        # Neighbours share the markers of a class that is there, and not those of an absent one.
        if (peak := _peaks(genes @ weights)) > _ABOVE_CHANCE * _peaks(by_chance @ weights):
            scores[:, at] = genes @ weights / np.sqrt(peak)
    scores[:, -1] = 0
    best, ordered = scores.argmax(axis=1), np.sort(scores, axis=1)
    margins, shown = ordered[:, -1] - ordered[:, -2], np.full(len(values), signs.shape[1])
    for at in range(signs.shape[1]):
        rows = np.flatnonzero(best == at)
        count = max(_FEWEST_HINTED, round(_SURER_PART * len(rows)))
        shown[rows[np.argsort(-margins[rows], kind="stable")[:count]]] = at
    return shown


def _weights(genes: Floats) -> Floats:
    """A marker that goes with the others counts more, and one with a towering peak less."""
    standard = unit_variance(genes)(genes)
    correlations = standard.T @ standard / len(genes)
    np.fill_diagonal(correlations, 0)
    weights = correlations.clip(0).sum(axis=1) / max(len(correlations) - 1, 1) + _LEAST_WEIGHT
    return weights / weights.sum() / np.sqrt(_peaks(genes))


def _peaks(values: Floats) -> Floats:
    return np.maximum(np.sort(values, axis=0)[-min(_FEWEST_ROWS, len(values) // 2 + 1)], 1e-3)
