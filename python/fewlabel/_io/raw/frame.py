"""A table whose columns have types, as Parquet files and notes on samples give it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from fewlabel._base.types import Floats
from fewlabel._io.cells import as_text, cleaned
from fewlabel._io.raw.grid import Grid
from fewlabel._io.raw.source import Source
from fewlabel._io.request import Request
from fewlabel._preprocessing.matrix import blocks


@dataclass(kw_only=True, eq=False)
class Frame(Source):
    values: pd.DataFrame

    @classmethod
    def of(cls, values: pd.DataFrame, request: Request, **facts: Any) -> Self:
        header = [cleaned(str(name)) for name in values.columns]
        kinds = enumerate(values.dtypes)
        categorical = {at for at, kind in kinds if isinstance(kind, pd.CategoricalDtype)}
        return cls(request, header, values=values, categorical=categorical, **facts)

    @classmethod
    def indexed(cls, values: pd.DataFrame, request: Request) -> Self:
        """The index becomes the first column, and holds the ids."""
        return cls.of(values.reset_index(allow_duplicates=True), request, id_at=0)

    def __len__(self) -> int:
        return len(self.values)

    def cells(self, columns: Sequence[int]) -> Iterator[list[str]]:
        for block in blocks(len(self), 1000 * (len(columns) + 1)):
            part = self.values.iloc[block, list(columns)].astype(object)
            for row in np.where(part.isna(), "", part).tolist():
                yield list(map(self._text, row))

    def texts(self, column: int) -> list[str]:
        if not isinstance((values := self.values.iloc[:, column]).dtype, pd.CategoricalDtype):
            pairs = zip(values.tolist(), values.isna().tolist(), strict=True)
            return ["" if is_gap else self._text(value).strip() for value, is_gap in pairs]
        names = [self._text(name).strip() for name in values.cat.categories.tolist()]
        return np.array([*names, ""], dtype=object)[values.cat.codes].tolist()

    def numbers(self, columns: list[int]) -> Floats:
        """Text is read as in a CSV file."""
        part = self.values.iloc[:, columns]
        is_plain = np.array([kind.kind in "biuf" for kind in part.dtypes], dtype=bool)
        if is_plain.all():
            return part.to_numpy(float, na_value=np.nan, copy=True)
        numbers, others = np.empty(part.shape), np.compress(~is_plain, columns).tolist()
        numbers[:, is_plain] = self.numbers(np.compress(is_plain, columns).tolist())
        numbers[:, ~is_plain] = Grid.copy_of(self, others).numbers(list(range(len(others))))
        return numbers

    def _text(self, value: Any) -> str:
        if isinstance(value, str):
            return value
        if isinstance(value, np.ndarray):  # A list of candidates.
            return self.request.separator.join(map(as_text, value.tolist()))
        return as_text(value).removesuffix(" 00:00:00")
