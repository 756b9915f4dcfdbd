"""Where the classes lie, and how any row lies among them."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from fewlabel._auto.space.representation import Rows
from fewlabel._auto.stack.stacking import StackFit
from fewlabel._auto.trust.neighborhoods import Neighborhoods, compared, whitening_within
from fewlabel._auto.trust.traits import Traits
from fewlabel._base.distances import squared_lengths
from fewlabel._base.threads import on_threads
from fewlabel._base.types import Floats, Ints
from fewlabel._preprocessing.matrix import blocks

_NO_LABEL = 1e30  # The squared distance to a class that has none.


@dataclass(frozen=True)
class Reference:
    view: str
    is_wide: bool
    factors: Floats  # That fade out the axes of noise.
    stretched_nodes: Floats  # Times the factors.
    shares: Floats  # Each node's share of each class.
    whitening: Floats  # See ``whitening_within``.
    labelled: Floats  # The tested rows, as ``denoised`` gives them.
    classes: Ints  # Theirs.

    @classmethod
    def of(cls, fit: StackFit, nearby: Neighborhoods, shares: Floats) -> Self:
        space, tested, factors = fit.data.space, fit.data.tested, nearby.basis.factors
        labelled = space.rows.coordinates[space.batches.view][tested] * factors
        return cls(
            view=space.batches.view,
            is_wide=space.is_wide,
            factors=factors,
            stretched_nodes=nearby.basis.nodes,
            shares=shares,
            whitening=whitening_within(nearby.values, shares),
            labelled=labelled[:, factors > 0],
            classes=fit.shares[: len(tested)].argmax(axis=1),
        )

    @property
    def nodes(self) -> Floats:
        return self.stretched_nodes[:, self.factors > 0]

    def denoised(self, rows: Rows) -> Floats:
        return (rows.coordinates[self.view] * self.factors)[:, self.factors > 0]

    def nearness(
        self, rows: Rows, codes: Ints, threads: int, subjects: Ints | None = None
    ) -> Traits:
        """Compare each row's distance to a label of its class, in ``codes``, with that to others.

        With ``subjects`` the rows are the tested ones, and cannot see their own subject's labels.
        """
        task = partial(self._log_ratios, rows, codes, subjects)
        pieces = blocks(len(codes), len(self.labelled) + len(self.whitening), 500_000)
        whitened, plain = np.hstack(list(on_threads(task, pieces, threads)))
        return {"rival's nearness": whitened, "rival's plain nearness": plain}

    def _log_ratios(self, rows: Rows, codes: Ints, subjects: Ints | None, block: slice) -> Floats:
        order = np.argsort(self.classes, kind="stable")
        classes, starts = np.unique(self.classes[order], return_index=True)
        tables = self.denoised(rows.take(block)), self.labelled[order]
        is_own, ratios = codes[block, None] == classes, []
        for axes in self.whitening, np.eye(len(self.whitening)):
            asked, known = (compared(one @ axes, self.is_wide) for one in tables)
            squares = -2 * asked @ known.T
            squares += squared_lengths(known)
            if subjects is not None:
                squares[subjects[block, None] == subjects[order]] = _NO_LABEL
            nearest = np.minimum.reduceat(squares, starts, axis=1) + squared_lengths(asked)[:, None]
            own, rival = (
                np.where(kind, nearest, _NO_LABEL).min(axis=1).clip(1e-9)
                for kind in (is_own, ~is_own)
            )
            ratios.append(np.log(own / rival) / 2)
        return np.clip(ratios, -2, 1) + 0.4  # So that a usual row has about 0.
