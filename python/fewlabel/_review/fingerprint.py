"""Tells whether a table is still the one that a review began with."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fewlabel._auto.labelling.policy import Policy
from fewlabel._base.types import Ints, Matrix
from fewlabel._base.wording import listed
from fewlabel._preprocessing.matrix import stored, with_stored
from fewlabel._preprocessing.row_blocks import each_block
from fewlabel._review.features import Features

_ODD = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Fingerprint:
    rows: str  # A digest of their ids and subjects.
    labels: str | None  # A digest of those that came with the table, if they are still known.
    features: list[str]
    sums: Ints  # A checksum of each feature.

    @classmethod
    def of(cls, policy: Policy, features: Features, ids: Sequence[str], given: Any) -> Self:
        sums = sum(each_block(features.raw, _checksums, "Checking the table", 1))
        rows = _digest([list(ids), policy.setup.subjects.tolist()])
        labels = None if policy.progress.n_answers else _digest(list(given))
        return cls(rows, labels, features.names, np.asarray(sums).view(np.int64))

    def change_since(self, earlier: Self) -> str | None:
        """Some features may come or go, since the proof is about the rows."""
        if self.rows != earlier.rows:
            return "its rows, their order, their ids or their subjects differ"
        before = dict(zip(earlier.features, earlier.sums.tolist(), strict=True))
        now = dict(zip(self.features, self.sums.tolist(), strict=True))
        common = [name for name in now if name in before]
        if 2 * len(common) < min(len(before), len(now)):
            return "most of its features are others"
        if changed := [name for name in common if now[name] != before[name]]:
            return f"the values of {listed(changed)} differ"
        if self.labels and earlier.labels and self.labels != earlier.labels:
            return "its own labels differ"
        return None


def _digest(values: Any) -> str:
    return sha256(json.dumps(values).encode()).hexdigest()


def _checksums(X: Matrix, rows: Ints) -> NDArray[np.uint64]:
    """Whole numbers that wrap round, so neither the blocks nor a sparse form changes them."""
    values = np.nan_to_num(stored(X).astype(float), nan=np.pi, copy=False) + 0.0
    weights = _mixed(rows.astype(np.uint64) + np.uint64(1)) | np.uint64(1)
    return np.asarray(weights @ with_stored(X, _mixed(values.view(np.uint64))))


def _mixed(bits: NDArray[np.uint64]) -> NDArray[np.uint64]:
    bits = (bits ^ (bits >> np.uint64(32))) * _ODD
    return bits ^ (bits >> np.uint64(29))
