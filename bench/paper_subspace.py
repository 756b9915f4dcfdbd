"""The experiments of Zhao and Liu (2019): S3LSE against its rivals, and both its ablations."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from papers.output import draw_leads, leads, means, write_figure, write_table
from papers.runner import Runner, Table, common_options, load_tables, positive
from papers.trials import few_label_units

import fewlabel as fl
from fewlabel import baselines

TABLES = [
    *["ALLAML", "colon_continuous", "GLIOMA", "Prostate_GE"],
    *["lymphoma", "SRBCT", "arcene", "warpPIE10P"],
]
PER_CLASS = 3
OURS = "S3LSE"


def without_rare_classes(table: Table) -> Table:
    """Drop the classes that would have fewer blank rows than labels."""
    kept = np.bincount(table.y)[table.y] >= 2 * PER_CLASS
    return Table(table.name, table.X[kept], np.unique(table.y[kept], return_inverse=True)[1])


def accuracies(results: pd.DataFrame) -> pd.DataFrame:
    scores = means(results, "table")
    return scores.assign(Mean=scores.mean(axis=1), **{f"Lead of {OURS}": leads(scores, OURS)})


def report_rivals(results: pd.DataFrame, folder: Path) -> None:
    write_table(accuracies(results), folder, "rivals")
    seconds = means(results, "table", "seconds").mean(axis=1).map("{:.2f}".format)
    write_table(seconds.to_frame("CPU seconds a fit").T, folder, "times", corner="")
    scores = means(results, "table")
    write_figure(draw_leads(scores.loc[OURS] - scores.drop(OURS), OURS), folder, "subspace")


def report_labelling(results: pd.DataFrame, folder: Path) -> None:
    write_table(accuracies(results), folder, "labelling")


def main(arguments: Sequence[str] | None = None) -> None:
    parser = common_options(__doc__, ["rivals", "labelling"])
    parser.add_argument("--repeats", type=positive, metavar="N", help="default: 30")
    options = parser.parse_args(arguments)
    names, repeats = (TABLES[:2], 2) if options.quick else (TABLES, 30)
    tables = [without_rare_classes(table) for table in load_tables(options.data, names)]
    runner = Runner("subspace", options)

    size = {"n_subspaces": 2, "n_groups": 2} if options.quick else {}
    members = {"n_estimators": 3} if options.quick else {}
    ours = fl.SafeSubspaceEnsemble(**size)
    rivals = {
        OURS: ours,
        "No reduction": fl.SafeSubspaceEnsemble(reduce=False, **size),
        "Co-Forest": baselines.CoForest(**members),
        "Tri-training": baselines.TriTraining(),
        "PSEMISEL": baselines.ProgressiveSubspaceEnsemble(**members),
        "One S3VM": baselines.S3VM(),
    }
    # An S3VM for every group of every subspace costs more than all the rest, so it runs apart.
    labelling = {OURS: ours, "S3VM labels": fl.SafeSubspaceEnsemble(labeling="s3vm", **size)}
    parts = {"rivals": (rivals, report_rivals), "labelling": (labelling, report_labelling)}
    for part in options.part:
        models, report = parts[part]
        units = few_label_units(models, tables, [PER_CLASS], options.repeats or repeats)
        runner.run(part, units, report)


if __name__ == "__main__":
    main()
