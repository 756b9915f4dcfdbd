"""The map: where each row lies, and the ways to colour it.

A page knows its dots by their place in a shuffled order, and never learns the dot of a row that
waits for an answer. Its colour, or that of its neighbours, would give our guess away.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fewlabel._base.distances import squared_lengths
from fewlabel._base.types import Flags, Floats, Ints
from fewlabel._base.wording import shortened
from fewlabel._report.embedding import class_centres
from fewlabel._report.palette import CLASS_COLORS, class_color, class_numbers
from fewlabel._report.rendering import packed_array
from fewlabel._review.answers_file import spelt
from fewlabel._review.evidence import number_text, usual_range
from fewlabel._review.features import Features
from fewlabel._review.work import Work

_MOST_NAMES, _MOST_NUMBERS = 60, 40  # In a legend. More numbers than that get a scale.
_FEWEST_ROWS = 5  # Of a name in a legend. A rarer note would point to the row in question.
_SHADES = 6


@dataclass(frozen=True)
class RowMap:
    places: Floats  # By row, from 0 to 1.
    rows: Ints  # By dot.
    columns: Mapping[str, Sequence[str]]
    features: Features

    @cached_property
    def dots(self) -> Ints:
        return np.argsort(self.rows)

    def visible(self, rows: Ints, is_hidden: Flags) -> Ints:
        """Leave out the hidden rows. If all are, return the nearest other one."""
        if not is_hidden[rows].all() or is_hidden.all():
            return rows[~is_hidden[rows]]
        gaps = squared_lengths(self.places - self.places[rows[0]])
        return np.array([np.where(is_hidden, np.inf, gaps).argmin()])

    def by_labels(self, work: Work) -> dict[str, Any]:
        known = [*work.names, *(name for name in work.classes if name not in work.names)]
        places = np.array([*map(known.index, work.classes), len(known)])
        numbers = class_numbers(known, set(known))
        return self._named(known, places[work.progress.codes], "No label") | {"numbers": numbers}

    def by_hints(self, work: Work) -> dict[str, Any]:
        hints = work.policy.setup.given.hints
        return self.by_cells([""] * len(self.rows) if hints is None else spelt(hints, " or "))

    def by_clusters(self, work: Work) -> dict[str, Any]:
        clusters = work.policy.setup.clusters.of_rows
        names = [f"Cluster {number + 1}" for number in range(clusters.max() + 1)]
        return self._named(names, clusters, "")

    def by_cells(self, cells: Sequence[str]) -> dict[str, Any]:
        texts = pd.Series(cells, dtype=object)
        counts = texts[texts != ""].value_counts()
        numbers = pd.to_numeric(counts.index.str.replace(",", "."), errors="coerce")
        if len(counts) > _MOST_NUMBERS and np.isfinite(numbers).mean() > 0.9:
            values = texts.map(pd.Series(numbers, counts.index)).to_numpy(float)
            return self._scaled(np.where(np.isfinite(values), values, np.nan), power=1)
        listed = counts.index[counts >= _FEWEST_ROWS][:_MOST_NAMES]
        common = sorted(zip(numbers.fillna(np.inf), listed, strict=False))
        names = [name for _, name in common]
        codes = pd.Index(names, dtype=object).get_indexer(texts)
        return self._named(names, codes, "Others" if len(counts) > len(names) else "Blank")

    def by_feature(self, at: int) -> dict[str, Any]:
        """Counts have a long tail, so their colours go by the root."""
        is_counted = self.features.compared is not self.features.raw
        return self._scaled(self.features.column(at), 0.5 if is_counted else 1)

    def _named(self, names: list[str], codes: Ints, rest: str) -> dict[str, Any]:
        codes = np.where(codes < 0, len(names), codes)[self.rows]
        centres = class_centres(self.places[self.rows], codes)
        captions = [(*at, shortened(names[at[2]], 16)) for at in centres if at[2] < len(names)]
        return {
            "names": [*names, rest],
            "colors": [*map(class_color, range(len(names))), None],
            "codes": packed_array(codes.astype(np.uint16)),
            "captions": captions if len(captions) <= 2 * len(CLASS_COLORS) else [],
        }

    def _scaled(self, values: Floats, power: float) -> dict[str, Any]:
        known = values[~np.isnan(values)]
        low, high = usual_range(known) if len(known) else (0, 1)
        shares = np.nan_to_num((values - low) / (high - low)).clip(0, 1) ** power
        codes = np.minimum(_SHADES * shares, _SHADES - 1).astype(np.uint8)
        gaps = " or missing" * (len(known) < len(values))
        return {
            "ends": [number_text(low) + gaps, number_text(high)],
            "codes": packed_array(codes[self.rows]),
        }
