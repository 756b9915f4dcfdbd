"""The experiments of Lü, Miao and Hu (2020): ML-SSL on two moons, its k, its rivals, and German."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import few_per_class
from papers.output import (
    COLORS,
    add_legend,
    draw_lines,
    lead,
    leads,
    means,
    panels,
    write_figure,
    write_table,
)
from papers.runner import Record, Runner, Table, Unit, common_options, load_tables, positive
from papers.trials import YARDSTICKS, few_label_units
from sklearn.base import clone
from sklearn.datasets import make_moons
from sklearn.metrics import balanced_accuracy_score

import fewlabel as fl

TABLES = ["wbc", "vote", "german", "ionosphere", "heart", "monk1"]
MOONS = Table("moons", *make_moons(200, noise=0.1, random_state=0))
OURS = "ML-SSL"
# The accuracies that the paper's text gives, by table and labels a class.
PUBLISHED = {("wbc", 10): 96.53, ("vote", 2): 87.47, ("german", 10): 73.16}


def rivals() -> dict[str, Any]:
    """The paper gives no settings, so each rival runs in several forms, named after a colon."""
    forms = [
        ("GFHF", "harmonic", "knn"),
        ("LGC", "consistency", "knn"),
        ("S2LRR", "harmonic", "low_rank"),
        ("S2LRR", "consistency", "low_rank"),
    ]
    return {
        f"{name}: {rule}, {neighbors}": fl.GraphPropagation(rule, graph, neighbors, class_mass=True)
        for name, rule, graph in forms
        for neighbors in (10, 30)
    }


def best_forms(results: pd.DataFrame) -> pd.DataFrame:
    """Keep each rival's best form on each table. This hindsight favours the rivals."""
    results = results.assign(form=results["method"], method=results["method"].str.split(":").str[0])
    scores = results.groupby(["table", "method", "form"])["accuracy"].mean()
    best = scores.groupby(["table", "method"]).idxmax()
    return results[pd.MultiIndex.from_frame(results[["table", "method", "form"]]).isin(best)]


def summary(results: pd.DataFrame, by: str, ours: str) -> pd.DataFrame:
    """The claims are about these very tables, so the intervals are over the draws of labels."""
    scores, by_draw = means(results, by), means(results, "round")
    return scores.assign(Mean=scores.mean(axis=1), **{f"Lead of {ours}": leads(by_draw, ours)})


def report_moons(results: pd.DataFrame, folder: Path) -> None:
    table = summary(best_forms(results), "per_class", OURS)
    write_table(table, folder, "moons", corner="Labels a class")
    counts = results["per_class"].unique()
    figure, axes = panels(1, len(counts), 1.9)
    for ax, count in zip(axes, counts, strict=True):
        given = few_per_class(MOONS.y, count, seed=0)
        found = fl.MetricPropagation(class_mass=True).fit(MOONS.X, given).transduction_
        colors, known = np.take(COLORS, found), given >= 0
        ax.scatter(*MOONS.X.T, c=colors, s=6)
        ax.scatter(*MOONS.X[known].T, c=colors[known], s=45, marker="s", edgecolors="black")
        ax.set_title(f"{count} a class: {np.mean((found == MOONS.y)[~known]):.0%}", size=10)
        ax.set_axis_off()
    write_figure(figure, folder, "moons")


def report_picks(results: pd.DataFrame, folder: Path) -> None:
    write_table(summary(results, "table", "k = 5"), folder, "picks")


def report_rivals(results: pd.DataFrame, folder: Path) -> None:
    results = best_forms(results)
    settings = means(results, ["table", "per_class"])
    contest = settings.drop(list(YARDSTICKS))
    wins = (contest == contest.max()).sum(axis=1).astype(str)
    table = summary(results, "table", OURS).assign(**{f"Best, of {contest.shape[1]}": wins})
    write_table(table, folder, "rivals")
    settings.T.to_csv(folder / "settings.csv")

    published = {}
    for (name, count), figure in PUBLISHED.items():
        if (name, count) in settings:
            draws = means(results.query("table == @name and per_class == @count"), "round")
            ours = draws.loc[OURS]
            published[f"{name}, {2 * count} labels"] = {
                "Paper": figure,
                f"{OURS}: mean": ours.mean(),
                "Median": ours.median(),
                "Range": f"{ours.min():.1f} to {ours.max():.1f}",
                **draws.loc[list(YARDSTICKS)].mean(axis=1),
            }
    write_table(pd.DataFrame(published).T, folder, "published", corner="Setting")
    draw_curves(results, folder)


def draw_curves(results: pd.DataFrame, folder: Path) -> None:
    by_table = results.groupby("table", sort=False)
    figure, axes = panels(2, (len(by_table) + 1) // 2, 4.2, sharex=True)
    for ax, (name, rows) in zip(axes, by_table, strict=True):
        draw_lines(ax, means(rows, "per_class"))
        ax.set_title(name, size=10)
    add_legend(figure)
    figure.supxlabel("Labels a class", size=10)
    figure.supylabel("Accuracy, %", size=10)
    write_figure(figure, folder, "metric")


def score_with_priors(model: Any, table: Table, seed: int) -> list[Record]:
    """Fit the paper's 20 labels, without and with the table's true class shares."""
    given, sizes = few_per_class(table.y, 10, seed), np.bincount(table.y)
    truth, records = table.y[given < 0], []
    for shares, priors in (("default", None), ("true", sizes / sizes.sum())):
        found = clone(model).set_params(priors=priors).fit(table.X, given).transduction_[given < 0]
        records.append(
            {
                "shares": shares,
                "Accuracy": 100 * np.mean(found == truth),
                "Mean of the classes": 100 * balanced_accuracy_score(truth, found),
                "Called the larger class": 100 * np.mean(found == sizes.argmax()),
                "larger": 100 * np.mean(truth == sizes.argmax()),
            }
        )
    return records


def priors_units(ours: Any, table: Table, repeats: int) -> list[Unit]:
    models = {
        OURS: ours,
        "GFHF": fl.GraphPropagation("harmonic", class_mass=True),
        "`AutoClassifier`": fl.AutoClassifier(),
    }
    return [
        Unit(seed, {"method": method}, score_with_priors, (model, table, seed))
        for seed in range(repeats)
        for method, model in models.items()
    ]


def report_priors(results: pd.DataFrame, folder: Path) -> None:
    groups = results.groupby(results["method"] + ", " + results["shares"] + " shares", sort=False)
    columns = ["Accuracy", "Mean of the classes", "Called the larger class"]
    table = groups[columns].mean()
    table.loc["Always the larger class"] = [results["larger"].mean(), 50.0, 100.0]
    table["Best draw"] = groups["Accuracy"].max()
    gaps = {name: lead(rows["Accuracy"] - rows["larger"]) for name, rows in groups}
    write_table(table.assign(**{"Lead over the larger class": pd.Series(gaps)}), folder, "priors")


def main(arguments: Sequence[str] | None = None) -> None:
    parser = common_options(__doc__, ["moons", "picks", "rivals", "priors"])
    parser.add_argument("--repeats", type=positive, metavar="N", help="default: 20")
    options = parser.parse_args(arguments)
    names, repeats, step = (TABLES[:2], 2, 4) if options.quick else (TABLES, 20, 1)
    tables = load_tables(options.data, names)
    runner = Runner("metric", options)

    rounds = {"max_iter": 2} if options.quick else {}
    contest = {OURS: fl.MetricPropagation(class_mass=True, **rounds), **rivals()}
    picks = {f"k = {k}": fl.MetricPropagation(k, class_mass=True, **rounds) for k in (2, 5, 10)}
    parts = {
        "moons": (contest, [MOONS], [1, 3, 5, 7, 9][::step], report_moons),
        "picks": (picks, tables, [6], report_picks),
        "rivals": (contest, tables, [2, 4, 6, 8, 10][::step], report_rivals),
    }
    for part in options.part:
        if part == "priors":
            table = tables[0 if options.quick else TABLES.index("german")]
            units = priors_units(contest[OURS], table, options.repeats or repeats)
            runner.run(part, units, report_priors)
            continue
        *protocol, report = parts[part]
        runner.run(part, few_label_units(*protocol, options.repeats or repeats), report)


if __name__ == "__main__":
    main()
