"""``fewlabel explain``."""

from argparse import Namespace

from fewlabel._cli.messages import emit
from fewlabel._cli.results import read_results
from fewlabel._io.cells import unescaped


def run(options: Namespace) -> None:
    model, ids = read_results(options.results)
    rows = []
    for name in options.ids:
        found = [row for row, own in enumerate(ids) if own.strip() == unescaped(name)]
        if not found:
            raise ValueError(
                f"No row has the id {name!r}. They are in the column id of labels.csv."
            )
        rows += found
    for row, why in model.explain(rows).iterrows():
        pairs = zip(why["nearest"], why["nearest_labels"], strict=True)
        nearest = ", ".join(f"{ids[at]} ({name})" for at, name in pairs)
        emit(
            f"{ids[row]}: {why['label']} ({why['confidence']:.0%}), then {why['runner_up']}\n"
            f"  nearest labelled rows: {nearest or 'none'}\n"
            f"  for {why['label']}: {', '.join(why['for']) or 'no feature'}\n"
            f"  for {why['runner_up']}: {', '.join(why['against']) or 'no feature'}\n"
        )
