"""What the page shows of a row or a selection. It sees no label, so it gives none away."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isnan
from typing import Any

import numpy as np

from fewlabel._auto.hints.markers import Markers
from fewlabel._base.types import Floats, Ints
from fewlabel._preprocessing.matrix import dense, take_columns
from fewlabel._review.features import Features, means_of
from fewlabel._review.pictures import ImageFiles, Pixels

_UNUSUAL, _BINS = 12, 24
_MOST_ROWS, _MOST_PICTURES = 200, 12  # Of a selection.
_LARGE, _SMALL = 640, 128  # A picture's side, alone and among others.
_MOST_CURVES = 200  # From which the usual band is taken.


@dataclass(frozen=True)
class Evidence:
    features: Features
    shown: Mapping[str, Sequence[str]]
    markers: Markers | None
    pictures: ImageFiles | Pixels | None

    def of(self, rows: Ints, pinned: Sequence[str]) -> dict[str, Any]:
        """Several rows must be in random order."""
        features, rows = self.features, rows[:_MOST_ROWS]
        raw, compared = dense(features.raw[rows]), dense(features.compared[rows])
        is_alone, pictures = len(rows) == 1, self.pictures
        chosen = [features.names.index(name) for name in pinned if name in features.names]
        unusual = features.unusual(compared, _UNUSUAL).tolist()
        lists = self._marker_lists
        columns = np.unique([*chosen, *unusual, *(at for one in lists.values() for at in one)])
        columns = columns.astype(np.int64)
        sample = np.sort(dense(take_columns(features.sample, columns, 1)), axis=0)
        means = means_of(raw)
        lines = {
            at: self._line(at, means[at], compared[:, at], others, at in chosen or at in unusual)
            for at, others in zip(columns.tolist(), sample.T, strict=True)
        }
        return {
            "notes": [[name, cells[rows[0]]] for name, cells in self.shown.items() if is_alone],
            "pictures": [
                pictures.picture(row, _LARGE if is_alone else _SMALL)
                for row in rows[:_MOST_PICTURES]
                if pictures
            ],
            "curve": self._curve(means) if len(self.features.spectrum) else None,
            "pinned": [lines[at] for at in chosen],
            "unusual": [lines[at] for at in unusual],
            "markers": [
                [name, [{**lines[at], "sign": sign} for at, sign in signs.items()]]
                for name, signs in lists.items()
            ],
        }

    def _line(
        self, at: int, mean: float, own: Floats, others: Floats, has_histogram: bool
    ) -> dict[str, Any]:
        """``others`` are sorted."""
        value = number_text(mean, 4 if len(own) == 1 else 2)
        line: dict[str, Any] = {"name": self.features.names[at], "value": value}
        if at >= self.features.n_numeric and not np.isnan(mean):
            line["value"] = f"{mean:.0%}" if len(own) > 1 else "yes" if mean else "no"
        own, others = own[~np.isnan(own)], others[~np.isnan(others)]
        if len(own) == 0 or len(others) == 0:
            return line
        line["above"] = np.searchsorted(others, own).mean() / len(others)
        line["below"] = 1 - np.searchsorted(others, own, "right").mean() / len(others)
        if has_histogram:
            ends = usual_range(others)
            for name, values in ("others", others), ("own", own):
                line[name] = np.histogram(values.clip(*ends), _BINS, ends)[0].tolist()
        return line

    @cached_property
    def _marker_lists(self) -> dict[str, dict[int, float]]:
        """Each list's columns, with 1 for high and -1 for low."""
        if self.markers is None:
            return {}
        classes, numeric = self.markers.classes, self.features.sources[: self.features.n_numeric]
        is_numeric = np.isin(self.markers.columns, numeric)
        columns = np.searchsorted(numeric, self.markers.columns[is_numeric]).tolist()
        return {
            " or ".join(map(str, classes.classes[held].tolist())): {
                at: sign for at, sign in zip(columns, signs.tolist(), strict=True) if sign
            }
            for held, signs in zip(classes.held, self.markers.signs[is_numeric].T, strict=True)
        }

    def _curve(self, means: Floats) -> dict[str, Any]:
        own, (low, high) = means[self.features.spectrum], self._usual_band
        return {
            "ends": [self.features.names[at] for at in self.features.spectrum[[0, -1]]],
            "own": _with_gaps(own),
            "low": _with_gaps(low),
            "high": _with_gaps(high),
        }

    @cached_property
    def _usual_band(self) -> Floats:
        rows = self.features.sampled[:: len(self.features.sampled) // _MOST_CURVES + 1]
        curves = dense(self.features.raw[rows])[:, self.features.spectrum]
        return np.quantile(np.where(np.isnan(curves), means_of(curves), curves), [0.05, 0.95], 0)


def _with_gaps(values: Floats) -> list[float | None]:
    """JSON has no NaN."""
    return [None if isnan(value) else value for value in values.tolist()]


def usual_range(values: Floats) -> tuple[float, float]:
    """Take values with no gaps. Outliers do not set the range."""
    least, low, high, most = np.quantile(values, [0, 0.005, 0.995, 1]).tolist()
    return (low, high) if high > low else (least, most if most > least else least + abs(least) + 1)


def number_text(value: float, digits: int = 4) -> str:
    if np.isnan(value):
        return "missing"
    return f"{value:,.0f}" if 10**digits <= abs(value) + 1 < 1e9 else f"{value:z.{digits}g}"
