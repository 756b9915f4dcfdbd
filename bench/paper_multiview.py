"""The experiments of Guo, Wang, Du, Yang and Qian (2024): five reducts against one, and rivals.

The part "reducts" is the first experiment and "rivals" the second. The tables of the first also
list AutoClassifier and the baseline, which "rivals" fits, or "yardsticks" on their own.
"""

from collections.abc import Sequence
from typing import Any

from papers import multiview_trials as trials
from papers.multiview_report import report_reducts, report_rivals
from papers.runner import Runner, Table, Unit, common_options, load_tables, positive
from papers.trials import YARDSTICKS

import fewlabel as fl
from fewlabel import baselines

TABLES = [
    *["colon", "SRBCT", "ALLAML", "arcene", "colon_continuous", "GLIOMA", "lymphoma"],
    *["Prostate_GE", "warpPIE10P", "Yale", "heart", "ionosphere"],
]
RADII = [step / 25 for step in range(1, 11)]
NOISE = [5, 15, 25, 35, 45]


def fold_units(
    methods: dict[str, tuple[Any, ...]], tables: Sequence[Table], folds: int, noise: Sequence[int]
) -> list[Unit]:
    return [
        Unit(
            fold,
            {"table": table.name, "noise": level, "method": method},
            work,
            (table, fold, level, *arguments),
        )
        for fold in range(folds)
        for level in noise
        for table in tables
        for method, (work, *arguments) in methods.items()
    ]


def rivals(radii: Sequence[float], quick: bool) -> dict[str, tuple[Any, ...]]:
    forests, bags = ({"n_trials": 1, "n_estimators": 2}, {"n_bags": 3}) if quick else ({}, {})
    mifs = baselines.GroupedMutualInfo(random_state=0, **forests)
    pgvns = baselines.PGVNS(random_state=0)
    return {
        "Ensemble": (trials.ensembles, fl.MultiViewReductEnsemble(), radii),
        "ESAR": (trials.elected_reducts, radii),
        "BCS": (trials.bags, baselines.BaggingConstraintScore(random_state=0, **bags)),
        "MIFS": (trials.plugged_in, fl.MultiViewReductEnsemble(selector=mifs)),
        "PGVNS": (trials.plugged_in, fl.MultiViewReductEnsemble(selector=pgvns)),
    }


def main(arguments: Sequence[str] | None = None) -> None:
    parser = common_options(__doc__, ["yardsticks", "reducts", "rivals"])
    add, folds = parser.add_argument, range(1, trials.FOLDS + 1)
    add("--folds", type=positive, choices=folds, metavar="N", help="only the first N of the ten")
    add("--noise", type=positive, choices=NOISE, nargs="+", help="percentages; default: all")
    add("--without", choices=["BCS", "MIFS", "PGVNS"], nargs="+", default=[], help="slow rivals")
    options = parser.parse_args(arguments)
    quick = options.quick
    tables = load_tables(options.data, TABLES[:2] if quick else TABLES)
    runner = Runner("multiview", options)

    radii = [RADII[1], RADII[5]] if quick else RADII
    noise = sorted(set(options.noise or (NOISE[1::2] if quick else NOISE)))
    scope = tables, options.folds or (2 if quick else trials.FOLDS), noise
    whole = {name: (trials.on_all_features, model) for name, model in YARDSTICKS.items()}
    yardsticks = fold_units(whole, *scope)

    if "yardsticks" in options.part:
        runner.finish("yardsticks", yardsticks)
    if "reducts" in options.part:
        sweep = {"Ensemble": (trials.ensembles, fl.MultiViewReductEnsemble(), radii)}
        units = fold_units(sweep, *scope)
        fresh, seconds = runner.finish("reducts", units)
        count = sum(record["subsets"] for record in fresh if record["method"] == "Ensemble")
        print(f"reducts: found {count:,} reducts in {seconds:.1f} s of wall time")
        if runner.finished_rounds(units) <= runner.finished_rounds(yardsticks):
            units += yardsticks
        else:
            print("reducts: run --part yardsticks, then this again, to list the yardsticks too")
        runner.report("reducts", units, report_reducts)
    if "rivals" in options.part:
        methods = rivals(radii[1::2], quick)
        kept = {name: method for name, method in methods.items() if name not in options.without}
        runner.run("rivals", fold_units(kept, *scope) + yardsticks, report_rivals)


if __name__ == "__main__":
    main()
