"""Makes panels from rows whose classes the default has filled in.

The default reads all features and learns from blank rows. A panel learns to give its answers.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.optimize import minimize, nnls
from scipy.special import log_softmax

from fewlabel import _core
from fewlabel._auto.panels.formula import Formula, Logs
from fewlabel._auto.panels.search import Search, chosen_by_vote
from fewlabel._auto.pipeline import Analysis
from fewlabel._auto.select.tempered import Tempered, in_order, standardised
from fewlabel._base.types import Floats, Ints, Matrix
from fewlabel._preprocessing.encoding import encode
from fewlabel._preprocessing.matrix import in_core_form, moments_of
from fewlabel._preprocessing.normalisation import Normalisation, unlogged
from fewlabel._preprocessing.storage import held

_PENALTY, _WORTH_OF_A_LABEL = 3.0, 2.0
_REACH = 3  # In deviations.
_LEEWAY = 1.3  # A new level may lie this many times as far out as any of the fit.
_STEADIEST = 200  # Features, among which the references are found.
_REFERENCE_PENALTY, _LEAST_SHARE = 0.02, 0.01
_STEEPNESS = 4  # A panel's few counts are mostly told by whether they are there at all.


class Built(NamedTuple):
    columns: Ints  # Encoded. The references come last.
    n_references: int
    formula: Formula

    def in_table_order(self, sources: Ints) -> "Built":
        order = np.argsort(sources[self.columns])
        return self._replace(columns=self.columns[order], formula=self.formula.take(order))


@dataclass(frozen=True)
class Builder:
    """Its rows are the landmarks."""

    raw: Matrix  # Encoded, with gaps.
    n_numeric: int
    candidates: Tempered
    normalisation: Normalisation | None
    depths: Floats
    steadiest: Ints  # Encoded columns, for counts.
    search: Search
    seed: int

    @classmethod
    def of(cls, analysis: Analysis, table: Any, tempered: Tempered, search: Search) -> Self:
        stage, space = analysis.prepared.preprocessing, analysis.prepared.space
        raw = held(encode(table, stage.encoding.categories), True, space.threads)[space.landmarks]
        raw = stage.taming(raw, space.landmarks) if stage.taming else raw
        places = np.flatnonzero(~np.isin(tempered.columns, space.covariates))
        if len(places) == 0:
            raise ValueError("Every column that varies is a covariate, so none can be a marker.")
        candidates, normalisation = tempered.at(places), stage.normalisation
        if len(stage.spectrum):  # A baseline can then be taken out only by another wavelength.
            values = _without_gaps(in_order(raw, candidates.columns))
            candidates = replace(candidates, table=standardised(values, space.threads))
        n_numeric = table.shape[1] - len(stage.encoding.categories)
        measured = candidates.columns[candidates.columns < n_numeric]
        moments = moments_of(space.landmark_values, space.threads)
        steadiness = moments.mean[measured] / moments.deviation[measured]
        normalisation = normalisation if isinstance(normalisation, Normalisation) else None
        base = normalisation.log_base if normalisation else None
        counts = _unlogged(raw, base, n_numeric)
        is_measured = np.isin(np.arange(raw.shape[1]), measured).astype(float)
        return cls(
            raw=raw,
            n_numeric=n_numeric,
            candidates=candidates,
            normalisation=normalisation,
            depths=_core.row_sums(counts, is_measured, space.threads)[0],
            steadiest=measured[np.argsort(-steadiness, kind="stable")[:_STEADIEST]],
            search=search,
            seed=space.seed,
        )

    @property
    def n_features(self) -> int:
        return len(np.unique(self.candidates.sources))

    @property
    def takes_ratios(self) -> bool:
        return self.normalisation is not None and self.normalisation.kind == "counts"

    def build(self, rows: Ints, shares: Floats, sizes: Sequence[int]) -> list[Built]:
        """Return a panel of each size. ``shares`` belong to these rows."""
        n_markers = [size - self._n_references(size) for size in sizes]
        lists = chosen_by_vote(self.search, self.candidates, rows, shares, n_markers, self.seed)
        built = []
        for size, places in zip(sizes, lists, strict=True):
            columns, logs = self._with_logs(rows, self.candidates.columns[places], size)
            formula = fit_formula(in_order(self.raw, columns)[rows], shares, logs)
            built.append(Built(columns, len(columns) - len(places), formula))
        return built

    def _n_references(self, size: int) -> int:
        has_room = self.takes_ratios and size < self.n_features and len(self.steadiest) >= size
        return max(size // 5, 1) if has_room else 0

    def _with_logs(self, rows: Ints, columns: Ints, size: int) -> tuple[Ints, Logs | None]:
        """Also add the references."""
        if (treatment := self.normalisation) is None:
            return columns, None
        if not self.takes_ratios:
            depth = 1 if treatment.profile is None else np.median(self.depths)
            none, is_logged = np.zeros(len(columns)), columns < self.n_numeric
            unit = float(depth / treatment.scale)
            return columns, Logs(is_logged, unit, none, none, treatment.log_base)
        others, rows = (
            self.steadiest[~np.isin(self.steadiest, columns)],
            rows[self.depths[rows] > 0],
        )
        offered = np.r_[columns, others]
        counts = _unlogged(in_order(self.raw, offered)[rows], treatment.log_base, len(offered))
        parts = _without_gaps(counts / self.depths[rows, None]) * (offered < self.n_numeric)
        usual = np.where(parts.any(axis=0), parts.mean(axis=0), np.inf)
        chosen, shares = _reference(parts / usual, len(columns), size)
        shares = (shares + _LEAST_SHARE / len(shares)) * np.isfinite(usual[chosen])
        weights = shares / usual[chosen] / (_STEEPNESS * treatment.scale)
        is_logged, shares = offered[chosen] < self.n_numeric, shares / max(shares.sum(), 1e-300)
        are_whole = not treatment.log_base and not (counts[:, chosen] % 1 > 0).any()
        return offered[chosen], Logs(is_logged, 0.0, weights, shares, treatment.log_base, are_whole)


def _reference(parts: Floats, n_markers: int, size: int) -> tuple[Ints, Floats]:
    """Add the columns that make a sum of parts most alike in all rows. Also return its weights."""
    penalty, chosen = _REFERENCE_PENALTY * len(parts), list(range(n_markers))
    while True:
        own = parts[:, chosen]
        penalised = np.r_[own, np.sqrt(penalty) * np.eye(len(chosen))]
        weights = nnls(penalised, np.r_[np.ones(len(own)), np.zeros(len(chosen))])[0]
        if len(chosen) == size:
            return np.array(chosen), weights
        known = np.linalg.qr(own[:, weights > 0])[0].T @ parts
        novelty = np.sum(parts**2, axis=0) - np.sum(known**2, axis=0) + penalty
        gains = ((1 - own @ weights) @ parts).clip(0) ** 2 / novelty
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))


def fit_formula(values: Floats, shares: Floats, logs: Logs | None) -> Formula:
    """Logistic regression on the rows' shares of each class."""
    levels = _without_gaps(values if logs is None else logs(values))
    usual, deviation = levels.mean(axis=0), levels.std(axis=0)
    widths = np.where(deviation > 1e-9 * np.abs(usual), deviation, np.inf)
    X = np.c_[((levels - usual) / widths).clip(-_REACH, _REACH), np.ones(len(levels))]
    worth = np.where(shares.max(axis=1, keepdims=True) == 1, _WORTH_OF_A_LABEL, 1)
    penalties = np.r_[np.full(len(usual), _PENALTY), 1e-3][:, None]

    def loss(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(X.shape[1], -1)
        log_chances = log_softmax(X @ weights, axis=1)
        value = np.sum(penalties * weights**2) / 2 - np.sum(worth * shares * log_chances)
        slope = penalties * weights + X.T @ (worth * (np.exp(log_chances) - shares))
        return value / len(X), slope.ravel() / len(X)

    found = minimize(loss, np.zeros(X.shape[1] * shares.shape[1]), jac=True, method="L-BFGS-B").x
    weights = found.reshape(X.shape[1], -1)
    points = weights[:-1] / widths[:, None]
    limits = np.where(np.isfinite(widths), _limits(levels, widths), [[-np.inf], [np.inf]])
    return Formula(logs, usual, _REACH * deviation, points, weights[-1] - usual @ points, *limits)


def _limits(levels: Floats, widths: Floats) -> Floats:
    """Return the least and the most that is plausible, so coarsely that it is nobody's value."""
    usual, least = levels.mean(axis=0), levels.min(axis=0)
    farthest = np.abs([least - usual, levels.max(axis=0) - usual]) / widths
    below, above = levels.std(axis=0) * np.ceil(4 * (_LEEWAY * farthest + 0.5)) / 4
    # A size that is never near 0 can be ten times too small, and still be few deviations off.
    is_size = (least > 0) & (5 * least > usual)
    return np.array(
        [np.maximum(usual - below, np.where(is_size, usual / 8, -np.inf)), usual + above]
    )


def _without_gaps(values: Floats) -> Floats:
    is_gap = np.isnan(values)
    means = np.nansum(values, axis=0) / np.sum(~is_gap, axis=0).clip(1)
    return np.where(is_gap, means, values)


def _unlogged(X: Matrix, base: float | None, n_columns: int) -> Matrix:
    return X if base is None else unlogged(in_core_form(X), n_columns, base, 1)
