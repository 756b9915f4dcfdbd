"""Tables and figures in the form that docs/papers.md uses."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy import stats

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = "os^DvPX"


def means(results: pd.DataFrame, by: str | list[str], value: str = "accuracy") -> pd.DataFrame:
    """Return a row for each method and a column for each level of `by`, in the protocol's order."""
    return results.pivot_table(value, "method", by, sort=False)


def margin(values: pd.Series) -> float:
    """Return half the width of Student's 95% interval for the mean."""
    return stats.t.ppf(0.975, len(values) - 1) * values.sem() if len(values) > 1 else np.nan


def lead(gaps: pd.Series) -> str:
    if gaps.isna().all():
        return ""
    half = margin(gaps)
    mean = f"{gaps.mean():+.1f}".replace("-", "\N{MINUS SIGN}")
    return mean if np.isnan(half) else f"{mean} ± {half:.1f}"


def leads(scores: pd.DataFrame, ours: str) -> pd.Series:
    """Return the lead of one row over each other, paired by column."""
    gaps = scores.loc[ours] - scores.drop(ours)
    return gaps.apply(lead, axis=1)


def write_table(table: pd.DataFrame, folder: Path, name: str, corner: str = "Method") -> None:
    """Write NAME.csv with all digits and NAME.md with one decimal, and print the latter."""
    table.to_csv(folder / f"{name}.csv", index_label=corner)
    text = markdown(table, corner)
    (folder / f"{name}.md").write_text(text, encoding="utf-8")
    print(f"\n{name}.md\n\n{text}", flush=True)


def markdown(table: pd.DataFrame, corner: str) -> str:
    rows = [[corner, *table.columns], *table.itertuples()]
    lines = ["| " + " | ".join(map(_cell, row)) + " |" for row in rows]
    lines.insert(1, "|---" * len(rows[0]) + "|")
    return "\n".join(lines) + "\n"


def _cell(value: object) -> str:
    if pd.isna(value):
        return ""
    return f"{value:.1f}" if isinstance(value, float) else str(value)


def panels(rows: int, columns: int, height: float, **shared: bool) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(9, height), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
    for ax in axes:
        ax.spines[["top", "right"]].set_visible(False)
    return figure, axes


def draw_lines(ax: Axes, scores: pd.DataFrame) -> None:
    for place, (method, row) in enumerate(scores.iterrows()):
        ax.plot(row, color=COLORS[place], marker=MARKERS[place], ms=4, label=method.strip("`"))


def add_legend(figure: Figure) -> None:
    handles, names = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles, names, loc="outside upper center", ncols=len(names), frameon=False)


def draw_leads(gaps: pd.DataFrame, ours: str) -> Figure:
    """Draw a dot for each rival (row) and table (column), and each rival's mean and interval."""
    figure, (ax,) = panels(1, 1, 0.8 + 0.27 * len(gaps))
    ax.axvline(0, color="grey", linewidth=0.8)
    for place, (_, row) in enumerate(gaps.iterrows()):
        ax.plot(row, np.full(len(row), place), "o", color=COLORS[5], ms=4)
        ax.errorbar(row.mean(), place, xerr=margin(row), fmt="D", color="black", ms=5, capsize=3)
    ax.set_yticks(range(len(gaps)), [method.replace("`", "") for method in gaps.index])
    ax.set_ylim(len(gaps) - 0.5, -0.5)
    ax.set_xlabel(f"Lead of {ours} in points: each table, and the mean with its 95% interval")
    return figure


def write_figure(figure: Figure, folder: Path, name: str) -> None:
    figure.savefig(folder / f"paper-{name}.png", dpi=85)
