"""A panel's formula: from its own features to a level for each, and from those to points."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import softmax

from fewlabel._base.types import Flags, Floats, Ints


@dataclass(frozen=True)
class Logs:
    """A level is ``log(1 + value / reference)``, and the reference ``unit + values @ weights``."""

    is_logged: Flags  # A category is not.
    unit: float
    weights: Floats  # For counts. A row's depth then cancels.
    shares: Floats  # Each feature's usual part in the reference, to allow for gaps.
    log_base: float | None  # Of counts that come as log(1 + count).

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

    def levels(self, values: Floats) -> Floats:
        """A gap stays one."""
        return values if self.logs is None else self.logs(values)

    def probabilities(self, values: Floats) -> Floats:
        levels = self.levels(values).clip(self.usual - self.reach, self.usual + self.reach)
        levels = np.where(np.isnan(levels), self.usual, levels)
        # Summed in one order, so that a row's company cannot even change the rounding.
        return softmax(self.start + (levels[:, :, None] * self.points).sum(axis=1), axis=1)

    def are_strange(self, values: Floats) -> Flags:
        """Mark the rows in which most levels are missing or beyond their limits, or all are 0."""
        is_inside = np.abs(self.levels(values) - self.usual) <= self.reach
        is_relative = self.logs is not None and self.logs.weights.any()
        is_empty = is_relative & ((np.nansum(values, axis=1) == 0) | (values < 0).any(axis=1))
        return (is_inside.mean(axis=1) < 0.5) | is_empty

    def take(self, order: Ints) -> "Formula":
        logs = self.logs
        if logs is not None:
            parts = logs.is_logged[order], logs.unit, logs.weights[order], logs.shares[order]
            logs = Logs(*parts, logs.log_base)
        return Formula(logs, self.usual[order], self.reach[order], self.points[order], self.start)

    def table(self, features: list[str], classes: list[str]) -> pd.DataFrame:
        columns = {"lowest": self.usual - self.reach, "highest": self.usual + self.reach}
        if self.logs is not None and self.logs.weights.any():
            columns = {"weight": self.logs.weights, **columns}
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
            steps.append("A feature's level is ln(1 + count / reference).")
        else:
            steps.append(f"A feature's level is ln(1 + |value| / {logs.unit:.6g}), with its sign.")
        return [
            *steps,
            "Keep each level between its lowest and highest. For a gap, take their middle.",
            "For each class, add up its start and each level times its points.",
            "The most points win. A class's chance is e^points, over the sum of that for all.",
        ]
