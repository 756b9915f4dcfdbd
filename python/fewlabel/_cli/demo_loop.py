"""The demo's labelling loop, with the hidden truth in the part of the user."""

from io import BytesIO
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from fewlabel._auto.loop import LabellingLoop

PLOT = "loop.png"
_ROWS_OF_A_ROUND = 20


class Step(NamedTuple):
    n_answers: int
    error: float
    bound: float


def play(X: Any, truth: Any, seed: int) -> bytes:
    """Print each round, and return the plot."""
    loop, steps = LabellingLoop(X, random_state=seed), []
    print(f"The labelling loop, from no labels to {loop.max_error:.0%} error")
    print("  answers  truly wrong  proven at most  answers left")
    while not loop.done:
        rows = loop.ask(_ROWS_OF_A_ROUND)
        loop.tell(rows, truth[rows])
        steps.append(step := Step(loop.n_answers, np.mean(loop.labels != truth), loop.error_bound))
        figures = f"{step.n_answers:9}{step.error:13.1%}{step.bound:16.1%}{loop.answers_left:14}"
        print(figures, flush=True)
    print(loop)
    return _plot(steps, loop.max_error)


def _plot(steps: list[Step], max_error: float) -> bytes:
    answers, errors, bounds = np.transpose(steps)
    ax = Figure(figsize=(6.4, 3.6), layout="constrained").add_subplot()
    ax.plot(answers, bounds, "o-", color="#D55E00", label="Proven bound")
    ax.plot(answers, errors, "s-", color="#0072B2", label="True error")
    ax.axhline(max_error, color="grey", linestyle="--", label="Allowed error")
    ax.set_yscale("symlog", linthresh=max_error, linscale=0.5)
    ax.set(xlim=(0, None), ylim=(0, 1.1), xlabel="Answers", ylabel="Wrong labels")
    ax.set_yticks([0, 0.02, 0.05, 0.1, 0.2, 0.5, 1])
    ax.yaxis.set_major_formatter(PercentFormatter(1, 0))
    ax.spines[["top", "right"]].set_visible(False)
    ax.legend(frameon=False, loc="lower left", bbox_to_anchor=(0, 1), ncols=3)
    ax.figure.savefig(stream := BytesIO(), format="png", dpi=130)  # type: ignore[union-attr]
    return stream.getvalue()
