"""A table's values, and which of them stand out in some rows. No label or guess has a part."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from scipy.ndimage import maximum_filter1d

from fewlabel._auto.labelling.setup import Setup
from fewlabel._base.types import Floats, Ints, Matrix
from fewlabel._base.wording import listed
from fewlabel._preprocessing.encoding import Encoding, encode, find_categories
from fewlabel._preprocessing.matrix import (
    LONG,
    Moments,
    columns_of,
    dense,
    moments_of,
    stored,
    take_columns,
    with_stored,
)
from fewlabel._preprocessing.normalisation import Normalisation
from fewlabel._preprocessing.row_blocks import RowBlocks, each_block
from fewlabel._preprocessing.storage import held

_AXES, _FARTHEST, _PEAKS = 20, 5, 20


@dataclass(frozen=True)
class Features:
    """A category is a column of its own here, as in "site: north"."""

    names: list[str]
    sources: Ints  # The user's column of each.
    n_numeric: int
    raw: Matrix | RowBlocks  # What is shown.
    compared: Matrix | RowBlocks  # The same, with each row's depth taken out if it has one.
    sampled: Ints  # The rows that others are compared with.
    sample: Matrix  # Of ``compared``.
    moments: Moments  # Of the sample.
    weights: Floats
    spectrum: Ints  # Its columns, if the rows are spectra.

    @classmethod
    def of(cls, setup: Setup) -> Self:
        space, categories = setup.prepared.space, find_categories(setup.table)
        raw = held(encode(setup.table, categories), True, space.threads)
        is_normalised = isinstance(setup.prepared.preprocessing.normalisation, Normalisation)
        compared = space.rows.table if is_normalised else raw
        sample = compared[sampled := np.sort(space.order[:LONG])]
        moments, weights = moments_of(sample, space.threads), np.ones(raw.shape[1])
        if space.is_wide:
            points = space.rows.coordinates["standard"][sampled, :_AXES]
            weights = _shared_deviation(sample, moments, points)
        encoding, names = Encoding(categories, weights), feature_names(setup)
        columns = zip(encoding.sources, encoding.suffixes, strict=True)
        return cls(
            names=[names[source] + suffix for source, suffix in columns],
            sources=encoding.sources,
            n_numeric=len(names) - len(categories),
            raw=raw,
            compared=compared,
            sampled=sampled,
            sample=sample,
            moments=moments,
            weights=weights,
            spectrum=space.spectrum,
        )

    def find(self, name: str) -> int:
        for spell in (str, str.casefold):
            if (wanted := spell(name)) in (names := list(map(spell, self.names))):
                return names.index(wanted)
        alike = [known for known in self.names if wanted in known.casefold()]
        advice = f" Some that hold it are {listed(alike)}." if alike else ""
        raise ValueError(f"No feature is named {name!r}.{advice}")

    def column(self, at: int) -> Floats:
        task = partial(_columns, np.array([at]))
        return np.concatenate(list(each_block(self.raw, task, "Reading a feature", 1)))[:, 0]

    def unusual(self, values: Floats, n: int) -> Ints:
        """Take some rows of ``compared``, and return the columns that most set them apart."""
        varies = self.moments.deviation > 0
        gaps = (means_of(values) - self.moments.mean) / np.where(varies, self.moments.deviation, 1)
        scores = np.nan_to_num(np.abs(gaps)) * varies
        scores = _FARTHEST * np.tanh(scores / _FARTHEST) * self.weights
        if len(self.spectrum):  # Only peaks, or the list would hold twelve neighbours.
            curve = scores[self.spectrum]
            is_peak = curve == maximum_filter1d(curve, len(curve) // _PEAKS + 1)
            scores[self.spectrum] = curve * is_peak
        best = np.argsort(-scores, kind="stable")[:n]
        return best[scores[best] > 0]


def feature_names(setup: Setup) -> list[str]:
    names: Any = getattr(setup.classifier, "feature_names_in_", range(setup.table.shape[1]))
    return list(map(str, names))


def means_of(values: Floats) -> Floats:
    """By column, and NaN if it has only gaps."""
    counts = np.sum(~np.isnan(values), axis=0)
    return np.nansum(values, axis=0) / np.where(counts, counts, np.nan)


def _columns(columns: Ints, X: Matrix, _: Ints) -> Floats:
    return dense(take_columns(X, columns, 1))


def _shared_deviation(sample: Matrix, moments: Moments, points: Floats) -> Floats:
    """Return the part of each column that goes with the main axes.

    Among thousands of genes, the most extreme in one cell are otherwise stray counts of rare ones.
    """
    axes = np.linalg.qr(points - points.mean(axis=0))[0]
    means = np.nan_to_num(moments.mean)
    values = np.where(np.isnan(stored(sample)), means[columns_of(sample)], stored(sample))
    along = axes.T @ with_stored(sample, values) - np.outer(axes.sum(axis=0), means)
    lengths = np.sqrt(len(points)) * np.where(moments.deviation > 0, moments.deviation, np.inf)
    return np.linalg.norm(along, axis=0) / lengths
