"""Finds a panel's few columns in a new table."""

import warnings
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator

from fewlabel._auto.select.tempered import in_order
from fewlabel._base.frames import as_pandas, unpacked
from fewlabel._base.types import Floats, Ints, Matrix
from fewlabel._base.wording import listed
from fewlabel._preprocessing.encoding import Encoding, as_table, category_names, encode
from fewlabel._preprocessing.row_blocks import each_block
from fewlabel._preprocessing.storage import held


@dataclass(frozen=True)
class PanelColumns:
    positions: Ints  # In the table of the fit.
    categories: list[list[str]]  # For each: none, or the one that counts and then the others.

    @classmethod
    def of(cls, columns: Ints, encoding: Encoding) -> Self:
        """Take encoded columns."""
        positions, suffixes = encoding.sources[columns], encoding.suffixes
        categories = [
            sorted(
                encoding.categories.get(at, []), key=lambda name: f": {name}" != suffixes[column]
            )
            for at, column in zip(positions.tolist(), columns, strict=True)
        ]
        return cls(positions.astype(np.int64), categories)

    def titles(self, names: list[str]) -> list[str]:
        pairs = zip(names, self.categories, strict=True)
        return [f"{name}: {own[0]}" if own else name for name, own in pairs]

    def steps(self) -> list[str]:
        return ["A category's level is 1 if the row has it, and else 0."] * any(self.categories)

    def read(self, X: Any, panel: Any) -> Floats:
        if isinstance(X, pd.Series | dict) and not sparse.issparse(X):  # One format is a dict.
            X = pd.DataFrame([dict(X)])
        cells, header = unpacked(X, may_stay_put=True)
        if header is None or not hasattr(panel, "feature_names_in_"):
            table, places = self._by_position(X, panel)
        else:
            places = _places(header.columns, list(panel.feature_names_in_[self.positions]))
            table = cells if isinstance(cells, pd.DataFrame) else as_table(X, BaseEstimator(), True)
        if isinstance(table, pd.DataFrame):
            columns = (table.iloc[:, [at]] for at in places)
            return np.hstack(list(map(_numbers, columns, self.categories)))
        if any(self.categories):
            raise ValueError("This panel reads categories, so X must be a DataFrame.")
        values = held(encode(table, {}), is_lean=True, threads=1)
        return np.vstack(list(each_block(values, partial(_columns, places), "Reading markers", 1)))

    def _by_position(self, X: Any, panel: Any) -> tuple[Any, Ints]:
        size = len(self.positions)
        shape = getattr(X := as_pandas(X), "shape", None) or np.asarray(X, dtype=object).shape
        if len(shape) == 2 and shape[1] == size != panel.n_features_in_:
            return as_table(X, BaseEstimator(), reset=True), np.arange(size)
        return as_table(X, panel, reset=False), self.positions


def _places(header: pd.Index, names: list[str]) -> Ints:
    if missing := [name for name in names if name not in header]:
        raise ValueError(
            f"X lacks {listed(missing)}, which the panel needs. If one was not measured, add it as "
            "a column of NaN."
        )
    if len(places := header.get_indexer_for(names)) > len(names):
        repeated = [name for name in names if np.sum(header == name) > 1]
        raise ValueError(f"X has several columns named {listed(repeated)}. Keep one of each.")
    return places


def _numbers(column: pd.DataFrame, categories: list[str]) -> Floats:
    if categories and (new := set(category_names(column.iloc[:, 0]).dropna()) - set(categories)):
        warnings.warn(
            f"Column {column.columns[0]!r} holds {listed(sorted(new), 3)}, which the panel does "
            "not know and takes as missing. Check the spelling.",
            stacklevel=2,
        )
    return np.asarray(encode(column, {0: categories} if categories else {}), dtype=float)[:, :1]


def _columns(places: Ints, X: Matrix, _: Ints) -> Floats:
    return in_order(X, places)
