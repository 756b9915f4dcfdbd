"""Reads back the folder that ``fewlabel label`` wrote."""

import csv
from pathlib import Path

from fewlabel._auto.classifier import AutoClassifier
from fewlabel._io.cells import unescaped
from fewlabel._io.models.api import load
from fewlabel._io.output import UNFINISHED


def read_results(folder: Path) -> tuple[AutoClassifier, list[str]]:
    """Return the model, and the ids of its training rows."""
    if not (folder / "model.npz").is_file() or (folder / UNFINISHED).exists():
        raise ValueError(f"{folder} holds no finished results. Give the --out of 'fewlabel label'.")
    model, path = load(folder / "model.npz"), folder / "labels.csv"
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as stream:
        rows = list(csv.DictReader(stream))
    # The ids are matched by order, so a file that was sorted since must not pass.
    is_own = isinstance(model, AutoClassifier) and len(rows) == len(model.transduction_)
    if not is_own or any(
        [row.get(f"p_{name}") for row in rows] != list(map(str, shares))
        for name, shares in zip(model.classes_, model.label_distributions_.round(4).T, strict=True)
    ):
        raise ValueError(
            f"{path} was changed, or does not belong to the model beside it. "
            "Run 'fewlabel label' again, and edit only a copy of that file."
        )
    return model, [unescaped(row.get("id") or "") for row in rows]
