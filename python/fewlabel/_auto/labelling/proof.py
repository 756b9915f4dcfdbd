"""Bounds the number of wrong labels by random checks alone. The manual gives the argument.

Every check bets against each labelling that the table might truly have. Against the true one the
bets are fair, so by Ville's inequality their product ever reaches 1 / risk with a chance of at most
that risk. Its log is a sum over the rows, so one matrix holds it for all labellings at once. After
Waudby-Smith and Ramdas, "Confidence Sequences for Sampling Without Replacement".
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fewlabel._base.types import Flags, Floats, Ints


def draw_checks(
    rates: Floats, sizes: Ints, stake: float, count: int, random: np.random.Generator
) -> tuple[Ints, Floats]:
    """Draw subjects one after another, each with a chance in proportion to its rate.

    Also return by subject the log of what the bets win for each of its rows whose label is wrong.
    A rate must exceed ``stake`` times the subject's size.
    """
    drawn = np.argsort(random.exponential(size=len(rates)) / rates)[:count]
    undrawn = np.delete(rates, drawn).sum()
    won = np.cumsum(stake / (undrawn + np.cumsum(rates[drawn][::-1])[::-1]))
    gains = np.full(len(rates), won[-1])
    gains[drawn] = won + np.log1p(-stake * sizes[drawn] / rates[drawn]) / sizes[drawn]
    return drawn, gains


@dataclass(frozen=True)
class Proof:
    """Any rows can be wrong together, as long as their costs add up to less than the slack."""

    costs: Floats  # By row. Infinite where the label is known to be right.
    slack: float

    @classmethod
    def of(cls, evidence: Floats, said: Flags, held: Flags, codes: Ints, risk: float) -> Self:
        """The matrices are by row and class, and ``codes`` are the labels to judge.

        ``evidence`` is the log of what the bets have won if the row is of that class. A row's last
        answer allows the classes that it has ``held``, and any of its answers those ``said``.
        """
        least = evidence.min(axis=1, where=said, initial=np.inf)
        is_other = held & (np.arange(held.shape[1]) != codes[:, None])
        costs = evidence.min(axis=1, where=is_other, initial=np.inf) - least
        # Lucky bets on rows that are mended by now must not prove the rest without a check.
        return cls(costs, max(-np.log(risk) - least.sum(), -np.log(risk) / 2))

    def most_wrong(self, order: Ints | None = None) -> Ints:
        """Return the bound for the first row of ``order``, for the first two, and so on.

        The costs must fall along it. Its last figure is that of the whole table.
        """
        costs = -np.sort(-self.costs) if order is None else self.costs[order]
        sums = np.r_[0, np.cumsum(np.minimum(costs, 2 * self.slack))]
        return np.arange(1, len(sums)) - np.searchsorted(sums, sums[1:] - self.slack, "right")
