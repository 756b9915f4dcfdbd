"""A panel's formula: from its own features to a level for each, and from those to points."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from fewlabel._base.types import Flags, Floats, Ints

_MOST_OF_A_LOG = 20


@dataclass(frozen=True)
class Logs:
    """A level is ``log(1 + value / reference)``, and the reference ``unit + values @ weights``."""

    is_logged: Flags  # A category is not.
    unit: float
    weights: Floats  # For counts. A row's depth then cancels.
    shares: Floats  # Each feature's usual part in the reference, to allow for gaps.
    log_base: float | None  # Of counts that come as log(1 + count).
    are_whole: bool = False  # The fit saw only whole counts.

    def __call__(self, values: Floats) -> Floats:
        plain = values if self.log_base is None else self.log_base ** values.clip(max=300) - 1
        known = 1 - np.isnan(plain) @ self.shares
        reference = self.unit + np.nansum(plain * self.weights, axis=1) / known.clip(1e-9)
        ratios = plain / np.where(reference > 0, reference, np.inf)[:, None]
        return np.where(self.is_logged, np.sign(ratios) * np.log1p(np.abs(ratios)), values)


@dataclass(frozen=True)
class Formula:
    logs: Logs | None
    # By feature. The limits lie equally far from the usual level, and hold nobody's value.
    usual: Floats
    reach: Floats
    points: Floats  # By feature and class, for each unit of its level.
    start: Floats  # By class.
    # By feature: the levels beyond which the fit saw nothing near. They are rounded outwards.
    least: Floats
    most: Floats

    def levels(self, values: Floats) -> Floats:
        """A gap stays one."""
        return values if self.logs is None else self.logs(values)

    def probabilities(self, values: Floats) -> Floats:
        levels = self.levels(values).clip(self.usual - self.reach, self.usual + self.reach)
        levels = np.where(np.isnan(levels), self.usual, levels)
        # Summed in one order, so that a row's company cannot even change the rounding.
        return softmax(self.start + (levels[:, :, None] * self.points).sum(axis=1), axis=1)

    def are_far(self, values: Floats) -> Flags:
        levels = self.levels(values)
        return (levels < self.least) | (levels > self.most)

    def are_strange(self, values: Floats) -> Flags:
        """Mark the rows with a far level or mostly gaps, and those that are no counts."""
        is_strange = self.are_far(values).any(axis=1) | (np.isnan(values).mean(axis=1) > 0.5)
        if self.logs is None or not self.logs.weights.any():
            return is_strange
        counts = np.nan_to_num(values[:, self.logs.is_logged])
        largest = counts.max(axis=1)
        are_logs = (counts % 1 > 0).any(axis=1) & (largest > 1) & (largest < _MOST_OF_A_LOG)
        return (
            is_strange
            | (largest == 0)
            | (counts < 0).any(axis=1)
            | (self.logs.are_whole & are_logs)
        )

    def take(self, order: Ints) -> "Formula":
        def in_order(record: Any, *names: str) -> Any:
            return replace(record, **{name: getattr(record, name)[order] for name in names})

        logs = self.logs and in_order(self.logs, "is_logged", "weights", "shares")
        return replace(in_order(self, "usual", "reach", "points", "least", "most"), logs=logs)

    def table(self, features: list[str], classes: list[str]) -> pd.DataFrame:
        columns = {"lowest": self.usual - self.reach, "highest": self.usual + self.reach}
        if self.logs is not None and self.logs.weights.any():
            columns = {"weight": self.logs.weights, "share": self.logs.shares, **columns}
        names = [f"points_{name}" for name in classes]
        table = pd.DataFrame(columns | dict(zip(names, self.points.T, strict=True)), features)
        start = pd.DataFrame([self.start], ["(start)"], names)
        return pd.concat([table, start]).rename_axis("feature")

    def steps(self) -> list[str]:
        """Say how to use ``table``."""
        logs, steps = self.logs, []
        if logs is not None and logs.log_base:
            steps.append(f"Turn each value v into the count {logs.log_base:.6g}^v - 1.")
        if logs is None:
            steps.append("A feature's level is its value.")
        elif logs.weights.any():
            steps.append("Multiply each count by its weight, and add them up to the reference.")
            steps.append("If counts are missing, divide that by the sum of the others' shares.")
            steps.append("A feature's level is ln(1 + count / reference).")
        else:
            steps.append(f"A feature's level is ln(1 + |value| / {logs.unit:.6g}), with its sign.")
        return [
            *steps,
            "Keep each level between its lowest and highest. For a gap, take their middle.",
            "For each class, add up its start and each level times its points.",
            "The most points win. A class's chance is e^points, over the sum of that for all.",
        ]
