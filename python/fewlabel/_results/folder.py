"""Writes a run's labels, features, model and report into one folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd

from fewlabel._auto.classifier import AutoClassifier
from fewlabel._io.models.api import model_bytes
from fewlabel._io.output import Sheet, csv_text, refuse_leftovers, write_files
from fewlabel._io.workbook import workbook_bytes
from fewlabel._report.page import report_html
from fewlabel._report.run import Run
from fewlabel._results.labels_csv import labels_sheet
from fewlabel._results.rankings import features_sheet

PROOF = "proof"  # The folder in which a review keeps its state.
_WORKBOOK = "fewlabel.xlsx"


def output_names(excel: bool = False) -> list[str]:
    return [_WORKBOOK] * excel + ["labels.csv", "features.csv", "model.npz", "report.html"]


def describe_outputs(folder: Path, excel: bool) -> str:
    *names, last = output_names(excel)
    return f"Wrote {', '.join(names)} and {last} in {folder}."


def refuse_stale_workbook(folder: Path, excel: bool) -> None:
    try:
        refuse_leftovers(folder, [] if excel else [_WORKBOOK])
    except ValueError as error:
        raise ValueError(f"{error} With --excel, it is replaced.") from None


def refuse_proven_results(folder: Path) -> None:
    if (folder / PROOF / "state.npz").exists() and (folder / "labels.csv").exists():
        raise ValueError(
            f"{folder} holds the results of a review, which must stay. Put these elsewhere."
        )


@dataclass(frozen=True)
class Outputs:
    """It holds no analysis, so a large table's coordinates can go before its sheets are made."""

    ids: Sequence[str]
    results: pd.DataFrame
    features: Sheet
    model: AutoClassifier
    page: str
    verdict: Sequence[str]

    @classmethod
    def of(cls, run: Run, given: Sequence[str] | None) -> Self:
        """``given`` are the labels as the user spelt them."""
        judged = run.proof or str(run.model.assessment_)
        return cls(
            ids=run.ids,
            results=run.results.assign(given=given),
            features=features_sheet(run.features, run.feature_column),
            model=run.model,
            page=report_html(run),
            verdict=[judged, *run.warnings, *run.findings, *run.notes],
        )

    def write(self, folder: Path, excel: bool) -> None:
        sheets = {"labels": labels_sheet(self.ids, self.results), "features": self.features}
        contents: dict[str, str | bytes] = {
            **{f"{name}.csv": csv_text(*sheet, excel) for name, sheet in sheets.items()},
            "model.npz": model_bytes(self.model),
            "report.html": self.page,
        }
        if excel:
            verdict = ["verdict"], [[line] for line in self.verdict]
            contents[_WORKBOOK] = workbook_bytes({**sheets, "verdict": verdict})
        write_files(folder, contents, [] if excel else [_WORKBOOK])
