"""Accuracy and stability from the folds of the multi-view experiment."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from fewlabel.evaluation import jaccard_stability, nogueira_stability, prediction_stability
from papers.output import (
    add_legend,
    draw_leads,
    draw_lines,
    lead,
    means,
    panels,
    write_figure,
    write_table,
)

OURS = "Ensemble"


def scored(results: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each run, with the stabilities of the groups of runs that it belongs to."""
    results = results.fillna({"measure": "", "radius": 0})
    results["accuracy"] = results["hits"].map(lambda hits: 100 * sum(hits) / len(hits))
    results["size"] = results["features"].map(len, na_action="ignore")
    setting = ["table", "method", "measure", "radius"]
    # Folds share no test row, so the runs that are compared differ in their noise instead.
    for name, by, measure in [
        ("stability", "round", _classification_stability),
        ("jaccard", "noise", _selection_stability(jaccard_stability)),
        ("nogueira", "noise", _selection_stability(nogueira_stability)),
    ]:
        groups = results.groupby([*setting, by])
        values = [measure(runs) if len(runs) > 1 else np.nan for _, runs in groups]
        results[name] = np.take(values, groups.ngroup())
    return results


def _classification_stability(runs: pd.DataFrame) -> float:
    return 100 * prediction_stability(runs["hits"].tolist())


def _selection_stability(index: Callable[[np.ndarray], float]) -> Callable[[pd.DataFrame], float]:
    def measure(runs: pd.DataFrame) -> float:
        if runs["features"].isna().any():
            return np.nan
        supports = np.zeros((len(runs), runs["width"].iloc[0]), dtype=bool)
        for support, features in zip(supports, runs["features"], strict=True):
            support[features] = True
        return index(supports)

    return measure


def by_table(results: pd.DataFrame, value: str) -> pd.DataFrame:
    """Return a row for each method and measure, with a method's measures side by side."""
    measures = results.groupby("method", sort=False)["measure"].unique()
    rows = [(method, measure) for method, held in measures.items() for measure in held]
    scores = results.groupby(["method", "measure", "table"])[value].mean().unstack()
    return scores.reindex(rows, columns=results["table"].unique())


def gaps(scores: pd.DataFrame) -> pd.DataFrame:
    """Return the ensemble's lead with the rival's measure, or on average if the rival has none."""
    ours, rivals = scores.loc[OURS], scores.drop(OURS, level=0)
    matched = [ours.loc[measure] if measure else ours.mean() for _, measure in rivals.index]
    return np.array(matched) - rivals


def named(table: pd.DataFrame) -> pd.DataFrame:
    return table.set_axis([", ".join(filter(None, row)) for row in table.index])


def summary(results: pd.DataFrame) -> pd.DataFrame:
    accuracy, stability = by_table(results, "accuracy"), by_table(results, "stability")

    def mean_of(value: str, form: str) -> pd.Series:
        return by_table(results, value).mean(axis=1).map(form.format, na_action="ignore")

    columns = {
        "Accuracy": accuracy.mean(axis=1),
        "Ensemble's lead": gaps(accuracy).apply(lead, axis=1),
        "Its wins": (gaps(accuracy) > 1e-9).sum(axis=1).astype(str),
        "Stability": stability.mean(axis=1),
        "Its lead": gaps(stability).apply(lead, axis=1),
        "Features": mean_of("size", "{:.0f}"),
        "Jaccard": mean_of("jaccard", "{:.2f}"),
        "Nogueira": mean_of("nogueira", "{:.2f}"),
    }
    return named(pd.DataFrame(columns, index=accuracy.index))


def write_tables(results: pd.DataFrame, folder: Path, part: str) -> None:
    write_table(summary(results), folder, part)
    by_noise = means(results, "noise").add_suffix("%")
    write_table(by_noise, folder, f"{part}-noise", corner="Noise")
    named(by_table(results, "accuracy")).to_csv(folder / f"{part}-tables.csv", index_label="Method")


def report_reducts(results: pd.DataFrame, folder: Path) -> None:
    results = scored(results)
    write_tables(results, folder, "reducts")
    by_measure = results[results["measure"] != ""].groupby("measure", sort=False)
    figure, axes = panels(1, len(by_measure), 2.8, sharey=True)
    for ax, (measure, rows) in zip(axes, by_measure, strict=True):
        scores = means(rows, "radius")
        for method, runs in results[results["measure"] == ""].groupby("method", sort=False):
            scores.loc[method] = runs["accuracy"].mean()
        draw_lines(ax, scores)
        ax.set(title=measure, xlabel="Radius")
    axes[0].set_ylabel("Accuracy, %")
    add_legend(figure)
    write_figure(figure, folder, "reducts")


def report_rivals(results: pd.DataFrame, folder: Path) -> None:
    results = scored(results)
    write_tables(results, folder, "rivals")
    figure = draw_leads(named(gaps(by_table(results, "accuracy"))), "the ensemble")
    write_figure(figure, folder, "multiview")
