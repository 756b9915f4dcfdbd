"""Groups of rows that no label names."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from fewlabel._auto.findings.base import FitResults, RowFinding, row_names
from fewlabel._auto.trust.explanation import standard_means
from fewlabel._auto.trust.support import CLEARLY_UNNAMED
from fewlabel._base.types import Ints
from fewlabel._base.wording import counted

_MARKERS, _DESCRIBED = 4, 3


@dataclass(frozen=True)
class NewGroups(RowFinding):
    rows: Ints
    sizes: list[int]  # This and the next two have an item for each group.
    typical_rows: Ints
    markers: list[list[str]]
    expected_labels: list[float]  # Had the group been labelled as often as the other rows.
    is_clear: bool

    @property
    def warns(self) -> bool:  # type: ignore[override]
        return self.is_clear

    @classmethod
    def find(cls, results: FitResults) -> Self | None:
        analysis, groups = results.analysis, results.analysis.support.groups
        if len(rows := np.flatnonzero(groups >= 0)) == 0:
            return None
        space, sizes = analysis.prepared.space, np.bincount(groups[rows])
        members = groups[space.landmarks, None] == np.arange(len(sizes))
        named = analysis.verdict.chances[space.landmarks] * ~members.any(axis=1, keepdims=True)
        columns, _, means = standard_means(space, np.c_[members, named])
        own, others = np.split(means, [members.shape[1]])
        # A marker sets the group apart from every class, and a high one says more than a low one.
        above, below = own - others.max(axis=0), 0.8 * (others.min(axis=0) - own)
        clearness = np.maximum(above, below)
        encoding = analysis.prepared.preprocessing.encoding
        markers = [
            [
                encoding.phrases(results.feature_names, columns[at])[int(high[at] > 0)]
                for at in np.argsort(-clear, kind="stable")[:_MARKERS]
                if clear[at] > 0
            ]
            for clear, high in zip(clearness, above, strict=True)
        ]
        rate = len(analysis.fit.data.labelled) / (len(groups) - len(rows))
        is_clear = bool(analysis.support.regions.unnamed.max() > CLEARLY_UNNAMED)
        typical = results.typical_rows
        return cls(rows, sizes.tolist(), typical, markers, (rate * sizes).tolist(), is_clear)

    def describe(self, ids: Sequence[str] | None) -> str:
        groups = zip(self.sizes, self.markers, self.expected_labels, self.typical_rows, strict=True)
        sentences = [
            f"About {counted(size, 'row')} form a group with no label"
            + (f", where {expected:.0f} would be usual" if expected >= 2 else "")
            + (f" ({', '.join(markers)})" if markers else "")
            + f": label {row_names([row], ids)}."
            for size, markers, expected, row in groups
        ]
        if more := len(sentences[_DESCRIBED:]):
            sentences[_DESCRIBED:] = [f"So do the rows of {counted(more, 'smaller group')}."]
        causes = "an unnamed class" + (
            ", or another batch" if self.is_clear else ", a batch, or chance"
        )
        return " ".join([*sentences, f"Such a group may be {causes}."])
